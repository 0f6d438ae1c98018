"""A table with a row for each event, as typed rows."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from nextpp.errors import NextppError
from nextpp.events.options import ReadOptions
from nextpp.events.times import LARGEST_TIME
from nextpp.limits import check_events
from nextpp.sources.columns import choose_columns
from nextpp.sources.numbers import (
    as_text,
    read_decimals,
    read_degrees,
    read_depths,
    read_labels,
    read_magnitudes,
    read_text,
)
from nextpp.sources.timing import TIME_ROLES, read_times
from nextpp.sources.zones import in_repeated_hour, named_zone

_READERS: dict[str, Callable[[pd.Series], pd.Series]] = {
    **{"magnitude": read_magnitudes, "mark": read_labels, "sequence": read_labels, "depth": read_depths},
    **{"latitude": partial(read_degrees, limit=90), "longitude": partial(read_degrees, limit=360)},
    **dict.fromkeys(("type", "magnitude_type", "id", "place"), read_text),
}
_YEARS = pd.Timestamp("0001-01-02", tz="UTC"), pd.Timestamp("9999-12-30", tz="UTC")  # the ends are placeholders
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
        {
            "time": _in_range(times),
            **({} if {"magnitude", "mark"} & set(raw) else {"mark": "event"}),
            **columns,
            **revised,
        },
        copy=False,
    )
    notices = _fill_magnitudes(frame, raw)
    _complete_coordinates(frame, raw)
    frame, dropped, unreadable = _drop_unreadable(frame, raw)
    notices += unreadable + _doubts(frame["time"], options.timezone or named_zone(raw.get("zone")))
    for role in frame.columns.intersection(["latitude", "longitude", "depth"]):
        blank = frame.index[frame[role].isna()]
        if len(lost := blank[as_text(raw[role][blank]) != ""]):
            notices.append(f"Kept without a {role}, which could not be read: {_lines(lost)}.")
    notices += table.attrs.get("notices", [])
    return Rows(
        frame.rename(columns={"depth": "depth_km", "type": "event_type"}),
        time_unit,
        {role: str(column.name) for role, column in raw.items()},
        dropped,
        notices,
    )


def _in_range(times: pd.Series) -> pd.Series:
    """Without times that no date could be written for, or whose differences could overflow."""
    return times.where(times.between(*_YEARS) if times.dtype.kind == "M" else times.abs() < LARGEST_TIME)


def _fill_magnitudes(frame: pd.DataFrame, raw: Mapping[str, pd.Series]) -> list[str]:
    """Where a file has a column for each scale, a blank or a zero means that the event has none on that scale."""
    notices = []
    for other in (column for role, column in raw.items() if role.startswith("other magnitude")):
        values = read_magnitudes(other)
        if (gaps := (frame["magnitude"].fillna(0) == 0) & (values.fillna(0) != 0)).any():
            frame["magnitude"] = frame["magnitude"].mask(gaps, values)
            notices.append(f"Took {other.name!r} for want of {raw['magnitude'].name!r}: {_lines(frame.index[gaps])}.")
    return notices


def _complete_coordinates(frame: pd.DataFrame, raw: Mapping[str, pd.Series]) -> None:
    """Minutes and compass letters that stand in columns of their own."""
    for role, compass in (("latitude", "north_south"), ("longitude", "east_west")):
        if f"{role}_minutes" in raw:
            frame[role] += np.copysign(read_decimals(raw[f"{role}_minutes"]).fillna(0) / 60, frame[role])
        if compass in raw:
            frame[role] = frame[role].mask(as_text(raw[compass]).str.upper().isin(["S", "W"]), -frame[role].abs())


def _doubts(times: pd.Series, zone: str | None) -> list[str]:
    if times.dtype.kind != "M":
        return []
    doubts = {"Dated in the future, which may be a misreading": times > pd.Timestamp.now("UTC") + pd.Timedelta(days=2)}
    if zone:
        doubts["In the hour that a clock change repeats, and so perhaps an hour out"] = in_repeated_hour(times, zone)
    return [f"{doubt}: {_lines(times.index[rows])}." for doubt, rows in doubts.items() if rows.any()]


def _revision_times(column: pd.Series, options: ReadOptions) -> pd.Series:
    """Missing where they cannot be read: they only order revisions, so they are no reason to refuse a file."""
    try:
        times, _ = read_times({"time": column}, ReadOptions(date_order=options.date_order))
    except NextppError:
        times = pd.Series()
    return times if times.dtype.kind == "M" else pd.Series(pd.NaT, column.index, "datetime64[us, UTC]")


def _drop_unreadable(
    frame: pd.DataFrame, raw: Mapping[str, pd.Series]
) -> tuple[pd.DataFrame, dict[str, int], list[str]]:
    """Drop and report rows that lack a value. When most hold something else, the column is the wrong one."""
    dropped, notices = {}, []
    for role in frame.columns.intersection(_REQUIRED):
        lines = frame.index[frame[role].isna()]
        if not len(lines):
            continue
        column = raw[next(each for each in (role, *TIME_ROLES) if each in raw)]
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
