"""A stretch of consecutive events in one sequence, ready for a process."""

from dataclasses import dataclass
from typing import Generic

import numpy as np
import pandas as pd

from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.times import Ints, Moment, format_time, parse_time, to_axis
from nextpp.model.process import History, P


@dataclass(frozen=True, eq=False)
class Window(Generic[P]):
    history: History[P]  # the whole sequence
    events: Events
    rows: Ints

    def frame(self) -> pd.DataFrame:
        """The window's events: `time`, `mark` and, for earthquakes, `magnitude`."""
        sequences, description = self.history.sequences, self.history.process.description
        table = self.events.table.iloc[sequences.table_rows[self.rows]]
        frame = pd.DataFrame({"time": to_axis(sequences.times[self.rows], description.dated)})
        if description.law is None:
            return frame.assign(mark=table["mark"].to_numpy())
        marks = np.array(description.marks)[sequences.marks[self.rows]]
        return frame.assign(mark=marks, magnitude=table["magnitude"].to_numpy())


def select(
    process: P, events: Events, sequence: str | int | None, start: Moment | None = None, count: int | None = None
) -> Window[P]:
    """Up to `count` events from `start` on. Without a start, the latest; without a count, all of them."""
    if count is not None and count < 1:
        raise NextppError("Ask for at least one event.")
    description = process.description
    description.check_kind(events)
    events = description.conform(events.sequence(sequence))
    sequences = description.encode(events)
    rows = np.arange(len(sequences))
    if start is None:
        rows = rows[-count:] if count else rows
    else:
        rows = rows[sequences.times >= parse_time(start, events.dated)][:count]
    if not len(rows):
        raise NextppError(f"No events follow that start. The last is at {format_time(events.times[-1], events.dated)}.")
    return Window(History(process, sequences), events, rows)
