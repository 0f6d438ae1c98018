"""What is known about aftershocks before any catalog is seen."""

from typing import NamedTuple


class EtasParameters(NamedTuple):
    """λ(t) = background + Σ_i productivity · exp(alpha · (m_i − mc)) · (t − t_i + c)^−p, with t in days."""

    background_per_day: float
    productivity: float
    alpha: float
    c_days: float
    p: float


GENERIC = EtasParameters(0.1, 0.006, 2.0, 0.005, 1.1)
GENERIC_SPREAD = EtasParameters(2.0, 1.0, 0.15, 1.0, 0.08)  # of each one's logarithm
