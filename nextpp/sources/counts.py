"""Times written as numbers: counts since 1970, spreadsheet days, decimal years, packed digits, or plain times."""

import time

import numpy as np
import pandas as pd

from nextpp.errors import NextppError
from nextpp.events.options import ReadOptions
from nextpp.events.times import MICROSECONDS_A_DAY, UNNAMED_UNIT
from nextpp.sources.dates import read_instants
from nextpp.sources.names import key, role_of
from nextpp.sources.numbers import as_text, read_numbers
from nextpp.sources.zones import localize

_EPOCH_SECONDS = (1e8, 4.2e9)  # 1973 to 2103
_MICROSECONDS_IN = {"epoch-seconds": 1e6, "epoch-milliseconds": 1e3, "epoch-microseconds": 1, "epoch-nanoseconds": 1e-3}
_PACKED = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d(?:[0-2]\d[0-5]\d(?:[0-6]\d(?:\.\d+)?)?)?"
_SPREADSHEET_1970 = 25_569  # days after a spreadsheet's day 0


def from_numbers(column: pd.Series, options: ReadOptions) -> tuple[pd.Series, str]:
    numbers, unit, name = read_numbers(column), options.time_unit, key(str(column.name))
    known = numbers.dropna()
    if unit is None:
        if name.startswith("dec") or role_of(str(column.name)) == "year":
            start, end = (midnights(np.floor(numbers) + later, 1, 1) for later in (0, 1))
            return localize(start + (end - start) * (numbers % 1), None), "days"
        if "date" in name and known.between(15_000, 75_000).all():
            milliseconds = ((numbers - _SPREADSHEET_1970) * MICROSECONDS_A_DAY / 1e3).round()
            return localize(_since_1970(milliseconds * 1e3), options.timezone), "days"
        if known.between(1e7, 1e14).all() and (text := as_text(column))[known.index].str.fullmatch(_PACKED).all():
            iso = text.str.replace(r"^(\d{8})(\d)", r"\1T\2", regex=True)
            return read_instants(iso, options, options.timezone), "days"
    for epoch, microseconds in _MICROSECONDS_IN.items():
        guessable = unit in (None, epoch.removeprefix("epoch-"))
        if unit == epoch or (guessable and _counts_from_1970(known * microseconds / 1e6, ask=unit is None)):
            placeholders = (numbers == 0) & (unit != epoch)
            return localize(_since_1970(numbers.mask(placeholders) * microseconds), None), "days"
    return numbers, unit or UNNAMED_UNIT


def _counts_from_1970(seconds: pd.Series, ask: bool) -> bool:
    """A stopwatch starts near zero, where few catalogs do; one that crosses zero reaches back before 1970."""
    mistyped = seconds.abs() > 2 * _EPOCH_SECONDS[1]  # a digit too many
    seconds = seconds[~mistyped] if mistyped.mean() < 0.1 else seconds
    modern = seconds[seconds != 0].between(*_EPOCH_SECONDS)
    if not modern.mean() > 0.5 or seconds.abs().max() > _EPOCH_SECONDS[1]:
        return False
    if seconds.min() < 0 or (modern.all() and len(modern) > 1) or len(seconds) == 1:
        return True
    if ask and seconds.median() > 5e8 and seconds.max() < time.time():
        raise NextppError(
            f"The numbers in column {seconds.name!r} could count from 1970 or from the start of the data. Say which "
            "with --time-unit: epoch-seconds or epoch-milliseconds, or else a plain unit such as s or ms."
        )
    return False


def _since_1970(microseconds: pd.Series) -> pd.Series:
    counts = microseconds.round().where(microseconds.between(-6e16, 2.5e17))  # the years 69 to 9892
    return pd.Series(counts.to_numpy().astype("datetime64[us]"), microseconds.index)


def midnights(year: pd.Series, month: pd.Series | int, day: pd.Series | int) -> pd.Series:
    """In the proleptic Gregorian calendar, for any year from 1 to 9999; missing where there is no such day."""
    parts = pd.DataFrame({"year": year, "month": month, "day": day})
    valid = parts["year"].between(1, 9_999) & parts["month"].between(1, 12) & parts["day"].between(1, 31)
    months = ((parts["year"] - 1970) * 12 + parts["month"] - 1).where(valid).to_numpy().astype("datetime64[M]")
    days = months + (parts["day"] - 1).where(valid).to_numpy().astype("timedelta64[D]")
    return pd.Series(days.astype("datetime64[us]"), year.index).where(days.astype("datetime64[M]") == months)
