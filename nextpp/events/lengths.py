"""Lengths of time such as people use."""

import numpy as np

from nextpp.events.times import UNITS_A_DAY

_SECONDS = (1, 5, 15, 30, 60, 300, 900, 1_800, 3_600, 3 * 3_600, 6 * 3_600, 12 * 3_600)
_DAYS = np.array([*(seconds / 86_400 for seconds in _SECONDS), 1, 3, 7, 14, 30, 90, 365, 1_095, 3_650, 10_950, 36_500])


def round_length(length: float, unit: str) -> float:
    """The nearest one, in the same unit."""
    if unit not in UNITS_A_DAY or not _DAYS[0] <= length / UNITS_A_DAY[unit] <= _DAYS[-1]:
        return float(f"{length:.1g}")
    lengths = _DAYS * UNITS_A_DAY[unit]
    return float(lengths[np.abs(np.log(lengths / length)).argmin()])
