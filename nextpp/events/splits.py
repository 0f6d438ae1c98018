"""Which events train a model, which choose among its epochs, and which test it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.times import Floats, Ints, Moment, format_time, parse_time

PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST = range(3)
UNUSED = -1
_SHARES = np.array([0.7, 0.15, 0.15])
_FEWEST_SEQUENCES = 10


def part_named(split: str) -> int | None:
    """TRAIN, VALIDATION or TEST; None for "all"."""
    if split not in (*PARTS, "all"):
        raise NextppError(f"Unknown split {split!r}. Choose from {', '.join(PARTS)}, all.")
    return None if split == "all" else PARTS.index(split)


@dataclass(frozen=True)
class Periods:
    """A user's own boundaries in time. Those left out get defaults."""

    train_start: Moment | None = None
    val_start: Moment | None = None
    test_start: Moment | None = None
    test_end: Moment | None = None


@dataclass(frozen=True)
class Split:
    """Boundaries along time, along a hash of the sequence's name, or none when the data names its own parts."""

    by: Literal["time", "sequence", "file"]
    train_start: float | None = None
    val_start: float = 0.0
    test_start: float = 0.0
    test_end: float | None = None

    def parts(self, events: Events) -> Ints:
        """TRAIN, VALIDATION, TEST or UNUSED, for each row."""
        if "part" in events.table:
            return events.table["part"].cat.codes.to_numpy(np.int64)
        if self.by == "file":
            return np.full(len(events), TEST)
        keys = events.times if self.by == "time" else _sequence_keys(events)
        first = -np.inf if self.train_start is None else self.train_start
        last = np.inf if self.test_end is None else self.test_end
        parts = np.searchsorted([first, self.val_start, self.test_start, last], keys, side="right") - 1
        return np.where(parts > TEST, UNUSED, parts)

    def describe(self, dated: bool) -> str:
        if self.by != "time":
            return "split by sequence" if self.by == "sequence" else "split as in the files"
        bounds = {
            "training from": self.train_start,
            "validation from": self.val_start,
            "test from": self.test_start,
            "until": self.test_end,
        }
        named = (f"{name} {format_time(time, dated)}" for name, time in bounds.items() if time is not None)
        return "split by time: " + ", ".join(named).replace(" 00:00:00 UTC", "")


def choose_split(events: Events, periods: Periods) -> Split:
    """70%, 15% and 15%: of the sequences if there are many, else of the events in time order."""
    given = [None if moment is None else parse_time(moment, events.dated) for moment in vars(periods).values()]
    bounds = [time for time in given if time is not None]
    if "part" in events.table:
        if bounds:
            raise NextppError("This data comes with its own splits. Leave out the split times.")
        return Split("file")
    if not bounds and len(events.sequences) >= _FEWEST_SEQUENCES:
        val_start, test_start = _cuts(np.unique(_sequence_keys(events)), _SHARES)
        return Split("sequence", val_start=val_start, test_start=test_start)
    if (np.diff(bounds) <= 0).any():
        raise NextppError("The split times must increase: --train-start, --val-start, --test-start, --test-end.")
    return _split_by_time(np.sort(events.times), *given)


def _split_by_time(
    times: Floats, train_start: float | None, val_start: float | None, test_start: float | None, test_end: float | None
) -> Split:
    def between(start: float | None, end: float | None) -> Floats:
        inside = times[(times >= (-np.inf if start is None else start)) & (times < (np.inf if end is None else end))]
        if not len(inside):
            raise NextppError("No events fall between the split times. `nextpp inspect` shows the period covered.")
        return inside

    if test_start is None:
        shares = _SHARES if val_start is None else _SHARES[1:]
        test_start = _cuts(between(train_start if val_start is None else val_start, test_end), shares)[-1]
    if val_start is None:
        val_start = _cuts(between(train_start, test_start), _SHARES[:2])[0]
    return Split("time", train_start, val_start, test_start, test_end)


def _cuts(ordered: Floats, shares: Floats) -> list[float]:
    """The first key of each part after the first."""
    firsts = (np.cumsum(shares)[:-1] / shares.sum() * len(ordered) + 1e-9).astype(int)
    return ordered[firsts].tolist()


def _sequence_keys(events: Events) -> Floats:
    """A number in [0, 1) from the name alone, so a sequence stays in its part when the file grows or is reordered."""
    return pd.util.hash_pandas_object(events.table["sequence"], index=False).to_numpy() / 2.0**64
