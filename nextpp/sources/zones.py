"""Time zones: as a file names them, and as they turn local times into UTC."""

import re
import zoneinfo
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from nextpp.errors import NextppError, listing
from nextpp.sources.numbers import as_text

ZONED = r"(?i)(?::\d\d|T\d{4,6})(?:[.,]\d+)?\s*(?:[ap]m\s*)?(?:z|utc|gmt|[-+]\d\d?(?::?\d\d)?)(?: \d{4})?$"
# Only abbreviations with one usual meaning: CST, IST and BST each have several.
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
    if any(re.search(r"(?i)(?:utc|gmt)(?!\s*[-+]\s*\d)", name) for name in names):
        return None
    if named := next(filter(None, map(_zone_in_name, names)), None):
        return named
    listed = set() if zones is None else set(as_text(zones).unique()) - {"", "UTC", "GMT", "Z", "0"}
    if len(listed) > 1 or not listed <= (zoneinfo.available_timezones() if listed else listed):
        raise NextppError(
            f"The file gives the time zones {listing(sorted(listed))}. Name the one to use with --timezone."
        )
    return next(iter(listed), None)


def _zone_in_name(name: str) -> str | None:
    """As in `Time (JST)` or `time UTC+8`."""
    if offset := re.search(r"(?i)(?:utc|gmt)\s*([-+])\s*(\d\d?)(?::?(\d\d))?", name):
        return f"{offset[1]}{int(offset[2]):02}:{offset[3] or '00'}"
    words = set(re.findall(r"[A-Z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).upper()))
    if fixed := words.intersection(_FIXED_IN_HEADERS):
        return f"{OFFSET_HOURS[fixed.pop()]:+03}:00"
    if words & _LOCAL or re.search(
        r"(?i)[(（]\s*(?!origin|event|date|universal)\w[\w ]*(?: time|时间|時間)\s*[)）]", name
    ):
        raise NextppError(f"The column {name!r} is in local time. Name its zone with --timezone, such as Asia/Tokyo.")
    return None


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
