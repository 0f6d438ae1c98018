"""A model's description, carried over to the catalog that it is to forecast."""

from dataclasses import replace

import numpy as np

from nextpp.events.catalog import Events
from nextpp.events.completeness import FEWEST_EVENTS, choose_mc
from nextpp.events.description import Description
from nextpp.events.filters import MAGNITUDE_TOLERANCE
from nextpp.events.magnitudes import MagnitudeLaw, move_law
from nextpp.events.marks import Vocabulary
from nextpp.events.splits import TRAIN

_FEW = 20


def transfer(description: Description, known: Events) -> Description:
    """With the area, completeness and magnitude law that the `known` events call for. A log's stays as it is."""
    if description.law is None:
        return description
    unbounded = replace(
        description, source=replace(description.source, options=replace(description.source.options, mc=None)), law=None
    )
    if len(unbounded.filter(known)) < min(_FEW, len(known) / 2):  # the model's area is somewhere else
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


def _completeness(description: Description, law: MagnitudeLaw, events: Events) -> float:
    """The user's; or else the model's, unless the magnitudes plainly belong to another."""
    magnitudes, asked = events.table["magnitude"].to_numpy(), events.source.options.mc
    if asked not in (None, law.mc, description.source.options.mc):
        return choose_mc(magnitudes, events.times, asked) if _begin_above(magnitudes, asked) else asked
    if _begin_above(magnitudes, law.mc):
        return choose_mc(magnitudes, events.times, None if asked is None else law.mc)
    if asked is None and len(events) >= FEWEST_EVENTS and not description.begins_in(events):
        above = [np.sum(magnitudes >= law.mc + step - MAGNITUDE_TOLERANCE) for step in (0, 0.5, 1)]
        if above[0] < _FEW or above[0] - above[1] < above[1] - above[2]:  # too few, or most small ones are missed
            return choose_mc(magnitudes, events.times, None)
    return law.mc


def _begin_above(magnitudes: np.ndarray, mc: float) -> bool:
    """Whether the smallest is so far above `mc` that chance would do it once in a thousand catalogs."""
    excess = float(magnitudes.min()) - mc
    return excess > 0.15 and (len(magnitudes) - 1) * excess > 3
