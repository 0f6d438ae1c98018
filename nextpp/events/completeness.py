"""The magnitude above which a catalog misses no events, and the b-value above it."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from nextpp.events.filters import MAGNITUDE_TOLERANCE
from nextpp.events.times import Floats

FEWEST_EVENTS = 50  # to estimate completeness from
_CURVATURE_BIAS = 0.2  # by which the fullest bin underestimates completeness
THRESHOLD_MARGIN = 0.25  # the smallest of 50 events exceeds the cut by this much once in 10^12 times
_LEAST_DIFFERENCE = 0.2  # of those that b-positive uses


class BValue(NamedTuple):
    value: float
    error: float  # one standard deviation
    events: int


def floor_to(magnitudes: Floats, step: float) -> Floats:
    return np.round(np.floor((magnitudes + MAGNITUDE_TOLERANCE) / step) * step, 6)


def rounding_step(magnitudes: Floats) -> float:
    """The coarsest usual step to which nearly all magnitudes are rounded, or 0."""
    sample = magnitudes[:: len(magnitudes) // 10_000 + 1]
    steps = (0.5, 0.25, 0.2, 0.1, 0.01) if len(sample) >= 20 else (0.1, 0.01)
    return next((step for step in steps if np.mean(np.abs(sample - floor_to(sample, step)) < 1e-5) > 0.9), 0.0)


def frequencies(magnitudes: Floats) -> pd.Series:
    """The count in each 0.1 bin, by its lower edge."""
    bins = np.round(floor_to(magnitudes, 0.1) * 10).astype(np.int64)
    return pd.Series(np.bincount(bins - bins.min()), np.arange(bins.min(), bins.max() + 1) / 10)


def aki_utsu(magnitudes: Floats, mc: float, step: float) -> BValue | None:
    """b = log10(e) / (mean − mc), or log10(1 + step / (mean − mc)) / step for rounded magnitudes.

    The error is Shi and Bolt's, ln 10 · b² · σ(mean).
    """
    above = magnitudes[magnitudes >= mc - MAGNITUDE_TOLERANCE]
    if len(above) < 2 or min(np.ptp(above), excess := float(above.mean() - mc)) <= MAGNITUDE_TOLERANCE:
        return None
    value = (math.log1p(step / excess) / step if step else 1 / excess) / math.log(10)
    return BValue(value, math.log(10) * value**2 * float(above.std(ddof=1)) / math.sqrt(len(above)), len(above))


def b_positive(magnitudes: Floats, step: float) -> BValue | None:
    """Van der Elst's estimate, from the rises in magnitude between events in time order.

    An event larger than the one before is seldom missed, so the gaps in a catalog after a mainshock do not bias it.
    """
    return aki_utsu(np.diff(magnitudes), max(_LEAST_DIFFERENCE, step), step)


def maximum_curvature(magnitudes: Floats) -> float:
    """0.2 above the fullest bin."""
    return _above_fullest(frequencies(magnitudes))


def b_stability(magnitudes: Floats, step: float) -> float | None:
    """The lowest cut whose b-value is within its error of the mean over the next half unit of cuts (Cao and Gao)."""
    cuts = frequencies(magnitudes).index
    ordered = np.sort(magnitudes)
    estimates = [aki_utsu(ordered[np.searchsorted(ordered, cut - MAGNITUDE_TOLERANCE) :], cut, step) for cut in cuts]
    usable = [each for each in estimates if each and each.events >= FEWEST_EVENTS // 2]
    for index, estimate in enumerate(usable[:-4]):
        if abs(np.mean([each.value for each in usable[index : index + 5]]) - estimate.value) <= estimate.error:
            return float(cuts[index])
    return None


def estimate_mc(magnitudes: Floats) -> float:
    """Maximum curvature; but where counts begin with a cliff, the catalog was cut there, and keeps its events."""
    counts = frequencies(magnitudes)
    if len(magnitudes) < FEWEST_EVENTS:
        return float(counts.index[0])
    # Placeholders and stray rows lie below a gap, with the real catalog unbroken above it.
    resumes = (counts.rolling(3).sum().shift() == 0) & (counts[::-1].rolling(3).min()[::-1] >= 5)
    if resumes.any() and counts[resumes.idxmax() :].sum() >= max(FEWEST_EVENTS, len(magnitudes) / 5):
        counts = counts[resumes.idxmax() :]
    values = counts.to_numpy()
    threes = np.convolve(values, np.ones(3))[2:]  # each bin with the next two, which steadies small counts
    first = int(np.argmax((threes >= threes.max() - 3 * math.sqrt(threes.max())) & (values >= threes / 10)))
    if first == 1 and values[0] >= values[1] / 10:  # the lowest bin is cut in two
        return float(counts.index[0])
    if first == 0 or values[:first].sum() < values[first] / 4:
        return float(counts.index[first])
    above = _above_fullest(counts)
    return above if above <= counts.index[-1] else float(counts.idxmax())


def _above_fullest(counts: pd.Series) -> float:
    return round(float(counts.idxmax()) + _CURVATURE_BIAS, 1)


def highest_threshold(magnitudes: Floats, times: Floats) -> float:
    """The highest magnitude at which a catalog was cut for a tenth or more of its time, as in files of several eras."""
    tenths = pd.Series(magnitudes).groupby(np.minimum((times - times.min()) * 10 // (np.ptp(times) or 1), 9))
    floors = tenths.min()[tenths.size() >= FEWEST_EVENTS]
    return float(floor_to(np.array(max(floors, default=magnitudes.min())), 0.1))


def choose_mc(magnitudes: Floats, times: Floats, requested: float | None) -> float:
    """The user's cut, raised to the lowest magnitude that the catalog can hold; or else the estimate."""
    if requested is None:
        estimate, threshold = estimate_mc(magnitudes), highest_threshold(magnitudes, times)
        return threshold if threshold > estimate + THRESHOLD_MARGIN else estimate
    step = rounding_step(magnitudes)
    on_grid = -float(floor_to(np.array(-requested), step)) if step else requested
    return max(on_grid, float(floor_to(np.array(magnitudes.min()), 0.1)))


def completeness_over_time(times: pd.Series, magnitudes: Floats) -> pd.DataFrame:
    """The estimate for consecutive runs of events in time order, each from its first event's time."""
    runs = np.array_split(np.arange(len(times)), min(max(len(times) // 250, 1), 300))
    return pd.DataFrame(
        {"time": times.iloc[[run[0] for run in runs]].array, "mc": [estimate_mc(magnitudes[run]) for run in runs]}
    )
