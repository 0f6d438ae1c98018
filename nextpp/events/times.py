"""Times as users write them, and as the float64 numbers that models work in.

Dated events count days since 1970-01-01 UTC. Plain numeric times keep their own unit.
"""

from collections.abc import Iterable
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nextpp.errors import NextppError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Moment = str | float | date | np.datetime64

MICROSECONDS_A_DAY = 86_400_000_000
LARGEST_TIME = 1e30
UNNAMED_UNIT = "time units"
UNITS_A_DAY = {"milliseconds": 86_400_000.0, "seconds": 86_400.0, "minutes": 1_440.0, "hours": 24.0, "days": 1.0}


def to_days(instants: Any) -> Floats:
    return pd.DatetimeIndex(instants).as_unit("us").asi8 / MICROSECONDS_A_DAY


def to_axis(times: Floats, dated: bool) -> pd.Index:
    """Model times as users read them: UTC instants for dated events, else the numbers themselves."""
    if not dated:
        return pd.Index(times, name="time")
    microseconds = np.round(np.asarray(times) * MICROSECONDS_A_DAY).astype("datetime64[us]")
    return pd.DatetimeIndex(microseconds, tz="UTC", name="time")


def parse_times(moments: Moment | Iterable[Moment], dated: bool) -> Floats:
    """ISO dates (UTC unless they carry a zone) for dated events, numbers for the others."""
    values = pd.Series(moments).reset_index(drop=True)
    if values.empty:
        return np.empty(0)
    if not dated:
        times = pd.to_numeric(values.astype(str) if values.dtype.kind == "M" else values, errors="coerce")
        bad, expected = ~np.isfinite(times), "These events have numeric times, so give a number."
    else:
        text = values if values.dtype.kind == "M" else values.astype(str).str.strip()
        times = pd.to_datetime(text, utc=True, format="ISO8601", errors="coerce")
        bad, expected = times.isna(), "Write it year first, such as 2019, 2019-07-06 or 2019-07-06T04:19:53."
    if bad.any():
        raise NextppError(f"Cannot read {str(values[bad].iloc[0])!r} as a time. {expected}")
    return to_days(times) if dated else times.to_numpy(np.float64)


def parse_time(moment: Moment, dated: bool) -> float:
    return float(parse_times([moment], dated)[0])


def to_plain(time: float, dated: bool) -> str | float:
    """A time for JSON: ISO 8601 in UTC, or the number."""
    return f"{to_axis(np.array([time]), True).tz_localize(None).to_numpy()[0]}Z" if dated else float(time)


def format_time(time: float, dated: bool) -> str:
    """A time for a sentence."""
    return str(to_plain(time, True))[:19].replace("T", " ") + " UTC" if dated else f"{time:.8g}"


def format_duration(length: float, unit: str) -> str:
    """A length of time in the largest unit that it fills, when the unit is known."""
    if unit in UNITS_A_DAY:
        days = length / UNITS_A_DAY[unit]
        if days > 1_000:
            return f"{days / 365.25:,.1f} years"
        unit = next((name for name in reversed(UNITS_A_DAY) if days * UNITS_A_DAY[name] > 0.9999), "milliseconds")
        length = days * UNITS_A_DAY[unit]
    number = f"{length:,.0f}" if length >= 100 else f"{length:.3g}"
    return f"{number} {unit.removesuffix('s') if number == '1' else unit}"
