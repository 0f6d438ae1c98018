"""Coarse timestamps. A density can score without bound on times that sit on a grid, so they are spread off it."""

import numpy as np
import pandas as pd

from nextpp.events.catalog import Events
from nextpp.events.times import UNITS_A_DAY, Floats

_TOLERATED_SHARE = 0.01
_CLOCK_TICKS_DAYS = [1 / per_day for per_day in UNITS_A_DAY.values()]


def coarse_resolution(gaps: Floats, dated: bool) -> float:
    """The timestamps' resolution if over 1% of gaps are no longer than it, ties included; else 0."""
    positive = gaps[gaps > 0]
    if not len(positive):
        return 0.0
    ticks = _CLOCK_TICKS_DAYS if dated else (10.0 ** np.arange(-9, 10)).tolist()
    common_gaps = np.quantile(positive, [0, 0.01, 0.05, 0.25], method="lower").tolist()
    grids = [tick for tick in ticks + common_gaps if _on_grid(positive[:50_000], tick)]
    if not grids:
        return float(positive.min()) if np.mean(gaps == 0) > _TOLERATED_SHARE else 0.0
    # Of grids that differ by rounding error alone, take the first: the round number.
    resolution = next(tick for tick in grids if tick > 0.999 * max(grids))
    return resolution if np.mean(gaps < 1.5 * resolution) > _TOLERATED_SHARE else 0.0


def _on_grid(gaps: Floats, tick: float) -> bool:
    ticks = gaps / tick
    countable = (ticks > 0.5) & (ticks < 1e12)  # past that, every float is a whole number
    return bool(np.mean(countable & (np.abs(ticks - np.round(ticks)) < 0.01)) > 0.9)


def spread(events: Events, resolution: float) -> Floats:
    """Each time moved later by up to `resolution`, by a draw that depends on that event alone."""
    mark = "magnitude" if events.seismic else "mark"
    keys = events.table[["sequence", mark]].assign(tick=np.round(events.times / resolution).astype(np.int64))
    keys["repeat"] = keys.groupby(list(keys), observed=True).cumcount()
    # Hashed twice: pandas combines the columns' hashes linearly, which is too regular to be a draw.
    draws = pd.util.hash_array(pd.util.hash_pandas_object(keys, index=False).to_numpy()) / 2.0**64
    return events.times + resolution * draws
