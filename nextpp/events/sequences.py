"""Events in the form that a model takes: flat arrays, one sequence after another."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from nextpp.events.splits import PARTS
from nextpp.events.times import Flags, Floats, Ints

UNSEEN = -1  # the code of a mark that no training event has


@dataclass(frozen=True, eq=False)
class Sequences:
    times: Floats
    marks: Ints
    magnitudes: Floats  # above completeness; 0 for events that have none
    sequence_ids: Ints
    parts: Ints
    table_rows: Ints  # each event's row in the table that it was encoded from

    def __len__(self) -> int:
        return len(self.times)

    @cached_property
    def positions(self) -> Ints:
        """How many events precede each one in its sequence."""
        index = np.arange(len(self))
        starts = np.diff(self.sequence_ids, prepend=-1) != 0
        return index - np.maximum.accumulate(np.where(starts, index, 0))

    @cached_property
    def gaps(self) -> Floats:
        """The time since the previous event; 0 for the first of a sequence."""
        return np.where(self.positions > 0, np.diff(self.times, prepend=0.0), 0.0)

    @cached_property
    def ages(self) -> Floats:
        """The time since the first event of the sequence."""
        return self.times - self.times[np.arange(len(self)) - self.positions]

    def scored(self, part: int | None = None) -> Ints:
        """The events that a part scores: all of its own but the first of each sequence. None means every part."""
        return np.flatnonzero((self.positions > 0) & (True if part is None else self.parts == part))

    @property
    def scored_counts(self) -> tuple[int, ...]:
        """In training, validation and test."""
        return tuple(len(self.scored(part)) for part in range(len(PARTS)))

    def shares(self, rows: Ints, marks: int) -> Floats:
        """Each mark's share of the events at `rows`, with half an event added so that none is zero."""
        counts = np.bincount(self.marks[rows] - UNSEEN, minlength=marks + 1)[1:] + 0.5
        return counts / counts.sum()

    def before(self, rows: Ints) -> Self:
        """Without the events after the last of `rows`."""
        return self.where(np.arange(rows.max(initial=0) + 1))

    def where(self, keep: Flags | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[keep] for field in fields(self)))
