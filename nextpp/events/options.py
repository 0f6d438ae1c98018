"""What a user can say about how to read and filter a file."""

import re
import zoneinfo
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any

from nextpp.errors import NextppError, listing
from nextpp.events.places import Circle, Region
from nextpp.events.times import UNITS_A_DAY

DATE_ORDERS = ("dmy", "mdy", "ymd")
TIME_UNITS = (*UNITS_A_DAY, "epoch-seconds", "epoch-milliseconds")
_SHORT_UNITS = {"ms": "milliseconds", "s": "seconds", "min": "minutes", "h": "hours", "d": "days"}
NO_COLUMN = "none"
CHOSEN_ROLES = ("time", "date", "magnitude", "mark", "sequence", "latitude", "longitude", "depth", "type")  # by a user
FILTERS = ("start", "end", "region", "circle", "min_depth", "max_depth", "mc", "max_magnitude")


def _finite(value: Any) -> float:
    with suppress(TypeError, ValueError):
        if abs(float(value)) < 1e6:
            return float(value)
    raise NextppError(f"A magnitude or a depth to filter by must be a finite number, not {value!r}.")


_PARSERS: dict[str, Callable[[Any], object]] = {
    **{"start": str, "end": str, "region": Region.parse, "circle": Circle.parse},
    **dict.fromkeys(("min_depth", "max_depth", "mc", "max_magnitude"), _finite),
}


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the command-line option of the same name. None means: work it out from the file."""

    time_column: str | None = None
    date_column: str | None = None
    magnitude_column: str | None = None
    mark_column: str | None = None
    sequence_column: str | None = None
    latitude_column: str | None = None
    longitude_column: str | None = None
    depth_column: str | None = None
    type_column: str | None = None
    encoding: str | None = None
    time_format: str | None = None
    timezone: str | None = None
    date_order: str | None = None
    time_unit: str | None = None
    keep_all_types: bool | None = None
    drop_near_duplicates: bool | None = None
    start: str | None = None
    end: str | None = None
    region: Region | None = None
    circle: Circle | None = None
    min_depth: float | None = None
    max_depth: float | None = None
    mc: float | None = None
    max_magnitude: float | None = None

    def __post_init__(self) -> None:
        for name, parse in _PARSERS.items():
            if getattr(self, name) is not None:
                object.__setattr__(self, name, parse(getattr(self, name)))
        if self.time_unit in _SHORT_UNITS:
            object.__setattr__(self, "time_unit", _SHORT_UNITS[self.time_unit])
        for name, value, choices in (
            ("date order", self.date_order, DATE_ORDERS),
            ("time unit", self.time_unit, TIME_UNITS),
        ):
            if value is not None and value not in choices:
                raise NextppError(f"Unknown {name} {value!r}. Choose from {listing(choices)}.")
        if self.timezone is not None and not re.fullmatch(r"[-+](?:0\d|1[0-4]):[0-5]\d", self.timezone):
            try:
                zoneinfo.ZoneInfo(self.timezone)
            except (KeyError, ValueError, OSError):
                raise NextppError(
                    f"Unknown time zone {self.timezone!r}. Use a name such as Asia/Tokyo, or an offset such as -08:00."
                ) from None

    @property
    def filters(self) -> dict[str, Any]:
        """The filters that are set, by name."""
        return {name: value for name in FILTERS if (value := getattr(self, name)) is not None}

    @property
    def layout(self) -> "ReadOptions":
        """These options without the filters."""
        return replace(self, **dict.fromkeys(FILTERS))

    def over(self, defaults: "ReadOptions") -> "ReadOptions":
        """These options, with `defaults` filling the ones not given."""
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(defaults, **{name: value for name, value in given.items() if value is not None})
