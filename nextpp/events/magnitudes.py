"""The Gutenberg–Richter law: completeness, the b-value, magnitude classes and draws within a class."""

import math
from dataclasses import dataclass

import numpy as np

from nextpp.events.catalog import MAGNITUDE_TOLERANCE
from nextpp.events.times import Floats, Ints

_CLASS_WIDTH = 0.5
_MOST_CLASSES = 6
_FEWEST_IN_TOP_CLASS = 5
_PRIOR_EVENTS = 20  # the weight of the prior b = 1, in events


@dataclass(frozen=True)
class MagnitudeLaw:
    """Magnitudes above completeness are exponential with rate b · ln 10, up to a maximum."""

    edges: tuple[float, ...]  # the lower edge of each class; the first is the completeness magnitude
    b_value: float
    step: float  # the catalog's rounding, or 0
    max_magnitude: float

    @property
    def mc(self) -> float:
        return self.edges[0]

    @property
    def labels(self) -> tuple[str, ...]:
        closed = (f"M{low:g}–{high:g}" for low, high in zip(self.edges, self.edges[1:], strict=False))
        return (*closed, f"M{self.edges[-1]:g}+")

    @property
    def shares(self) -> Floats:
        mass = -np.diff(self._survival_at_edges)
        return mass / mass.sum()

    @property
    def _survival_at_edges(self) -> Floats:
        return 10 ** (-self.b_value * (np.array([*self.edges, self.max_magnitude]) - self.mc))

    def classify(self, magnitudes: Floats) -> Ints:
        return np.searchsorted(self.edges[1:], magnitudes + MAGNITUDE_TOLERANCE, side="right")

    def quantile(self, classes: Ints, levels: Floats) -> Floats:
        """Magnitudes at the given levels in [0, 1) of each class's law, rounded as the catalog's are."""
        survival = self._survival_at_edges
        magnitudes = self.mc - np.log10(survival[classes] + levels * np.diff(survival)[classes]) / self.b_value
        return _floor(magnitudes, self.step) if self.step else magnitudes


def fit_law(magnitudes: Floats, mc: float) -> MagnitudeLaw:
    """Fit to magnitudes of at least `mc`, with classes half a unit wide as far up as the data fills them."""
    step = rounding_step(magnitudes)
    b_value = estimate_b(magnitudes, mc, step)
    above = _CLASS_WIDTH * (math.ceil((mc + 0.25) / _CLASS_WIDTH) + np.arange(_MOST_CLASSES - 1))
    filled = len(magnitudes) * 10 ** (-b_value * (above - mc)) >= _FEWEST_IN_TOP_CLASS
    largest = max(8.0, float(magnitudes.max()) + 0.5)
    return MagnitudeLaw((mc, *above[filled & (above < largest)].tolist()), b_value, step, largest)


def rounding_step(magnitudes: Floats) -> float:
    """0.1 or 0.01 when nearly all magnitudes are rounded to it, else 0."""
    on_grid = (step for step in (0.1, 0.01) if np.mean(np.abs(magnitudes - _floor(magnitudes, step)) < 1e-5) > 0.9)
    return next(on_grid, 0.0)


def estimate_b(magnitudes: Floats, mc: float, step: float) -> float:
    """Aki–Utsu, b = log10(e) / (mean − (mc − step / 2)), drawn towards 1 when events are few."""
    excess = float(np.sum(magnitudes - mc + step / 2)) * math.log(10)
    return (len(magnitudes) + _PRIOR_EVENTS) / (excess + _PRIOR_EVENTS)


def estimate_mc(magnitudes: Floats) -> float:
    """Maximum curvature: 0.2 above the fullest 0.1 bin. A catalog that is already cut keeps all its events."""
    bins = np.round(_floor(magnitudes, 0.1) * 10).astype(np.int64)
    counts = np.bincount(bins - bins.min())
    # The lowest bin may be cut in two, so either of the first two may be the fullest, within counting noise.
    already_cut = counts[:2].max() >= counts.max() - 2 * math.sqrt(counts.max())
    return int(bins.min() + (0 if already_cut else counts.argmax() + 2)) / 10


def choose_mc(magnitudes: Floats, requested: float | None) -> float:
    """The user's cut, raised to the lowest magnitude that the catalog can hold; or else the estimate."""
    if requested is None:
        return estimate_mc(magnitudes)
    step = rounding_step(magnitudes)
    on_grid = -float(_floor(np.array(-requested), step)) if step else requested
    return max(on_grid, float(_floor(np.array(magnitudes.min()), 0.1)))


def _floor(magnitudes: Floats, step: float) -> Floats:
    return np.round(np.floor((magnitudes + MAGNITUDE_TOLERANCE) / step) * step, 6)
