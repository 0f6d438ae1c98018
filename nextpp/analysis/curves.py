"""The intensity at any time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch

from nextpp.analysis.tracks import Track
from nextpp.analysis.window import Window
from nextpp.errors import NextppError
from nextpp.events.times import Floats, Moment, format_time, parse_times, to_axis
from nextpp.model.process import History

_EVEN_POINTS = 600
_MOST_JUMPS = 400
_DECAY_SHARES = np.geomspace(0.001, 1, 16, endpoint=False)  # of the gap after an event
_FINEST = 1 / 3_000  # of the view: about a third of a pixel


def intensity(history: History, times: Floats) -> pd.DataFrame:
    """Events per time unit, given the events strictly before each time: a row a time, a column a mark.

    Until the first event the history is unknown, so the rate there is the training average.
    """
    process, event_times = history.process, history.sequences.times
    description = process.description
    rates = np.tile(description.observed_shares, (len(times), 1))
    previous = np.searchsorted(event_times, times, side="left") - 1
    for rows, outlook in history.outlooks(np.unique(previous[previous >= 0])):
        asked = np.flatnonzero((previous >= rows[0]) & (previous <= rows[-1]))
        for chunk in np.array_split(asked, len(asked) // 8_192 + 1):
            chosen = outlook.take(torch.tensor(np.searchsorted(rows, previous[chunk])))
            elapsed = (times[chunk] - event_times[previous[chunk]]) / description.mean_gap
            gaps = torch.tensor(elapsed[:, None], device=process.device)
            rates[chunk] = (chosen.curves.log_rate(gaps) + chosen.mark_log_shares(gaps)[:, 0]).exp().cpu().numpy()
    return pd.DataFrame(rates / description.mean_gap, to_axis(times, description.dated), list(description.marks))


@dataclass(frozen=True, eq=False)
class Curve:
    """The frames share their times. Each jump has two rows: just before the event, and just after it."""

    totals: pd.DataFrame  # a column for the model, by its name; then for its `backbone` and its baseline, if any
    expected: pd.DataFrame  # the integrals of `totals`: the events expected since the first time
    observed: pd.Series  # the events that came since the first time; NaN past the end of the data
    events: pd.DataFrame
    time_unit: str
    jumps_drawn: int  # the events whose jump is exact; fewer than all in a long window
    _by_mark: Callable[[], pd.DataFrame]
    notices: tuple[str, ...] = ()

    @cached_property
    def rates(self) -> pd.DataFrame:
        """The model's intensity by mark, as `intensity` gives it. It is computed when it is first read."""
        return self._by_mark()

    @property
    def correction(self) -> pd.Series | None:
        """The factor by which the network multiplies its backbone."""
        return self.totals.iloc[:, 0] / self.totals["backbone"] if "backbone" in self.totals else None


class Span(NamedTuple):
    start: float
    end: float


def span_of(window: Window) -> Span:
    """From the window's first event to a little after its last, but not past the event that follows it."""
    sequences, rows = window.history.sequences, window.rows
    first, last = sequences.times[rows[[0, -1]]].tolist()
    gap = window.history.process.description.mean_gap
    run_out = max(min((last - first) / 25, 10 * gap), gap / len(rows))
    following = sequences.times[rows[-1] + 1] if rows[-1] + 1 < len(sequences) else np.inf
    return Span(first, max(min(last + run_out, following), np.nextafter(last, np.inf)))


def zoomed(window: Window, zoom: tuple[Moment, Moment]) -> tuple[Window, Span]:
    """The part of the window's sequence between two times, which may hold no event."""
    times, dated = window.history.sequences.times, window.events.dated
    start, end = parse_times(list(zoom), dated).tolist()
    start = max(start, float(times[0]))
    if end <= start:
        raise NextppError(f"The view must end after its start and after the first event: {format_time(start, dated)}.")
    return window.between(start, end), Span(start, end)


def drawing_times(window: Window, span: Span) -> Floats:
    """Times that show the jump at each event and the decay after it. All are later than the sequence's first event."""
    sequences = window.history.sequences
    times = sequences.times[window.rows]
    lengths = np.diff(times, append=span.end)
    # In a long window: the largest earthquakes, and otherwise the events before the longest gaps.
    at_an_end = np.isin(np.arange(len(times)), (0, len(times) - 1))
    jumps = np.lexsort((lengths, sequences.magnitudes[window.rows], at_an_end))[-_MOST_JUMPS:]
    since = np.maximum(lengths[jumps, None] * _DECAY_SHARES, _FINEST * (span.end - span.start))
    decays = (times[jumps, None] + since).clip(max=span.end).ravel()
    points = [np.linspace(*span, _EVEN_POINTS), times[jumps], np.nextafter(times[jumps], np.inf), decays]
    chosen = np.unique(np.concatenate(points))
    return chosen[chosen > sequences.times[0]]


def curve(window: Window, span: Span, tracks: dict[str, Track]) -> Curve:
    """The window's intensity by mark, beside the total and the integral of each track."""
    times, event_times = drawing_times(window, span), window.history.sequences.times
    index = to_axis(times, window.events.dated)
    readings = {name: track.read(times) for name, track in tracks.items()}
    counts = (np.searchsorted(event_times, times) - np.searchsorted(event_times, times[0], "right")).clip(min=0)
    known = times <= np.nextafter(max(window.events.last_known, event_times[-1]), np.inf)
    return Curve(
        pd.DataFrame({name: reading.rates for name, reading in readings.items()}, index),
        pd.DataFrame({name: reading.expected for name, reading in readings.items()}, index),
        pd.Series(np.where(known, counts, np.nan), index, name="observed"),
        window.frame(),
        window.events.time_unit,
        min(len(window.rows), _MOST_JUMPS),
        partial(intensity, window.history, times),
    )
