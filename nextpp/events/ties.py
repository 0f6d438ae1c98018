"""Coarse timestamps. A density can score without bound on times that sit on a grid, so they are spread off it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nextpp.events.catalog import Events
from nextpp.events.times import UNITS_A_DAY, Floats, format_duration

_TOLERATED_SHARE = 0.01
_CLOCK_TICKS_DAYS = [1 / per_day for per_day in UNITS_A_DAY.values()]


@dataclass(frozen=True)
class Ticks:
    """How long after its timestamp an event may really have happened."""

    resolution: float
    bare_dates: bool = False  # among finer timestamps, many rows have a date alone

    def of(self, times: Floats) -> Floats:
        return np.where(self.bare_dates & (times % 1 == 0), 1.0, self.resolution)

    def notice(self, unit: str) -> str:
        dates = ", or over its day where it has a date alone" if self.bare_dates else ""
        return (
            f"The timestamps are coarse. So that scores are not inflated, each time is spread at random over its tick "
            f"of {format_duration(self.resolution, unit)}{dates}. The order of rows within a tick is not used."
        )


def coarse_ticks(times: Floats, gaps: Floats, dated: bool) -> Ticks | None:
    """From training events: None unless over 1% of gaps are ties or single ticks, or of times bare dates."""
    positive, tied = gaps[gaps > 0], np.mean(gaps == 0) > _TOLERATED_SHARE
    resolution = (tied and _uneven_tick(positive)) or _even_tick(positive, dated)
    midnights = int(np.sum(times % 1 == 0)) if dated else 0
    if midnights > max(4, len(times) * max(_TOLERATED_SHARE, 5 * resolution)):
        return Ticks(resolution or _CLOCK_TICKS_DAYS[0], bare_dates=True)
    if tied or np.mean(gaps < 1.5 * resolution) > _TOLERATED_SHARE:
        return Ticks(resolution or float(positive.min()))
    return None


def _even_tick(positive: Floats, dated: bool) -> float:
    """The longest tick of which nearly all gaps are multiples, or 0."""
    ticks = _CLOCK_TICKS_DAYS if dated else (10.0 ** np.arange(-9, 10)).tolist()
    common_gaps = np.quantile(positive, [0, 0.01, 0.05, 0.25], method="lower").tolist()
    grids = [tick for tick in ticks + common_gaps if _on_grid(positive[:50_000], tick)]
    # Of grids that differ by rounding error alone, take the first: the round number.
    return next((tick for tick in grids if tick > 0.999 * max(grids)), 0.0)


def _on_grid(gaps: Floats, tick: float) -> bool:
    countable = (gaps > 0.5 * tick) & (gaps < 1e12 * tick)  # past that, every float is a whole number
    ticks = np.where(countable, gaps, 0) / tick
    return bool(np.mean(countable & (np.abs(ticks - np.round(ticks)) < 0.01)) > 0.9)


def _uneven_tick(positive: Floats) -> float:
    """Months, years and rounded fractions: the shortest gaps differ a little, and the next are twice as long."""
    shortest = positive[positive < 1.75 * positive.min()]
    clustered = len(shortest) >= 5 and 1.001 < shortest.max() / shortest.min() < 1.15
    return float(shortest.mean()) if clustered else 0.0


def spread(events: Events, ticks: Ticks) -> Floats:
    """Each time moved later within its tick, by a draw that depends on that event alone."""
    mark = "magnitude" if events.seismic else "mark"
    countable = events.times.clip(-(2.0**61) * ticks.resolution, 2.0**61 * ticks.resolution)
    keys = events.table[["sequence", mark]].assign(tick=np.round(countable / ticks.resolution * 2).astype(np.int64))
    keys["repeat"] = keys.groupby(list(keys), observed=True).cumcount()
    # Hashed twice: pandas combines the columns' hashes linearly, which is too regular to be a draw.
    draws = pd.util.hash_array(pd.util.hash_pandas_object(keys, index=False).to_numpy()) / 2.0**64
    return events.times + ticks.of(events.times) * draws
