"""Each row's time, from one, two or up to six columns."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from nextpp.events.options import ReadOptions
from nextpp.events.times import UNNAMED_UNIT
from nextpp.sources.dates import localize, read_instants, zone_in_name
from nextpp.sources.names import key
from nextpp.sources.numbers import as_text, read_decimals, read_numbers

_EPOCH_SECONDS = (1e8, 4.2e9)  # 1973 to 2103
_MICROSECONDS_IN = {"epoch-seconds": 1e6, "epoch-milliseconds": 1e3, "epoch-microseconds": 1, "epoch-nanoseconds": 1e-3}
_CLOCK_PARTS = {"hour": (3_600, 24), "minute": (60, 60), "second": (1, 61)}  # seconds in one, and the largest value


def read_times(raw: Mapping[str, pd.Series], options: ReadOptions) -> tuple[pd.Series, str]:
    """UTC instants or plain numbers, and their unit. `raw` holds the columns by role."""
    if "year" in raw or "hour" in raw:
        return localize(_from_parts(raw, options), options.timezone), "days"
    column, dates = raw["time"], raw.get("date")
    if column.dtype.kind == "M" and column.dt.tz is not None:
        return column.dt.tz_convert("UTC").dt.as_unit("us"), "days"
    if column.dtype.kind == "m" and dates is None:
        return column.dt.total_seconds(), "seconds"
    sample = as_text(column.iloc[:: len(column) // 1_000 + 1])
    if (
        dates is None
        and sample.str.fullmatch("[-+−(]?[\\d\\s\xa0\u202f,'’]*\\.?\\d+(?:[eE][-+]?\\d+)?|[\\d.]+,\\d+").sum()
        > (sample != "").sum() / 2
    ):
        return _from_numbers(column, options)

    text = as_text(column)
    if dates is not None:
        clock = text.str.replace(r"^(?:\d+ days|1899-12-3[01]|1900-01-01) ", "", regex=True)  # as spreadsheets save it
        if key(str(column.name)).startswith("hhmmss") or clock.str.fullmatch(r"\d{6}(?:\.\d+)?").any():
            clock = (
                ("00000" + clock)
                .str.replace(r"^0*(\d\d)(\d\d)(\d\d(?:\.\d+)?)$", r"\1:\2:\3", regex=True)
                .where(clock != "", "")
            )
        whole = clock.str.contains(r"\d[-/.]\d+[-/.]\d+[T\s]") | (clock == "")
        text = clock.where(whole, _day_text(dates) + " " + clock)
    zone = options.timezone or zone_in_name(str(column.name))
    return read_instants(text, options.date_order, zone), "days"


def _day_text(dates: pd.Series) -> pd.Series:
    text = as_text(dates).str.replace(r"[T ]0?0:00(?::00(?:\.0+)?)?$", "", regex=True)
    return text.str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", regex=True)


def _from_numbers(column: pd.Series, options: ReadOptions) -> tuple[pd.Series, str]:
    numbers, unit = read_numbers(column), options.time_unit
    known = numbers.dropna()
    if unit is None and key(str(column.name)).startswith("dec"):  # decimal years
        start, end = (_midnights(np.floor(numbers) + later, 1, 1) for later in (0, 1))
        return localize(start + (end - start) * (numbers % 1), None), "days"
    if unit is None and known.between(1e7, 1e14).all():
        text = as_text(column)
        if (
            text[known.index]
            .str.fullmatch(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:[0-2]\d[0-5]\d(?:[0-6]\d(?:\.\d+)?)?)?")
            .all()
        ):
            return read_instants(
                text.str.replace(r"^(\d{8})(\d)", r"\1T\2", regex=True), None, options.timezone
            ), "days"
    for epoch, microseconds in _MICROSECONDS_IN.items():
        seconds = known * microseconds / 1e6
        # Dates before 1970 are negative, so a column that crosses zero may hold them; a stopwatch starts at zero.
        modern = seconds.between(*_EPOCH_SECONDS)
        plausible = modern.all() or (
            modern.mean() > 0.5 and -_EPOCH_SECONDS[1] < seconds.min() < 0 and seconds.max() < _EPOCH_SECONDS[1]
        )
        if unit == epoch or (plausible and unit in (None, epoch.removeprefix("epoch-"))):
            counts = (numbers * microseconds).round()
            instants = counts.where(counts.between(-6e16, 2.5e17)).to_numpy().astype("datetime64[us]")  # years 69–9892
            return localize(pd.Series(instants, column.index), None), "days"
    return numbers, unit or UNNAMED_UNIT


def _from_parts(raw: Mapping[str, pd.Series], options: ReadOptions) -> pd.Series:
    """Local times. A blank hour, minute or second counts as zero, as in historical catalogs."""
    if "year" in raw:
        year, month, day = (read_decimals(raw[part]) for part in ("year", "month", "day"))
        month = month.fillna(
            pd.to_datetime(as_text(raw["month"][month.isna()]).str[:3], format="%b", errors="coerce").dt.month
        )
        if (year % 1 > 0).any():  # ZMAP's decimal years, which may have been rounded up past New Year
            year = (year - (month - 0.5) / 12 + 0.2).round()
        if year.max() < 100:
            year += np.where(year < 69, 2000, 1900)
        days = _midnights(year, month, day)
    else:
        days = read_instants(_day_text(raw["date"]), options.date_order, None).dt.tz_localize(None)
    if "time" in raw:
        return days + (read_instants("2000-01-01 " + as_text(raw["time"]), None, None) - pd.Timestamp("2000", tz="UTC"))
    for part, (length, largest) in _CLOCK_PARTS.items():
        if part in raw:
            value = read_decimals(raw[part]).mask(as_text(raw[part]).str.lower().isin(["", "nan"]), 0)
            days += pd.to_timedelta((value.where(value.between(0, largest)) * length * 1e6).round(), "us").dt.as_unit(
                "us"
            )
    return days


def _midnights(year: pd.Series, month: pd.Series | int, day: pd.Series | int) -> pd.Series:
    """In the proleptic Gregorian calendar, for any year from 1 to 9999; missing where there is no such day."""
    parts = pd.DataFrame({"year": year, "month": month, "day": day})
    valid = parts["year"].between(1, 9_999) & parts["month"].between(1, 12) & parts["day"].between(1, 31)
    months = ((parts["year"] - 1970) * 12 + parts["month"] - 1).where(valid).to_numpy().astype("datetime64[M]")
    days = months + (parts["day"] - 1).where(valid).to_numpy().astype("timedelta64[D]")
    return pd.Series(days.astype("datetime64[us]"), year.index).where(days.astype("datetime64[M]") == months)
