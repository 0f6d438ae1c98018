"""Time zones: as a file names them, and as they turn local times into UTC."""

import re
import zoneinfo
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from nextpp.errors import NextppError, listing
from nextpp.events.times import to_days
from nextpp.sources.names import says_utc
from nextpp.sources.numbers import as_text

ZONED = r"(?i)(?::\d\d|T\d{4,6})(?:[.,]\d+)?\s*(?:[ap]m\s*)?(?:z|utc|gmt|[-+]\d\d?(?::?\d\d)?)(?: \d{4})?$"
# CST, IST and BST are left out: each has several usual meanings.
OFFSET_HOURS = {
    **{"UT": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "TRT": 3},
    **{"WIB": 7, "WITA": 8, "WIT": 9, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "EST": -5, "EDT": -4},
}
# In a header, a zone that has summer time may well stand for the local clock all year.
_FIXED_IN_HEADERS = ("MSK", "TRT", "WIB", "WITA", "WIT", "JST", "KST", "HST")
_LOCAL = {"LOCAL", "LOCALTIME", "CST", "IST", "BST", *OFFSET_HOURS} - {"UT", "GMT"}


def choose_zone(
    columns: Sequence[pd.Series], zones: pd.Series | None, text: pd.Series, given: str | None
) -> str | None:
    """The zone of times that carry none: the user's, a header's, or that in a column of zones. None is UTC."""
    if given or text.iloc[:1_000].str.contains(ZONED).all():
        return given
    names = [str(column.name) for column in columns]
    if any(map(says_utc, names)):
        return None
    if named := next(filter(None, map(_zone_in_name, names)), None):
        return named
    if (zone := named_zone(zones)) is None and (listed := _listed(zones)):
        raise NextppError(f"The file gives the time zones {listing(listed)}. Name the one to use with --timezone.")
    return zone


def _listed(zones: pd.Series | None) -> list[str]:
    return [] if zones is None else sorted(set(as_text(zones).unique()) - {"", "UTC", "GMT", "Z", "0"})


def named_zone(zones: pd.Series | None) -> str | None:
    """The zone in a column of them, if it holds just one."""
    listed = _listed(zones)
    return listed[0] if len(listed) == 1 and listed[0] in zoneinfo.available_timezones() else None


def _zone_in_name(name: str) -> str | None:
    """As in `Time (JST)` or `time UTC+8`."""
    if offset := re.search(r"(?i)(?:utc|gmt)\s*([-+])\s*(\d\d?)(?::?(\d\d))?", name):
        if int(offset[2]) > 14 or int(offset[3] or 0) > 59:
            raise NextppError(f"The column {name!r} names no real time zone. Name one with --timezone.")
        return f"{offset[1]}{int(offset[2]):02}:{offset[3] or '00'}"
    words = _words(name)
    if fixed := words.intersection(_FIXED_IN_HEADERS):
        return f"{OFFSET_HOURS[fixed.pop()]:+03}:00"
    if words & _LOCAL or re.search(
        r"(?i)[(（]\s*(?!origin|event|date|universal)\w[\w ]*(?: time|时间|時間)\s*[)）]", name
    ):
        raise NextppError(f"The column {name!r} is in local time. Name its zone with --timezone, such as Asia/Tokyo.")
    return None


def offsets_of(abbreviations: set[str], zone: str | None) -> dict[str, str]:
    """What to write for each abbreviation in a column's values; nothing, where `zone` stands in for it.

    PST is also the time of the Philippines and of Pakistan, so only PDT beside it, or the zone, makes it America's.
    """
    winter = pd.Timestamp("2020-01-01", tz=zone).utcoffset()
    american = "PDT" in abbreviations or winter == pd.Timedelta(hours=OFFSET_HOURS["PST"])
    known = {name: f"{hours:+03}:00" for name, hours in OFFSET_HOURS.items() if name != "PST" or american}
    if zone is None and (unknown := abbreviations - set(known)):
        raise NextppError(f"The time zone {min(unknown)!r} could be one of several. Name it with --timezone.")
    return {name: known.get(name, "") for name in abbreviations}


def check_same_clock(date: pd.Series, clock: pd.Series, instants: pd.Series) -> None:
    """Refuse local dates beside UTC times of day: by the date's name, or by where the order of rows begins a day."""
    if not says_utc(str(clock.name)) or says_utc(str(date.name)):
        return
    days = to_days(instants.dropna().iloc[:20_000])

    def out_of_order(times: np.ndarray) -> int:
        return min(int((np.diff(times) < 0).sum()), int((np.diff(times) > 0).sum()))

    mended = min(out_of_order(days + (days % 1 < half_hours / 48)) for half_hours in range(1, 48))
    if _words(str(date.name)) & _LOCAL or out_of_order(days) > 2 + 10 * mended:
        raise NextppError(
            f"The dates in {date.name!r} are local, but the times in {clock.name!r} are UTC, so some events would be a "
            "day out. Use the local times, with --time-column and --timezone, or add a column of UTC dates."
        )


def _words(name: str) -> set[str]:
    return set(re.findall(r"[A-Z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).upper()))


def localize(local: pd.Series, zone: str | None) -> pd.Series:
    """In the hour that a clock change repeats, the order of rows decides if it can, and else the first reading."""
    instants = local.dt.tz_localize(zone or "UTC", ambiguous=np.ones(len(local), bool), nonexistent="NaT")
    if zone is not None:
        with suppress(ValueError):
            instants = local.dt.tz_localize(zone, ambiguous="infer", nonexistent="NaT")
    lost = instants.isna() & local.notna()
    if lost.any():
        raise NextppError(
            f"The time {local[lost].iloc[0]} on {local.index.name} {lost.idxmax()} was skipped by a clock change in "
            f"{zone}. Check --timezone; for a clock that keeps no summer time, give an offset such as -08:00."
        )
    return instants.dt.tz_convert("UTC").dt.as_unit("us")


def in_repeated_hour(instants: pd.Series, zone: str) -> pd.Series:
    return instants.dt.tz_convert(zone).dt.tz_localize(None).dt.tz_localize(zone, ambiguous="NaT").isna()
