"""Dates written as text, as UTC instants. A value that cannot be read becomes missing."""

import re
import warnings
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nextpp.errors import NextppError
from nextpp.events.options import DATE_ORDERS, ReadOptions
from nextpp.sources.zones import ZONED, localize, offsets_of

_ISO_START = r"\d{4}(?:[-/.]\d\d?[-/.]\d|\d{4}(?:T|$))"
_NUMERIC_DATE = r"^([0-9]{1,2})[-/.] ?([0-9]{1,2})[-/.] ?([0-9]{4}|[0-9]{2})(?:[-.,T \t]+([^\n]*))?$"
_DATE_LENGTH = 14  # the longest such date, with what ends it
_LONGEST = 100
_SHORT_YEAR = r"(?<=\d[- ][A-Za-z]{3}[- ])\d\d(?= |$)"
# The lenient parser fills a missing date with today's, so it only sees text that has a year, a month and a day.
_WORDED = r"^\d{4}[-/.]\w+[-/.]\d|[A-Za-z]{3}\.? \d\d?\D.*\d{4}|\d[- ]?[A-Za-z]{3,9}\.?[-, ]*\d\d"
_ABBREVIATION = r"\s*\(?\b([A-Z]{1,4}T|WIB|WITA|MSK)\)?$"
_REWRITES = {
    r"^(\d{3}-\d\d-\d\d)": r"0\1",
    r"^\[(.*)\]$": r"\1",
    r"^(\d\d?)/([A-Za-z]{3})/(\d{2,4})[: ]": r"\1 \2 \3 ",  # web servers, Jira
    r" @ ": " ",
    r"(GMT[-+]\d{4}) \(.*\)$": r"\1",  # JavaScript
    r"(\S+:\d\d [A-Z]{3,4}) (\d{4})$": r"\2 \1",  # Unix
    r"^(\S+[-/.]\S+[ T_]\d\d?)[-.](\d\d)[-.](\d\d)": r"\1:\2:\3",
    r"^(\S+[-/.]\S+[ T_]\d\d?)[-.](\d\d)$": r"\1:\2",
    r"^(\d{4})\s*[年년]\s*(\d+)\s*[月월]\s*(\d+)\s*[日일]?\s*": r"\1-\2-\3 ",
    r"(\d+)[時时](\d+)分(?:([\d.]+)秒)?": r"\1:\2:\3",
    r"^(\d{4}[-/.]\d+[-/.]\d+)(?:\s*[_,]\s*|\s+-\s+|\s+)": r"\1 ",
    r"(\d:\d\d:\d\d)[,:](\d+)": r"\1.\2",
    r"(?:UTC|GMT)\s*([-+]\d)": r"\1",  # the lenient parser would take UTC+9 for nine hours behind
    r"\s*\(?UTC\)?$": "Z",
    r":$": "",
}


def read_instants(text: pd.Series, options: ReadOptions, zone: str | None) -> pd.Series:
    """`zone` is that of values that carry none."""
    try:
        instants = _parse(text, options.time_format) if options.time_format else _parse_iso(text)
    except (ValueError, re.error) as error:
        raise NextppError(f"Cannot use the --time-format {options.time_format!r}: {error}") from None
    unread = instants.isna() & text.str.len().between(1, _LONGEST)
    if unread.any() and not options.time_format:
        tidy = _tidy(text[unread], options.date_order, zone)
        overflow = pd.to_timedelta(tidy.str.contains(r"\d:\d\d:60") + 86_400 * tidy.str.contains(r"[T ]24:00"), "s")
        tidy = _rewrite(tidy, {r"(\d:\d\d):60": r"\1:59", r"([T ])24:00": r"\100:00"})
        parsed = _parse_iso(tidy)
        parsed = parsed.fillna(_parse(tidy[parsed.isna() & tidy.str.contains(_WORDED)], "mixed"))
        instants, text = instants.fillna(parsed + overflow), text.mask(unread, tidy)
    if zone is not None:
        local = ~text.str.contains(ZONED)
        instants[local] = localize(instants[local].dt.tz_localize(None), zone)
    return instants.dt.as_unit("us")


def _parse_iso(text: pd.Series) -> pd.Series:
    if text.iloc[:1].str.endswith("Z").all():
        with suppress(pa.ArrowInvalid):  # Arrow is many times quicker, but every value must be ISO 8601 with a zone
            return pa.array(text).cast(pa.timestamp("us", "UTC")).to_pandas().set_axis(text.index)
    dashed = text.str.contains(r"[ T]\d\d?[-.]\d")  # 03-19 is a clock, not three o'clock nineteen hours west
    return _parse(text.where(text.str.match(_ISO_START) & ~dashed), "ISO8601")


def _parse(text: pd.Series, layout: str) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        return pd.to_datetime(text, utc=True, format=layout, errors="coerce").dt.as_unit("us")


def _rewrite(text: pd.Series, rewrites: dict[str, str]) -> pd.Series:
    """Through Arrow, because pandas leaves any replacement with a group in it to Python, which is far slower."""
    values = pa.array(text, pa.large_string())
    if not pc.any(pc.match_substring_regex(values, "|".join(rewrites))).as_py():
        return text
    for pattern, replacement in rewrites.items():
        values = pc.replace_substring_regex(values, pattern, replacement)
    return values.to_pandas().set_axis(text.index)


def _tidy(text: pd.Series, order: str | None, zone: str | None) -> pd.Series:
    text = _rewrite(text if text.str.isascii().all() else text.str.normalize("NFKC"), _REWRITES)

    worded = text[text.str.contains("[A-Za-z]{2}")].str.replace(_SHORT_YEAR, _with_century, regex=True)
    if len(worded):
        offsets = offsets_of(set(worded.str.extract(_ABBREVIATION)[0].dropna()), zone)
        text = text.mask(
            text.index.isin(worded.index),
            worded.str.replace(_ABBREVIATION, lambda match: offsets[match[1]], regex=True),
        )
    return _year_first(text, order).str.strip()


def _year_first(text: pd.Series, order: str | None) -> pd.Series:
    """Rewrite dates such as 31/12/2019 as 2019-12-31, in the one order that fits them all."""
    codes, beginnings = pd.factorize(text.str[:_DATE_LENGTH])  # few differ, so each is worked on once
    heads = pd.Series(beginnings, text.index[np.unique(codes, return_index=True)[1]])
    dated = heads[heads.str.fullmatch(_NUMERIC_DATE)]
    if dated.empty:
        return text
    days, clocks = (_rewrite(dated, {_NUMERIC_DATE: groups}) for groups in (r"\1 \2 \3", r"\4"))
    distinct = days.drop_duplicates()
    pieces = distinct.str.split(" ", expand=True)
    readings = {}
    for candidate in [order] if order else DATE_ORDERS:
        year, month, day = (pieces[candidate.index(letter)] for letter in "ymd")
        year = year.where(year.str.len() == 4, full_years(year.astype(int)).astype(str))
        readings[candidate] = year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2)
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
    rewritten = days.map(readings[best].where(valid[best], "?").set_axis(distinct)) + " " + clocks
    return rewritten.reindex(heads.index).fillna(heads).take(codes).set_axis(text.index) + text.str[_DATE_LENGTH:]


def _with_century(year: re.Match[str]) -> str:
    return str(full_years(np.array(int(year[0]))))


def full_years(two_digits: pd.Series) -> pd.Series:
    """The latest year that ends so and is not in the future."""
    return two_digits + np.where(two_digits <= date.today().year % 100, 2000, 1900)
