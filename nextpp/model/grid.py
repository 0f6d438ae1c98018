"""The times at which the network is evaluated, and the scales at which it remembers."""

import math
from dataclasses import dataclass

import numpy as np

from nextpp.events.times import Floats

MEMORY_SCALES = 12
_LONGEST_MEMORY = 5_000.0
_AFTERSHOCK_DAYS = 1_000.0  # remembered however short the catalog is
_TAIL_STEP = 1.0  # on the logarithmic clock


@dataclass(frozen=True)
class Grid:
    """Knots on the clock u = log(1 + Δ / offset), where Δ is the time since the last event."""

    offset: float
    knots: tuple[float, ...]  # from 0 to the longest training gap
    tail_knots: tuple[float, ...]  # later ones, where the backbone alone decides
    memory_scales: tuple[float, ...]
    longest_sequence: int | None = None  # in training, unless training sequences go on into validation

    @property
    def longest_gap(self) -> float:
        return self.offset * math.expm1(self.knots[-1])


def fit_grid(gaps: Floats, longest_span: float, knots: int, day: float | None) -> Grid:
    """From training gaps, and the time that the longest training sequence covers. Earthquakes give a `day`'s length."""
    positive = gaps[gaps > 0]
    offset = float(np.quantile(positive, 0.002))
    clock = np.log1p(positive / offset)
    levels = np.linspace(0, 1, knots)
    # Quantiles put knots where the gaps are; the even share keeps them apart and covers the rare long gaps.
    places = 0.7 * np.quantile(np.append(clock, 0), levels) + 0.3 * levels * clock.max()
    longest_scale = max(min(longest_span, _LONGEST_MEMORY), float(positive.max()), _AFTERSHOCK_DAYS * (day or 0))
    last = math.log1p(5 * longest_scale / offset)
    tail = np.linspace(places[-1], last, math.ceil((last - places[-1]) / _TAIL_STEP) + 1)[1:]
    scales = np.geomspace(offset, longest_scale, MEMORY_SCALES)
    return Grid(offset, tuple(places.tolist()), tuple(tail.tolist()), tuple(scales.tolist()))
