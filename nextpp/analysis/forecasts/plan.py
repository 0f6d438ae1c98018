"""When a backtest issues its forecasts."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from nextpp.analysis.forecasts.simulation import Issue
from nextpp.events.description import Description
from nextpp.events.filters import MAGNITUDE_TOLERANCE
from nextpp.events.sequences import Sequences
from nextpp.events.times import Ints

_ABOVE_COMPLETENESS = 3.0  # of a mainshock, by default
_FEWEST_MAINSHOCKS, _MOST_MAINSHOCKS = 5, 30


class Period(NamedTuple):
    """The stretch of one sequence that is tested."""

    first_row: int  # of the sequence
    end_row: int
    start: float
    end: float

    def issue(self, sequences: Sequences, time: float, horizon: float) -> Issue:
        known = np.searchsorted(sequences.times[self.first_row : self.end_row], time, "right")
        return Issue(self.first_row + int(known) - 1, time, horizon)


def periods(sequences: Sequences, rows: Ints, start: float, end: float) -> list[Period]:
    """Around the scored `rows`, from `start` or the event before them, to `end` or else their last event."""
    found = []
    for _, (low, high) in pd.Series(rows).groupby(sequences.sequence_ids[rows]).agg(["min", "max"]).iterrows():
        begins, ends = max(float(sequences.times[low - 1]), start), float(sequences.times[high])
        found.append(Period(low - sequences.positions[low], high + 1, begins, end if math.isfinite(end) else ends))
    return found


def regular(sequences: Sequences, spans: list[Period], horizon: float, most: int) -> list[Issue]:
    """Evenly spaced along the periods laid end to end, with whole windows that hardly overlap."""
    spans = [span for span in spans if span.end - span.start >= horizon]
    ends = np.cumsum([0] + [span.end - span.start - horizon for span in spans])
    places = np.linspace(0, ends[-1], min(most, len(spans) + int(ends[-1] / horizon)))
    owners = np.searchsorted(ends[1:], places).tolist()
    return [
        spans[i].issue(sequences, float(spans[i].start + place - ends[i]), horizon)
        for i, place in zip(owners, places, strict=True)
    ]


def after_mainshocks(
    description: Description, sequences: Sequences, spans: list[Period], magnitude: float | None
) -> tuple[float | None, list[Issue], list[float]]:
    """A day from an hour after each earthquake of at least `magnitude`, but none within a day of the last.

    Gives the magnitude, the issues and their mainshocks' magnitudes. By default it is 3 above completeness, and moves
    by half units if that gives too few forecasts or too many.
    """
    law, day = description.law, description.day
    if law is None:
        return None, [], []

    def triggered(least: float) -> tuple[float, list[Issue], list[float]]:
        issues, sizes = [], []
        for span in spans:
            rows, free = np.arange(span.first_row, span.end_row), span.start
            for row in rows[sequences.magnitudes[rows] >= least - law.mc - MAGNITUDE_TOLERANCE]:
                if free < (time := float(sequences.times[row])) <= span.end - day * 25 / 24:
                    issues.append(span.issue(sequences, time + day / 24, day))
                    sizes.append(round(law.mc + float(sequences.magnitudes[row]), 6))
                    free = time + day
        return round(least, 6), issues, sizes

    found = triggered(law.mc + _ABOVE_COMPLETENESS if magnitude is None else magnitude)
    while magnitude is None and len(found[1]) < _FEWEST_MAINSHOCKS and found[0] > law.mc + 2:
        found = triggered(found[0] - 0.5)
    while magnitude is None and len(found[1]) > _MOST_MAINSHOCKS:
        found = triggered(found[0] + 0.5)
    return found
