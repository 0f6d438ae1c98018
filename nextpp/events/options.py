"""What a user can say about how to read and filter a file."""

import math
import re
import zoneinfo
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

from nextpp.errors import NextppError, listing
from nextpp.events.times import UNITS_A_DAY

DATE_ORDERS = ("dmy", "mdy", "ymd")
TIME_UNITS = (*UNITS_A_DAY, "epoch-seconds", "epoch-milliseconds")
_SHORT_UNITS = {"ms": "milliseconds", "s": "seconds", "min": "minutes", "h": "hours", "d": "days"}
NO_COLUMN = "none"


def parse_numbers(text: str) -> list[float]:
    """Numbers as typed in a list, such as `1, 7, 30`. Raises ValueError for anything else."""
    return [float(part) for part in re.split(r"[,;\s]+", text.replace("−", "-").strip("()[], "))]


def parse_days(text: str) -> list[float]:
    try:
        return parse_numbers(text)
    except ValueError:
        raise NextppError(f"Cannot read the forecast windows {text!r}. Give numbers, such as 1,7,30.") from None


class Region(NamedTuple):
    """A box in degrees, edges included. A west edge east of the east edge crosses the 180th meridian."""

    west: float
    east: float
    south: float
    north: float

    @classmethod
    def parse(cls, value: str | Sequence[float]) -> Self:
        try:
            west, east, south, north = parse_numbers(value) if isinstance(value, str) else map(float, value)
        except ValueError:
            raise NextppError(
                f"Cannot read the region {value!r}. Give four numbers, W,E,S,N, such as -124.5,-114,32.5,42."
            ) from None
        if not (-180 <= west <= 360 and -180 <= east <= 360 and -90 <= south < north <= 90):
            raise NextppError(
                f"{value!r} is not a region. The order is west, east, south, north, with longitudes from -180 to 360, "
                "latitudes from -90 to 90, and south below north."
            )
        return cls(west, east, south, north)

    def __str__(self) -> str:
        return ",".join(f"{edge:.10g}" for edge in self)


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the command-line option of the same name. None means: work it out from the file."""

    time_column: str | None = None
    date_column: str | None = None
    magnitude_column: str | None = None
    mark_column: str | None = None
    sequence_column: str | None = None
    timezone: str | None = None
    date_order: str | None = None
    time_unit: str | None = None
    mc: float | None = None
    region: Region | None = None

    def __post_init__(self) -> None:
        if self.region is not None:
            object.__setattr__(self, "region", Region.parse(self.region))
        if self.time_unit in _SHORT_UNITS:
            object.__setattr__(self, "time_unit", _SHORT_UNITS[self.time_unit])
        for name, value, choices in (
            ("date order", self.date_order, DATE_ORDERS),
            ("time unit", self.time_unit, TIME_UNITS),
        ):
            if value is not None and value not in choices:
                raise NextppError(f"Unknown {name} {value!r}. Choose from {listing(choices)}.")
        if self.mc is not None and not math.isfinite(self.mc):
            raise NextppError("The completeness magnitude (--mc) must be a finite number.")
        if self.timezone is not None:
            try:
                zoneinfo.ZoneInfo(self.timezone)
            except (KeyError, ValueError, OSError):
                raise NextppError(
                    f"Unknown time zone {self.timezone!r}. Use a name such as UTC, Asia/Tokyo or America/Los_Angeles."
                ) from None

    def over(self, defaults: "ReadOptions") -> "ReadOptions":
        """These options, with `defaults` filling the ones not given."""
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(defaults, **{name: value for name, value in given.items() if value is not None})
