"""Columns of text as numbers and times. A value that cannot be read becomes missing."""

import warnings

import numpy as np
import pandas as pd

from nextpp.errors import NextppError
from nextpp.events.options import DATE_ORDERS, ReadOptions
from nextpp.events.times import UNNAMED_UNIT

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"
_ZONE = r"(?i):\d\d(?:[.,]\d+)?\s*(?:[ap]m\s*)?(?:z|utc|gmt|[-+]\d\d?(?::?\d\d)?)$"
_NUMERIC_DATE = r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d{2})(?!\d)[,T\s]*(.*)$"
_EPOCH_SECONDS = (1e8, 4.2e9)  # 1973 to 2103
_MICROSECONDS_IN = {"epoch-seconds": 1e6, "epoch-milliseconds": 1e3, "epoch-microseconds": 1, "epoch-nanoseconds": 1e-3}


def as_text(column: pd.Series) -> pd.Series:
    return column.astype(str).fillna("").str.replace("\xa0", " ").str.strip()


def read_numbers(column: pd.Series) -> pd.Series:
    """Accepts a decimal point or a decimal comma, and refuses a column that could be read both ways."""
    if column.dtype.kind in "iuf":
        numbers = column.astype(np.float64)
    else:
        text = as_text(column)
        if not text.str.isascii().all():
            text = text.str.normalize("NFKC").str.replace("[−–]", "-", regex=True)
        text = text.str.replace(r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2", regex=True)  # as accountants write it
        with_comma = text[text.str.contains(r"^[-+]?[\d.,]*,[\d.,]+$")]
        if len(with_comma) and with_comma.str.fullmatch(_THOUSANDS).all():
            if not (text.str.contains(".", regex=False).any() or with_comma.str.count(",").max() > 1):
                raise NextppError(
                    f"In column {column.name!r}, the comma in {with_comma.iloc[0]!r} could mark decimals or thousands. "
                    "Save the file with decimal points and no thousands separators."
                )
            text = text.str.replace(",", "")
        elif len(with_comma):
            text = text.str.replace(r"\.(\d{3})(?:\.(\d{3}))?,", r"\1\2,", regex=True).str.replace(",", ".")
        numbers = text.where(text.str.fullmatch(_NUMBER)).astype("float64[pyarrow]").astype(np.float64)
    return numbers.where(np.isfinite(numbers))


def read_times(column: pd.Series, dates: pd.Series | None, options: ReadOptions) -> tuple[pd.Series, str]:
    """UTC instants or plain numbers, and their unit. `dates` supplies the day where `column` has only the hour."""
    if column.dtype.kind == "M":
        zoned = column.dt.tz is not None
        instants = column.dt.tz_convert("UTC") if zoned else _localize(column, options.timezone)
        return instants.dt.as_unit("us"), "days"
    if dates is None and _mostly(read_numbers(column.iloc[:1000]).notna(), as_text(column.iloc[:1000]) != ""):
        return _read_numeric_times(column, options)
    text = as_text(column)
    if dates is not None:
        whole = text.str.contains(r"\d[-/.]\d+[-/.]\d+[T\s]")
        text = text.where(
            whole | (text == ""), as_text(dates).str.replace(r"[T ]00:00(:00)?$", "", regex=True) + " " + text
        )
    return _read_instants(text, options), "days"


def _mostly(flags: pd.Series, among: pd.Series) -> bool:
    return bool(flags.sum() > among.sum() / 2)


def _read_numeric_times(column: pd.Series, options: ReadOptions) -> tuple[pd.Series, str]:
    numbers, unit = read_numbers(column), options.time_unit
    if unit is None and _mostly(numbers.between(1e7, 1e14), numbers.notna()):
        text = as_text(column)
        compact = text.str.fullmatch(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:[0-2]\d[0-5]\d[0-6]\d)?")
        if compact[numbers.notna()].all():
            return _read_instants(text.str.replace(r"^(\d{8})(\d)", r"\1T\2", regex=True), options), "days"
    for epoch, microseconds in _MICROSECONDS_IN.items():
        plausible = (numbers.dropna() * microseconds / 1e6).between(*_EPOCH_SECONDS).all()
        if unit == epoch or (plausible and unit in (None, epoch.removeprefix("epoch-"))):
            counts = (numbers * microseconds).round()
            instants = counts.where(counts.between(-6e16, 2.5e17)).to_numpy().astype("datetime64[us]")  # years 69–9892
            return pd.Series(instants, column.index).dt.tz_localize("UTC"), "days"
    return numbers, unit or UNNAMED_UNIT


def _read_instants(text: pd.Series, options: ReadOptions) -> pd.Series:
    instants = _parse(text.where(text.str.match(r"\d{4}\D?\d")), "ISO8601")
    rest = text[instants.isna() & (text != "")]
    if len(rest):
        rest = _year_first(rest, options.date_order).str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
        leap = rest.str.contains(r"\d:\d\d:60")
        rest = rest.str.replace(r"(\d:\d\d):60", r"\1:59", regex=True)
        parsed = _parse(rest.where(rest.str.match(r"\d{4}\D?\d")), "ISO8601")
        # The lenient parser fills a missing date with today's, so it only sees text that has a year and a month.
        worded = rest[
            parsed.isna() & rest.str.contains(r"^\d{4}[-/.]\d+[-/.]\d|[A-Za-z]{3}.*\d{4}|\d[- ][A-Za-z]{3}[- ]\d")
        ]
        instants = instants.fillna(parsed.fillna(_parse(worded, "mixed")) + pd.to_timedelta(leap.astype(int), "s"))
    if options.timezone is not None:
        local = ~text.str.contains(_ZONE)
        instants[local] = _localize(instants[local].dt.tz_localize(None), options.timezone)
    return instants.dt.as_unit("us")


def _parse(text: pd.Series, layout: str) -> pd.Series:
    with warnings.catch_warnings(action="ignore"):
        return pd.to_datetime(text, utc=True, format=layout, errors="coerce").dt.as_unit("us")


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
                f"The date {text[line]!r} on line {line} could be in the order {best} or {rival} (day, month, year). "
                "Say which with --date-order."
            )
    rewritten = (readings[best] + " " + pieces[3]).str.strip().where(valid[best], "")
    return rewritten.reindex(text.index).fillna(text)


def _localize(local: pd.Series, zone: str | None) -> pd.Series:
    instants = local.dt.tz_localize(zone or "UTC", ambiguous="NaT", nonexistent="NaT")
    lost = instants.isna() & local.notna()
    if lost.any():
        raise NextppError(
            f"The time {local[lost].iloc[0]} on line {lost.idxmax()} is skipped or repeated by a clock change in "
            f"{zone}. Write its offset from UTC after it, such as -07:00."
        )
    return instants.dt.tz_convert("UTC")
