"""A model's description, carried over to the catalog that it is to forecast."""

import math
from dataclasses import replace

import numpy as np

from nextpp.events.aftershocks import masked_below, missing_range
from nextpp.events.catalog import Events
from nextpp.events.completeness import FEWEST_EVENTS, choose_mc
from nextpp.events.description import Description
from nextpp.events.filters import MAGNITUDE_TOLERANCE
from nextpp.events.magnitudes import MagnitudeLaw, fit_law, move_law
from nextpp.events.marks import Vocabulary
from nextpp.events.splits import TRAIN, Split
from nextpp.events.times import Floats

_FEW = 20
_USUAL_MC = 3.0  # where a few earthquakes give no sign of another: the lowest that the USGS forecasts


def transfer(description: Description, known: Events) -> Description:
    """With the area, completeness and magnitude law that the `known` events call for. A log's stays as it is."""
    if description.law is None:
        return description
    unbounded = replace(
        description, source=replace(description.source, options=replace(description.source.options, mc=None)), law=None
    )
    inside = unbounded.filter(known)
    enough = len(known) / 2 if description.lent and not description.begins_in(inside) else min(_FEW, len(known) / 2)
    if len(inside) < enough:  # the model's area is not this catalog's
        unbounded = replace(unbounded, source=replace(unbounded.source, options=unbounded.source.options.layout))
    events = unbounded.filter(known).require_any()
    mc = _completeness(description, description.law, events)
    magnitudes = events.filter(mc=mc).require_any().table["magnitude"].to_numpy()
    law = move_law(description.law, magnitudes, mc, events.source.options.max_magnitude)
    return replace(unbounded, law=law, vocabulary=Vocabulary(law.labels))


def is_familiar(description: Description, events: Events) -> bool:
    """Whether conforming events hold those that the model was trained on, give or take a few revisions."""
    trained = sum(description.mark_counts)
    held = int(np.sum(description.split.parts(events) == TRAIN))
    return description.begins_in(events) and abs(held - trained) <= 0.05 * trained


def describe_few(events: Events) -> Description:
    """For earthquakes that are too few to split, down to a mainshock alone. They all count as training."""
    magnitudes, options = events.require_any().table["magnitude"].to_numpy(), events.source.options
    mc = min(_USUAL_MC, choose_mc(magnitudes, events.times, None)) if options.mc is None else options.mc
    law, end = fit_law(magnitudes, mc, options.max_magnitude), math.nextafter(events.times.max(), math.inf)
    split = Split("time", val_start=end, test_start=end)
    draft = Description(events.source, events.dated, events.time_unit, split, Vocabulary(law.labels), law)
    gap = events.span / len(events) or draft.day / 4
    draft = transfer(replace(draft, mean_gap=gap, first_time=float(events.times.min())), events)
    sequences = draft.encode(draft.filter(events))
    counts = np.bincount(sequences.marks, minlength=len(draft.marks))
    return replace(draft, mark_counts=tuple(counts.tolist()), scored_events=(len(sequences.scored(TRAIN)), 0, 0))


def _completeness(description: Description, law: MagnitudeLaw, events: Events) -> float:
    """The user's; or else the model's, unless the magnitudes plainly belong to another."""
    magnitudes, asked = events.table["magnitude"].to_numpy(), events.source.options.mc
    days = events.times / description.day
    if asked not in (None, law.mc, description.source.options.mc):
        return choose_mc(magnitudes, events.times, asked) if _begin_above(magnitudes, days, asked) else asked
    if _begin_above(magnitudes, days, law.mc):
        return choose_mc(magnitudes, events.times, None if asked is None else law.mc)
    if asked is None and not description.begins_in(events.filter(mc=law.mc)):
        clear = magnitudes[masked_below(magnitudes, days) <= law.mc]
        above = [np.sum(clear >= law.mc + step - MAGNITUDE_TOLERANCE) for step in (0, 0.5, 1)]
        few = np.sum(magnitudes >= law.mc - MAGNITUDE_TOLERANCE)
        missed = len(clear) >= FEWEST_EVENTS and above[0] - above[1] < above[1] - above[2]
        if missed or not few or (few < _FEW and len(events) >= FEWEST_EVENTS):
            return choose_mc(magnitudes, events.times, None)
    return law.mc


def _begin_above(magnitudes: Floats, days: Floats, mc: float) -> bool:
    """Whether the smallest is so far above `mc` that chance would do it once in a thousand catalogs."""
    excesses = missing_range(magnitudes, days, mc)
    return bool(excesses.max() > 0.15 and excesses.sum() - excesses.max() > 3)
