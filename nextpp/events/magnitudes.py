"""The Gutenberg–Richter law: magnitude classes, and draws within a class."""

import math
from dataclasses import dataclass

import numpy as np

from nextpp.events.completeness import b_positive, floor_to, rounding_step
from nextpp.events.filters import MAGNITUDE_TOLERANCE
from nextpp.events.times import Floats, Ints

_CLASS_WIDTH = 0.5
_MOST_CLASSES = 6
_FEWEST_IN_TOP_CLASS = 5
_BINS = 60
_PRIOR_EVENTS = 100  # the weight of the prior b = 1, in events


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

    def bins(self) -> tuple[Floats, Floats]:
        """For means: the middles of narrow bins, above completeness, and their shares of each class (bins, classes)."""
        edges = np.linspace(0, self.max_magnitude - self.mc, _BINS + 1)
        survival, bounds = 10 ** (-self.b_value * edges[:, None]), self._survival_at_edges
        mass = -np.diff(survival.clip(bounds[1:], bounds[:-1]), axis=0)
        return (edges[:-1] + edges[1:] - self.step) / 2, mass / mass.sum(0)

    def classify(self, magnitudes: Floats) -> Ints:
        return np.searchsorted(self.edges[1:], magnitudes + MAGNITUDE_TOLERANCE, side="right")

    def exceedance(self, thresholds: Floats) -> Floats:
        """(classes, thresholds): the chance that an event of a class is recorded at or above each magnitude."""
        on_grid = -floor_to(-thresholds, self.step) if self.step else thresholds
        survival, beyond = self._survival_at_edges[:, None], 10 ** (-self.b_value * (on_grid - self.mc))
        return ((beyond - survival[1:]) / (survival[:-1] - survival[1:])).clip(0, 1)

    def quantile(self, classes: Ints, levels: Floats) -> Floats:
        """Magnitudes at the given levels in [0, 1) of each class's law, rounded as the catalog's are."""
        survival = self._survival_at_edges
        magnitudes = self.mc - np.log10(survival[classes] + levels * np.diff(survival)[classes]) / self.b_value
        return floor_to(magnitudes, self.step) if self.step else magnitudes


def fit_law(magnitudes: Floats, mc: float, ceiling: float | None = None) -> MagnitudeLaw:
    """Fit to magnitudes from `mc` up, in time order. Classes are half a unit wide, as far up as the data fills them."""
    step = rounding_step(magnitudes)
    b_value = _steady_b(magnitudes, step)
    above = _CLASS_WIDTH * (math.ceil((mc + 0.25) / _CLASS_WIDTH) + np.arange(_MOST_CLASSES - 1))
    filled = len(magnitudes) * 10 ** (-b_value * (above - mc)) >= _FEWEST_IN_TOP_CLASS
    largest = _largest(magnitudes, step, ceiling)
    return MagnitudeLaw((mc, *above[filled & (above < largest)].tolist()), b_value, step, largest)


def move_law(law: MagnitudeLaw, magnitudes: Floats, mc: float, ceiling: float | None) -> MagnitudeLaw:
    """Fit to another catalog, with classes that lie as far above its completeness as those of `law` do."""
    step, edges = rounding_step(magnitudes), np.round(np.array(law.edges) - law.mc + mc, 6).tolist()
    largest = _largest(magnitudes, step, ceiling)
    if largest <= edges[-1]:  # a ceiling leaves the classes less room
        edges = np.linspace(mc, largest, len(edges), endpoint=False).round(6).tolist()
    return MagnitudeLaw(tuple(edges), _steady_b(magnitudes, step), step, largest)


def _largest(magnitudes: Floats, step: float, ceiling: float | None) -> float:
    return max(8.0, float(magnitudes.max()) + 0.5) if ceiling is None else ceiling + max(step, 0.001)


def _steady_b(magnitudes: Floats, step: float) -> float:
    """b-positive, drawn towards 1 when events are few."""
    estimate = b_positive(magnitudes, step)
    return (estimate.events + _PRIOR_EVENTS) / (estimate.events / estimate.value + _PRIOR_EVENTS) if estimate else 1.0
