"""Each row's time, from one column or from several."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from nextpp.errors import NextppError
from nextpp.events.options import ReadOptions
from nextpp.sources.counts import from_numbers, midnights
from nextpp.sources.dates import full_years, read_instants
from nextpp.sources.names import key
from nextpp.sources.numbers import as_text, read_decimals
from nextpp.sources.zones import check_same_clock, choose_zone, localize

TIME_ROLES = ("time", "date", "year", "month", "day", "day_of_year", "hour", "minute", "second", "millisecond")
# For each part of a clock: the seconds in one, and its largest value.
_CLOCK_PARTS = {"hour": (3_600, 24), "minute": (60, 60), "second": (1, 61), "millisecond": (0.001, 999)}
_NUMERIC = "[-+−(]?[\\d\\s\xa0\u202f,'’]*\\.?\\d+(?:[eE][-+]?\\d+)?|[\\d.]+,\\d+"


def read_times(raw: Mapping[str, pd.Series], options: ReadOptions) -> tuple[pd.Series, str]:
    """UTC instants or plain numbers, and their unit. `raw` holds the columns by role."""
    column, days = raw.get("time"), _days(raw)
    if column is not None and days is None:
        if column.dtype.kind == "M" and column.dt.tz is not None:
            return column.dt.tz_convert("UTC").dt.as_unit("us"), "days"
        if column.dtype.kind == "m":
            return column.dt.total_seconds(), "seconds"
        sample = as_text(column.iloc[:: len(column) // 1_000 + 1])
        if options.time_format is None and sample.str.fullmatch(_NUMERIC).sum() > (sample != "").sum() / 2:
            return from_numbers(column, options)

    text: pd.Series = days if column is None else as_text(column) if days is None else _on_days(days, _clocks(column))
    if "half_day" in raw:
        text = text + " " + as_text(raw["half_day"])
    zone = choose_zone([raw[role] for role in TIME_ROLES if role in raw], raw.get("zone"), text, options.timezone)
    if column is None:  # hours are added to a local midnight, and so before the zone is applied
        return localize(read_instants(text, options, None).dt.tz_localize(None) + _clock_parts(raw), zone), "days"
    instants = read_instants(text, options, zone) + _clock_parts(raw)
    if days is not None and zone is None:
        check_same_clock(next(raw[role] for role in ("date", "day", "day_of_year") if role in raw), column, instants)
    return instants, "days"


def _on_days(days: pd.Series, clocks: pd.Series) -> pd.Series:
    whole = clocks.str.contains(r"\d[-/.]\d+[-/.]\d+[T\s]") | (clocks == "")
    return clocks.where(whole, days + " " + clocks)


def _days(raw: Mapping[str, pd.Series]) -> pd.Series | None:
    """The date as text, where it stands apart from the time of day."""
    if "date" in raw:
        text = as_text(raw["date"]).str.replace(r"[T ]0?0:00(?::00(?:\.0+)?)?$", "", regex=True)
        text = text.str.replace(r"^(1[5-9]\d\d|20\d\d)(0[1-9]|1[0-2])(\d\d)$", r"\1-\2-\3", regex=True)
        return text.str.replace(r"^(\d\d)(\d\d)(\d\d|\d{4})$", r"\1/\2/\3", regex=True)
    if "year" not in raw:
        return None
    year = read_decimals(raw["year"])
    if "day_of_year" in raw:
        number = read_decimals(raw["day_of_year"])
        later = (number.where(number.between(1, 366)) - 1).to_numpy().astype("timedelta64[D]")
        days = midnights(_centuries(year), 1, 1) + later
    else:
        month = read_decimals(raw["month"])
        named = pd.to_datetime(as_text(raw["month"][month.isna()]).str[:3], format="%b", errors="coerce")
        month = month.fillna(named.dt.month)
        if (year % 1 > 0).any():  # ZMAP's decimal years, which may have been rounded up past New Year
            year = (year - (month - 0.5) / 12 + 0.2).round()
        days = midnights(_centuries(year), month, read_decimals(raw["day"]))
    return pd.Series(np.datetime_as_string(days.to_numpy(), "D"), days.index, str).where(days.notna(), "")


def _centuries(years: pd.Series) -> pd.Series:
    return full_years(years) if years.max() < 100 else years


def _clocks(column: pd.Series) -> pd.Series:
    """Times of day, written with colons."""
    text = as_text(column).str.replace(r"^(?:\d+ days|1899-12-3[01]|1900-01-01) ", "", regex=True)  # from spreadsheets
    filled = text[text != ""]
    if len(filled) and filled.str.fullmatch(r"[0-5]?\d:[0-5]\d\.\d").all():
        raise NextppError(
            f"Column {column.name!r} has minutes and seconds but no hours, such as {filled.iloc[0]!r}. Excel does this "
            "when it saves a CSV: use the original file, or the workbook itself."
        )
    if not len(filled) or filled.str.fullmatch(r"\d{1,6}(?:[.,]\d+)?").mean() < 0.5:
        return text.str.replace(r"^(\d\d?)[-. h](\d\d)(?:([-. m])(\d\d)|\b)", r"\1:\2:\4", regex=True).str.rstrip(":")

    # Digits alone, from which a spreadsheet may have dropped the leading zeros. One layout must fit the whole column.
    numbers, name = read_decimals(text), key(str(column.name)) + str(column.name).lower()
    digits = filled.str.replace(r"[.,].*", "", regex=True).str.len().max()
    if digits > 4 or "mmss" in name:
        seconds = numbers // 10_000 * 3_600 + numbers // 100 % 100 * 60 + numbers % 100
        if ((numbers // 100 % 100 > 59) | (numbers % 100 >= 61)).mean() > 0.1:
            seconds = numbers  # since midnight
    elif digits > 2 or "hmm" in name or "hrmn" in name:
        seconds = (numbers // 100 * 3_600 + numbers % 100 * 60).where(numbers % 100 < 60)
    else:
        seconds = numbers * (86_400 if numbers.max() < 1 else 3_600)  # spreadsheets count in fractions of a day
    offsets = (seconds.where(seconds < 86_400) * 1e6).round().to_numpy().astype("datetime64[us]")
    return pd.Series(np.datetime_as_string(offsets), text.index, str).str[11:]


def _clock_parts(raw: Mapping[str, pd.Series]) -> pd.Series | pd.Timedelta:
    """A blank hour, minute or second counts as zero, as in historical catalogs."""
    total = pd.Timedelta(0, "us")
    for part, (length, largest) in _CLOCK_PARTS.items():
        if part in raw:
            value = read_decimals(raw[part]).mask(as_text(raw[part]).str.lower().isin(["", "nan"]), 0)
            microseconds = (value.where(value.between(0, largest)) * length * 1e6).round()
            total += pd.Series(microseconds.to_numpy().astype("timedelta64[us]"), value.index)
    return total
