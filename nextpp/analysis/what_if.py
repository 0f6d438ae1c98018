"""A sequence as it happened, beside the same sequence with some events removed, changed or added."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nextpp.analysis.curves import Span, drawing_times, span_of
from nextpp.analysis.edits import Edited
from nextpp.analysis.forecasts import issuing
from nextpp.analysis.forecasts.outcome import Forecast
from nextpp.analysis.forecasts.request import Request, Sampling
from nextpp.analysis.forecasts.simulation import part_of
from nextpp.analysis.tracks import Track
from nextpp.analysis.window import Window, whole
from nextpp.events.times import UNITS_A_DAY, Floats, Ints, Moment, parse_time, to_axis, to_plain
from nextpp.model.devices import threads_for

_MILLISECOND = 1 / UNITS_A_DAY["milliseconds"]


@dataclass(frozen=True, eq=False)
class Contrast:
    rates: pd.DataFrame  # the total intensity `before` and `after` the edit, by time
    expected: pd.DataFrame  # their integrals since the first edited event
    events: pd.DataFrame  # as they happened
    taken: pd.DataFrame  # the events that were removed, or as they were before their change
    given: pd.DataFrame  # the events that were added, or as they are after their change
    time_unit: str


class WhatIf:
    """`before` and `after` are the two sequences, which any method of a model accepts."""

    def __init__(self, window: Window, track: Track, edited: Edited) -> None:
        """`track` follows the window's sequence as it happened."""
        self._window, self._edited = window, whole(window.history.process, edited.events)
        self._tracks = {"before": track, "after": Track(self._edited.history)}
        self.before, self.after = window.events, self._edited.events
        self._taken, self._given = _holding(window, edited.taken), _holding(self._edited, edited.given)
        sides = (self._taken, self._given)
        self._times: Floats = np.concatenate([side.history.sequences.times[side.rows] for side in sides])
        # Until both sequences have begun there is nothing to compare.
        self._begun = float(max(side.history.sequences.times[0] for side in sides))
        self._last = max(float(self._times.max()), self._begun)
        start, end = span_of(window)
        start = max(min(start, float(self._times.min())), self._begun)
        if self._last >= end:  # an edit may lie outside the window
            end = self._last + max((self._last - start) / 4, window.history.process.description.mean_gap)
        self._span = Span(start, end)

    def intensity(self) -> Contrast:
        """Over the window. The events that were not edited stay where they were, and go on exciting the rate."""
        sides = [side.between(*self._span) for side in (self._window, self._edited)]
        chosen = [drawing_times(side, self._span) for side in sides]
        times = np.unique(np.concatenate([*chosen, self._times, np.nextafter(self._times, np.inf)]))
        times = times[times > self._begun]
        readings = {name: track.read(times) for name, track in self._tracks.items()}
        index, first = to_axis(times, self.before.dated), np.searchsorted(times, self._first_edit(), "right")
        return Contrast(
            pd.DataFrame({name: each.rates for name, each in readings.items()}, index),
            pd.DataFrame({name: each.expected - each.expected[first] for name, each in readings.items()}, index)[
                first:
            ],
            sides[0].frame(),
            self._taken.frame(),
            self._given.frame(),
            self.before.time_unit,
        )

    def _first_edit(self) -> float:
        """When it is complete. Where timestamps are coarse, a changed event also moves within its tick."""
        earliest, ticks = self._times.min(keepdims=True), self._window.history.process.description.ticks
        return float(self._times[self._times <= earliest + (ticks.of(earliest) if ticks else 0)].max())

    def futures(
        self,
        *,
        at: Moment | None = None,
        days: float | None = None,
        futures: int = 200,
        seed: int = 0,
        max_events: int = 2_000,
        progress: Callable[[float], None] | None = None,
    ) -> tuple[Forecast, Forecast]:
        """Forecasts from both sequences: by default from just after the last edit, over the rest of the window.

        The model is not adapted to either, so that the edit is all that differs.
        """
        dated = self.before.dated
        if at is None:
            at = to_plain(self._last + _MILLISECOND if dated else np.nextafter(self._last, np.inf), dated)
        if days is None:
            rest = max(self._span.end - parse_time(at, dated), (self._span.end - self._span.start) / 4)
            days = rest / UNITS_A_DAY.get(self.before.time_unit, 1)
        request = Request(at, days, None, None, Sampling(futures, seed, max_events=max_events, adapt=False))
        process = self._window.history.process
        with threads_for(process):
            return (
                issuing.forecast(process, self.before, request, False, part_of(progress, 0, 0.5)),
                issuing.forecast(process, self.after, request, False, part_of(progress, 0.5, 1)),
            )


def _holding(window: Window, table_rows: Ints) -> Window:
    return replace(window, rows=np.flatnonzero(np.isin(window.history.sequences.table_rows, table_rows)))
