"""Events as read from a file, with an account of what was left out."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from nextpp.errors import NextppError, listing
from nextpp.events.filters import Exclusions, applies, exclusions
from nextpp.events.options import ReadOptions
from nextpp.events.times import Flags, Floats, parse_time, to_days, to_plain

_MINOR_ROLES = ("type", "magnitude_type", "id", "updated", "place")


@dataclass(frozen=True)
class Source:
    """Where events came from, and how they were read."""

    name: str = "events"
    sha256: str = ""
    options: ReadOptions = field(default_factory=ReadOptions)
    header: tuple[str, ...] = ()
    columns: dict[str, str] = field(default_factory=dict)  # role: the column that was read for it


@dataclass(frozen=True)
class Report:
    """The first four fields cover every readable row, before any filter."""

    rows_read: int
    first_time: float
    last_time: float
    max_magnitude: float | None
    dropped: dict[str, int] = field(default_factory=dict)
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Events:
    """One or more sequences of marked events.

    `table` is ordered by sequence, then time. It has `time` (UTC instants or numbers), `sequence` (categorical), and
    either `magnitude` or `mark` (categorical). It may have `latitude`, `longitude`, `depth_km`, `id`, `place`,
    `event_type`, `magnitude_type`, `updated`, `near_duplicate`, and `part`, which names the split of a benchmark's row.
    """

    table: pd.DataFrame
    time_unit: str
    report: Report
    source: Source = field(default_factory=Source)
    watched_until: float = -math.inf  # a lone sequence is known to have been quiet up to the file's last row
    reaches_down_to: float = math.inf  # a magnitude that the whole catalog was found to reach, though a part may not

    @classmethod
    def from_table(
        cls, table: pd.DataFrame, time_unit: str, source: Source, exclusions: Exclusions = (), order_ties: bool = False
    ) -> Self:
        """Count the rows, leave some out and order the rest. Ties keep their order, or else go by mark."""
        if "sequence" not in table:
            table = table.assign(sequence=pd.Categorical.from_codes(np.zeros(len(table), np.int8), ["all"]))
        times, ids = _model_times(table), table["sequence"].cat.codes.to_numpy()
        keep, dropped = _sift(len(table), exclusions)
        marks = table["magnitude"] if "magnitude" in table else table["mark"].cat.codes
        largest = float(marks.max()) if "magnitude" in table else None
        report = Report(len(table), float(times.min()), float(times.max()), largest, dropped)

        order = np.lexsort((times, ids))
        if order_ties and (tied := np.diff(times[order]) == 0).any():
            places = np.flatnonzero(np.append(tied, False) | np.insert(tied, 0, False))
            rows = order[places]
            order[places] = rows[np.lexsort((marks.to_numpy()[rows], times[rows], ids[rows]))]
        table = table.take(order[keep[order]]).reset_index(drop=True)
        return cls(table, time_unit, report, source, -math.inf if np.ptp(ids) else report.last_time)

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"Events({self.source.name!r}, events={len(self)}, sequences={len(self.sequences)})"

    @property
    def dated(self) -> bool:
        return self.table["time"].dtype.kind == "M"

    @property
    def seismic(self) -> bool:
        return "magnitude" in self.table

    @property
    def located(self) -> bool:
        return applies("region", self.table)

    @property
    def last_known(self) -> float:
        """Of one sequence: its last event's time, or the later time of a row that a filter left out."""
        return max(float(self.times[-1]), self.watched_until)

    @property
    def span(self) -> float:
        return float(np.ptp(self.times))

    @property
    def account(self) -> str:
        """Which columns were read, and what became of the rows."""
        main = {role: name for role, name in self.source.columns.items() if role not in _MINOR_ROLES}
        columns = ", ".join(f"{role} from {name!r}" for role, name in main.items())
        dropped = "; ".join(f"{count:,} {reason}" for reason, count in self.report.dropped.items()) or "nothing"
        return f"Read {self.report.rows_read:,} rows, with {columns}. Left out: {dropped}."

    @cached_property
    def times(self) -> Floats:
        return _model_times(self.table)

    @cached_property
    def sequences(self) -> list[str]:
        return self.table["sequence"].unique().tolist()

    def where(self, keep: Flags) -> Self:
        return (
            self
            if keep.all()
            else replace(self, table=self.table[keep].reset_index(drop=True), watched_until=-math.inf)
        )

    def drop(self, exclusions: Exclusions) -> Self:
        """Leave rows out, and count them by reason."""
        keep, dropped = _sift(len(self), exclusions)
        return replace(self.where(keep), watched_until=self.watched_until).noting(dropped=dropped)

    def noting(self, *notices: str, dropped: dict[str, int] | None = None) -> Self:
        counts = self.report.dropped.copy()
        for reason, count in (dropped or {}).items():
            if count:
                counts[reason] = counts.get(reason, 0) + count
        return replace(self, report=replace(self.report, dropped=counts, notices=self.report.notices + notices))

    def filter(self, **filters: Any) -> Self:
        """Apply any of `start`, `end`, `region`, `circle`, `min_depth`, `max_depth`, `mc` and `max_magnitude`."""
        options = ReadOptions(**filters)
        events = self.drop(exclusions(self.table, self.times, options))
        if options.end is not None:
            events = replace(events, watched_until=min(self.watched_until, parse_time(options.end, self.dated)))
        return replace(events, source=replace(self.source, options=options.over(self.source.options)))

    def require_any(self) -> Self:
        if not len(self):
            raise NextppError(f"No events are left. {self.account}")
        return self

    def sequence(self, label: str | int | None = None) -> Self:
        """One sequence; by default, the last."""
        self.require_any()
        label = self.sequences[-1] if label is None else str(label)
        if label not in self.sequences:
            raise NextppError(f"There is no sequence {label!r}. The sequences are {listing(self.sequences)}.")
        return self.where((self.table["sequence"] == label).to_numpy())

    def summary(self) -> dict[str, Any]:
        """What `nextpp inspect --json` prints."""
        report = self.report
        return {
            "rows_read": report.rows_read,
            "first_time": to_plain(report.first_time, self.dated),
            "last_time": to_plain(report.last_time, self.dated),
            "max_magnitude": report.max_magnitude,
            "events": len(self),
            "sequences": len(self.sequences),
            "marks": None if self.seismic else len(self.table["mark"].cat.categories),
            "time_unit": self.time_unit,
            "types": self.table["event_type"].value_counts().to_dict() if "event_type" in self.table else {},
            "columns": self.source.columns,
            "dropped": report.dropped,
            "notices": list(report.notices),
        }


def _model_times(table: pd.DataFrame) -> Floats:
    return to_days(table["time"]) if table["time"].dtype.kind == "M" else table["time"].to_numpy(np.float64)


def _sift(count: int, exclusions: Exclusions) -> tuple[Flags, dict[str, int]]:
    """The rows to keep, and the others counted under the first reason that applies to each."""
    keep, dropped = np.ones(count, bool), Counter[str]()
    for rows, reason in exclusions:
        dropped[reason] += int((keep & rows).sum())
        keep &= ~rows
    return keep, dict(+dropped)
