"""Noticing that a catalog's box changes over time, as when two downloads were joined."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from nextpp.events.catalog import Events
from nextpp.events.places import Region, unwrapped
from nextpp.events.times import format_time

_FEWEST_EVENTS = 500
_PERIODS = 36
_FEWEST_PERIODS = 5  # on each side of a change


class CoverageChange(NamedTuple):
    time: float
    stable_region: Region | None  # None when no part is covered throughout

    def notice(self, dated: bool) -> str:
        when = format_time(self.time, dated).split()[0]
        advice = "Use one period at a time."
        if self.stable_region:
            advice = f"The region covered throughout is {self.stable_region}."
        return (
            f"The area that the catalog covers changes around {when}, which a model would take for a change in "
            f"activity. {advice}"
        )


def coverage_change(events: Events) -> CoverageChange | None:
    if not (events.seismic and events.located and len(events) >= _FEWEST_EVENTS and events.span):
        return None
    table = events.table[["latitude", "longitude"]].assign(time=events.times).dropna()
    longitudes, latitudes = unwrapped(table["longitude"].to_numpy()), table["latitude"].to_numpy()
    periods = np.minimum((table["time"].to_numpy() - events.times.min()) / events.span * _PERIODS, _PERIODS - 1).astype(
        int
    )
    edges, times = [], []
    for sign, values in ((-1, longitudes), (1, longitudes), (-1, latitudes), (1, latitudes)):
        outward = sign * values
        reach = pd.Series(outward).groupby(periods).max().to_numpy()
        edge = outward.max()
        for order, first_or_last in ((1, np.min), (-1, np.max)):  # the box may grow, or shrink
            if (wall := _wall(reach[::order], np.ptp(np.quantile(outward, [0.001, 0.999])) / 200)) is not None:
                edge = min(edge, wall)
                times.append(
                    float(first_or_last(table["time"].to_numpy()[outward > _round_out(wall)], initial=order * np.inf))
                )
        edges.append(sign * _round_out(edge) + 0.0)
    times = [time for time in times if math.isfinite(time)]
    overlap = edges[0] < edges[1] and edges[2] < edges[3]
    return CoverageChange(min(times), Region(*edges) if overlap else None) if times else None


def _wall(reach: np.ndarray, tolerance: float) -> float | None:
    """A limit that several early periods touch and none crosses, while nearly all later ones do.

    Swarms also come and go outside a catalog's usual extent, but they neither line up on an edge nor last.
    """
    for count in range(len(reach) - _FEWEST_PERIODS, _FEWEST_PERIODS - 1, -1):
        wall = reach[:count].max()
        if (reach[:count] > wall - tolerance).sum() >= 3 and (reach[count:] > wall + 2 * tolerance).mean() >= 0.8:
            return float(wall)
    return None


def _round_out(edge: float) -> float:
    return math.ceil(edge * 20 - 1e-9) / 20
