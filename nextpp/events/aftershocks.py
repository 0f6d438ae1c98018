"""What is known about aftershocks before any catalog is seen."""

from typing import NamedTuple

import numpy as np

from nextpp.events.times import Floats


class EtasParameters(NamedTuple):
    """λ(t) = background + Σ_i productivity · exp(alpha · (m_i − mc)) · (t − t_i + c)^−p, with t in days."""

    background_per_day: float
    productivity: float
    alpha: float
    c_days: float
    p: float


GENERIC = EtasParameters(0.1, 0.006, 2.0, 0.005, 1.1)
GENERIC_SPREAD = EtasParameters(2.0, 1.0, 0.15, 1.0, 0.08)  # of each one's logarithm

# A sequence in which each earthquake has more than one direct aftershock grows without end, and none has been seen to.
# So a fit pays for the mean number within this many days: nothing up to the most, then as a normal prior on its log.
BRANCHING_DAYS, MOST_BRANCHING, BRANCHING_SPREAD = 30.0, 0.8, 0.05


def masked_below(magnitudes: Floats, days: Floats) -> Floats:
    """As each event comes, the magnitude under which the largest earthquake so far hides others.

    That is M − 4.5 − 0.75 · log10(days since), as found in California.
    """
    records = np.where(magnitudes >= np.maximum.accumulate(magnitudes), np.arange(len(days)), 0)
    largest = np.append(0, np.maximum.accumulate(records)[:-1])
    return magnitudes[largest] - 4.5 - 0.75 * np.log10(np.abs(days - days[largest]).clip(min=1e-5))


def missing_range(magnitudes: Floats, days: Floats, mc: float) -> Floats:
    """For each event, how much of the range from `mc` to the catalog's smallest magnitude was not masked as it came."""
    return (magnitudes.min() - np.maximum(masked_below(magnitudes, days), mc)).clip(min=0)


def masking_days(excesses: Floats) -> Floats:
    """By the same law, how long earthquakes this far above completeness hide some of the events that count."""
    return 10 ** ((excesses - 4.5) / 0.75)
