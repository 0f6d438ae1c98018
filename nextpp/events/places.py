"""Areas on the globe."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from nextpp.errors import NextppError
from nextpp.events.times import Flags, Floats

KM_A_DEGREE = 111.195


def parse_numbers(value: str | Sequence[float]) -> list[float]:
    """Numbers as typed in a list, such as `1, 7, 30`. Raises ValueError for anything else."""
    parts = re.split(r"[,;\s]+", value.replace("−", "-").strip("()[], ")) if isinstance(value, str) else value
    return [float(part) for part in parts]


def distance_km(latitude: Any, longitude: Any, other_latitude: Any, other_longitude: Any) -> Floats:
    """Along a great circle, by the haversine formula."""
    north, east = np.radians(other_latitude - latitude), np.radians(other_longitude - longitude)
    scale = np.cos(np.radians(latitude)) * np.cos(np.radians(other_latitude))
    haversine = np.sin(north / 2) ** 2 + scale * np.sin(east / 2) ** 2
    return np.degrees(2 * np.arcsin(np.sqrt(np.minimum(haversine, 1)))) * KM_A_DEGREE


def unwrapped(longitudes: Floats) -> Floats:
    """From −180 to 180, or from 0 to 360 if that keeps them closer together, as around Fiji."""
    eastward = longitudes % 360
    signed = np.where(longitudes > 180, longitudes - 360, longitudes)
    return eastward if np.ptp(eastward) < min(np.ptp(signed) - 1, 270) else signed


def _latitude(degrees: float) -> str:
    return f"{abs(degrees):g}°{'S' if degrees < 0 else 'N'}"


def _longitude(degrees: float) -> str:
    degrees -= 360 * (degrees > 180)
    return f"{abs(degrees):g}°{'W' if degrees < 0 else 'E'}"


class Region(NamedTuple):
    """A box in degrees, edges included. A west edge east of the east edge crosses the 180th meridian."""

    west: float
    east: float
    south: float
    north: float

    @classmethod
    def parse(cls, value: str | Sequence[float]) -> Self:
        try:
            west, east, south, north = parse_numbers(value)
        except (TypeError, ValueError):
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

    @property
    def in_words(self) -> str:
        south, north, west, east = (
            _latitude(self.south),
            _latitude(self.north),
            _longitude(self.west),
            _longitude(self.east),
        )
        return f"{south} to {north} and {west} to {east}"

    @property
    def width(self) -> float:
        return min(self.east - self.west if self.east >= self.west else (self.east - self.west) % 360, 360)

    @property
    def square_degrees(self) -> float:
        return self.width * (self.north - self.south)

    def spans(self) -> list[tuple[float, float]]:
        """Its longitudes as one or two ranges within −180 to 180."""
        west = self.west - 360 * (self.west >= 180)
        east = round(west + self.width, 9)
        return [(west, east)] if east <= 180 else [(west, 180), (-180, east - 360)]

    def holds(self, latitudes: Floats, longitudes: Floats) -> Flags:
        east_of_edge = (longitudes - self.west + 1e-9) % 360  # the same whether longitudes end at 180 or 360
        return (east_of_edge <= self.width + 2e-9) & (latitudes >= self.south) & (latitudes <= self.north)


class Circle(NamedTuple):
    latitude: float
    longitude: float
    radius_km: float

    @classmethod
    def parse(cls, value: str | Sequence[float]) -> Self:
        try:
            latitude, longitude, radius_km = parse_numbers(value)
            if abs(latitude) <= 90 and -180 <= longitude <= 360 and 0 < radius_km < np.inf:
                return cls(latitude, longitude, radius_km)
        except (TypeError, ValueError):
            pass
        raise NextppError(
            f"{value!r} is not a circle. Give latitude, longitude and radius in km, such as 35.8,-117.6,100."
        )

    def __str__(self) -> str:
        return ",".join(f"{number:.10g}" for number in self)

    @property
    def in_words(self) -> str:
        return f"{self.radius_km:g} km around {_latitude(self.latitude)}, {_longitude(self.longitude)}"

    def holds(self, latitudes: Floats, longitudes: Floats) -> Flags:
        return distance_km(self.latitude, self.longitude, latitudes, longitudes) <= self.radius_km
