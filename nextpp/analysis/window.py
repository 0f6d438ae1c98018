"""A stretch of consecutive events in one sequence, ready for a process."""

from dataclasses import dataclass, replace
from typing import Generic, Self

import numpy as np
import pandas as pd

from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.times import Floats, Ints, Moment, format_time, parse_time, to_axis
from nextpp.model.process import History, P


@dataclass(frozen=True, eq=False)
class Window(Generic[P]):
    history: History[P]  # the whole sequence
    events: Events
    rows: Ints

    def frame(self) -> pd.DataFrame:
        """The window's events: `event` (from 1 in its sequence), `time`, `mark` and, for earthquakes, `magnitude`."""
        sequences, description = self.history.sequences, self.history.process.description
        table = self.events.table.iloc[sequences.table_rows[self.rows]]
        times = to_axis(sequences.times[self.rows], description.dated)
        frame = pd.DataFrame({"event": sequences.positions[self.rows] + 1, "time": times})
        if description.law is None:
            return frame.assign(mark=table["mark"].to_numpy())
        marks = np.array(description.marks)[sequences.marks[self.rows]]
        return frame.assign(mark=marks, magnitude=table["magnitude"].to_numpy())

    def narrow(self, start: Moment | None, count: int | None) -> Self:
        """Up to `count` events from `start` on. Without a start, the latest; without a count, all of them."""
        if count is not None and count < 1:
            raise NextppError("Ask for at least one event.")
        rows, dated = self.rows, self.events.dated
        if start is None:
            rows = rows[-count:] if count else rows
        else:
            rows = rows[self.history.sequences.times[rows] >= parse_time(start, dated)][:count]
        if not len(rows):
            last = format_time(self.events.times[-1], dated)
            raise NextppError(f"No events follow that start. The last is at {last}.")
        return replace(self, rows=rows)

    def between(self, start: float, end: float) -> Self:
        """The sequence's events from `start` until just before `end`, of which there may be none."""
        return replace(self, rows=np.arange(*np.searchsorted(self.history.sequences.times, [start, end])))


def waits_after(window: Window, elapsed: float | Floats) -> Floats:
    """A length of time after each of its events, from one for all or one for each."""
    waits = np.broadcast_to(np.asarray(elapsed, np.float64), window.rows.shape)
    if not (np.isfinite(waits) & (waits >= 0)).all():
        raise NextppError("The time elapsed since each event must be zero or more.")
    return waits


def select(
    process: P, events: Events, sequence: str | int | None, start: Moment | None = None, count: int | None = None
) -> Window[P]:
    """One sequence, narrowed to `start` and `count`."""
    process.description.check_kind(events)
    return whole(process, events.sequence(sequence)).narrow(start, count)


def whole(process: P, events: Events) -> Window[P]:
    """All the events that pass the process's filters, one sequence after another."""
    events = process.description.conform(events)
    return Window(History(process, process.description.encode(events)), events, np.arange(len(events)))
