"""Dates written as text, as UTC instants. A value that cannot be read becomes missing."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa

from nextpp.errors import NextppError
from nextpp.events.options import DATE_ORDERS

_ISO_START = r"\d{4}(?:[-/.]\d\d?[-/.]\d|\d{4}(?:T|$))"
_ZONED = r"(?i)(?::\d\d|T\d{4,6})(?:[.,]\d+)?\s*(?:[ap]m\s*)?(?:z|utc|gmt|[-+]\d\d?(?::?\d\d)?)(?: \d{4})?$"
_NUMERIC_DATE = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d{2})(?!\d)[-.,T\s]*(.*)$"
# The lenient parser fills a missing date with today's, so it only sees text that has a year, a month and a day.
_WORDED = r"^\d{4}[-/.]\w+[-/.]\d|[A-Za-z]{3}\.? \d\d?\D.*\d{4}|\d[- ]?[A-Za-z]{3,9}\.?[-, ]*\d\d"
_ABBREVIATION = r"\s*\(?\b([A-Z]{1,4}T|WIB|WITA|MSK)\)?$"
# Only abbreviations with one meaning: CST, IST and BST each have several.
_OFFSET_HOURS = {
    **{"UT": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "TRT": 3},
    **{"WIB": 7, "WITA": 8, "WIT": 9, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "EST": -5, "EDT": -4},
}
_REWRITES = {
    r"^(\d{4})\s*[年년]\s*(\d+)\s*[月월]\s*(\d+)\s*[日일]?\s*": r"\1-\2-\3 ",
    r"(\d+)[時时](\d+)分(?:([\d.]+)秒)?": r"\1:\2:\3",
    r"^(\d{4}[-/.]\d+[-/.]\d+)(?:\s*[_,]\s*|\s+-\s+|\s+)": r"\1 ",
    r"(\d:\d\d:\d\d)[,:](\d+)": r"\1.\2",
    r"(?:UTC|GMT)\s*([-+]\d)": r"\1",  # the lenient parser would take UTC+9 for nine hours behind
    r"\s*\(?UTC\)?$": "Z",
    r":$": "",
}


def read_instants(text: pd.Series, order: str | None, zone: str | None) -> pd.Series:
    """`zone` is that of values that carry none."""
    instants = _parse_iso(text)
    unread = instants.isna() & (text != "")
    if unread.any():
        tidy = _tidy(text[unread], order, zone)
        overflow = pd.to_timedelta(tidy.str.contains(r"\d:\d\d:60") + 86_400 * tidy.str.contains(r"[T ]24:00"), "s")
        tidy = tidy.str.replace(r"(\d:\d\d):60", r"\1:59", regex=True).str.replace(
            r"([T ])24:00", r"\g<1>00:00", regex=True
        )
        parsed = _parse_iso(tidy)
        parsed = parsed.fillna(_parse(tidy[parsed.isna() & tidy.str.contains(_WORDED)], "mixed"))
        instants, text = instants.fillna(parsed + overflow), text.mask(unread, tidy)
    if zone is not None:
        local = ~text.str.contains(_ZONED)
        instants[local] = localize(instants[local].dt.tz_localize(None), zone)
    return instants.dt.as_unit("us")


def _parse_iso(text: pd.Series) -> pd.Series:
    try:  # Arrow is many times quicker, but takes only columns in which every value is ISO 8601 with a zone
        return pa.array(text).cast(pa.timestamp("us", "UTC")).to_pandas().set_axis(text.index)
    except pa.ArrowInvalid:
        return _parse(text.where(text.str.match(_ISO_START)), "ISO8601")


def _parse(text: pd.Series, layout: str) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        return pd.to_datetime(text, utc=True, format=layout, errors="coerce").dt.as_unit("us")


def _tidy(text: pd.Series, order: str | None, zone: str | None) -> pd.Series:
    text = text.str.normalize("NFKC").str.replace(r"^(\d{3}-\d\d-\d\d)", r"0\1", regex=True)
    for pattern, replacement in _REWRITES.items():
        text = text.str.replace(pattern, replacement, regex=True)

    def offset(match: re.Match[str]) -> str:
        if match[1] not in _OFFSET_HOURS and zone is None:
            raise NextppError(f"The time zone {match[1]!r} could be one of several. Name it with --timezone.")
        return f"{_OFFSET_HOURS[match[1]]:+03}:00" if match[1] in _OFFSET_HOURS else ""

    abbreviated = text[text.str.contains(r"\d:\d\d.*[A-Z]\)?$")]
    text = abbreviated.str.replace(_ABBREVIATION, offset, regex=True).reindex(text.index).fillna(text)
    return _year_first(text, order).str.strip()


def _year_first(text: pd.Series, order: str | None) -> pd.Series:
    """Rewrite dates such as 31/12/2019 as 2019-12-31, in the one order that fits them all."""
    pieces = text.str.extract(_NUMERIC_DATE).dropna()
    if pieces.empty:
        return text
    readings = {}
    for candidate in [order] if order else DATE_ORDERS:
        year, month, day = (pieces[candidate.index(letter)] for letter in "ymd")
        century = pd.Series(np.where(year.astype(int) < 69, "20", "19"), year.index).where(year.str.len() < 4, "")
        readings[candidate] = century + year.str.zfill(2) + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)
    valid = pd.DataFrame({name: _parse(dates, "%Y-%m-%d").notna() for name, dates in readings.items()})
    best = valid.sum().idxmax()
    for rival in valid.columns.drop(best):
        conflicts = valid[rival] & (readings[rival] != readings[best])
        decided = (valid[best] & ~valid[rival]).any() and not (valid[rival] & ~valid[best]).any()
        if conflicts.any() and not decided:
            line = conflicts.idxmax()
            raise NextppError(
                f"The date {text[line]!r} on {text.index.name} {line} could be in the order {best} or {rival} "
                "(day, month, year). Say which with --date-order."
            )
    rewritten = (readings[best] + " " + pieces[3]).where(valid[best], "")
    return rewritten.reindex(text.index).fillna(text)


def localize(local: pd.Series, zone: str | None) -> pd.Series:
    instants = local.dt.tz_localize(zone or "UTC", ambiguous="NaT", nonexistent="NaT")
    lost = instants.isna() & local.notna()
    if lost.any():
        raise NextppError(
            f"The time {local[lost].iloc[0]} on {local.index.name} {lost.idxmax()} is skipped or repeated by a clock "
            f"change in {zone}. Write its offset from UTC after it, such as -07:00."
        )
    return instants.dt.tz_convert("UTC").dt.as_unit("us")


def zone_in_name(name: str) -> str | None:
    """The zone that a column's name gives, as in `Time (JST)` or `time UTC+8`. Refuses an unnamed local time."""
    if offset := re.search(r"(?i)(?:utc|gmt)\s*([-+])\s*(\d\d?)(?::?(\d\d))?", name):
        return f"{offset[1]}{int(offset[2]):02}:{offset[3] or '00'}"
    words = re.findall(r"[A-Z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).upper())
    if hours := next((_OFFSET_HOURS[word] for word in words[1:] if word in _OFFSET_HOURS), 0):
        return f"{hours:+03}:00"
    if {"LOCAL", "LOCALTIME", "CST", "IST", "BST"} & set(words):
        raise NextppError(f"The column {name!r} is in local time. Name its zone with --timezone, such as Asia/Tokyo.")
    return None
