"""A table with a row for each event, as typed rows."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import pandas as pd

from nextpp.errors import NextppError
from nextpp.events.options import ReadOptions
from nextpp.limits import check_events
from nextpp.sources.columns import TIME_PARTS, choose_columns
from nextpp.sources.dates import read_instants
from nextpp.sources.numbers import as_text, read_degrees, read_depths, read_labels, read_magnitudes, read_text
from nextpp.sources.timing import read_times

_READERS: dict[str, Callable[[pd.Series], pd.Series]] = {
    **{"magnitude": read_magnitudes, "mark": read_labels, "sequence": read_labels, "depth": read_depths},
    **{"latitude": partial(read_degrees, limit=90), "longitude": partial(read_degrees, limit=360)},
    **dict.fromkeys(("event_type", "magnitude_type", "id", "place"), read_text),
}
_REQUIRED = ("time", "magnitude", "mark", "sequence")


@dataclass(frozen=True, eq=False)
class Rows:
    """One table's readable rows, in columns named for their roles."""

    frame: pd.DataFrame
    time_unit: str
    columns: dict[str, str]
    dropped: dict[str, int]
    notices: list[str]


def read_rows(table: pd.DataFrame, options: ReadOptions) -> Rows:
    """The table's index numbers its rows for messages, and its name says what they are called."""
    check_events(len(table))
    if table.empty:
        raise NextppError("The file has no events.")
    raw = {role: table.iloc[:, position] for role, position in choose_columns(table, options).items()}
    with ThreadPoolExecutor() as pool:  # Arrow works on each column without holding Python's lock
        others = {role: pool.submit(reader, raw[role]) for role, reader in _READERS.items() if role in raw}
        times, time_unit = read_times(raw, options)
        revised = {"updated": _revision_times(raw["updated"], options)} if {"updated", "id"} <= set(raw) else {}
        columns = {role: future.result() for role, future in others.items()}
    frame = pd.DataFrame(
        {"time": times, **({} if {"magnitude", "mark"} & set(raw) else {"mark": "event"}), **columns, **revised},
        copy=False,
    )
    frame, dropped, notices = _drop_unreadable(frame, raw)
    for role in frame.columns.intersection(["latitude", "longitude", "depth"]):
        blank = frame.index[frame[role].isna()]
        if len(lost := blank[as_text(raw[role][blank]) != ""]):
            notices.append(f"Kept without a {role}, which could not be read: {_lines(lost)}.")
    notices += table.attrs.get("notices", [])
    return Rows(
        frame.rename(columns={"depth": "depth_km"}),
        time_unit,
        {role: str(column.name) for role, column in raw.items()},
        dropped,
        notices,
    )


def _revision_times(column: pd.Series, options: ReadOptions) -> pd.Series:
    """Missing where they cannot be read: they only order revisions, so they are no reason to refuse a file."""
    try:
        times, _ = read_times({"time": column}, ReadOptions(date_order=options.date_order))
    except NextppError:
        times = pd.Series()
    return times if times.dtype.kind == "M" else read_instants(pd.Series("", column.index), None, None)


def _drop_unreadable(
    frame: pd.DataFrame, raw: Mapping[str, pd.Series]
) -> tuple[pd.DataFrame, dict[str, int], list[str]]:
    """Drop and report rows that lack a value. When most hold something else, the column is the wrong one."""
    dropped, notices = {}, []
    for role in frame.columns.intersection(_REQUIRED):
        lines = frame.index[frame[role].isna()]
        if not len(lines):
            continue
        column = raw[next(each for each in (role, "date", *TIME_PARTS) if each in raw)]
        values = as_text(column[lines])
        if len(lines) == len(frame) or (values != "").sum() > len(frame) / 2:
            raise NextppError(
                f"Most rows have no readable {role} in column {column.name!r}: {_lines(lines[:1])} has "
                f"{values.iloc[0][:60]!r}. Name the right column with --{role}-column"
                + (", and --date-column if the date stands apart." if role == "time" else ".")
            )
        dropped[f"without a readable {role}"] = len(lines)
        notices.append(f"Left out for want of a readable {role}: {_lines(lines)}.")
        frame = frame.drop(lines)
    return frame, dropped, notices


def _lines(lines: pd.Index) -> str:
    more = f" and {len(lines) - 8:,} more" if len(lines) > 8 else ""
    return f"{lines.name}{'s' if len(lines) > 1 else ''} {', '.join(map(str, lines[:8]))}{more}"
