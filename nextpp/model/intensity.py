"""The intensity after an event, as a curve with a closed-form integral, inverse and bound.

The log of the total intensity is *defined* as linear in u = log(1 + Δ / c) between knots, which is a power law in
time, and as constant past the last knot. Training, scoring, plotting and sampling all go through this file.
"""

import math
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


class Clock(nn.Module):
    """Converts between gaps Δ and the logarithmic clock u."""

    knots: Tensor

    def __init__(self, offset: float, knots: tuple[float, ...]) -> None:
        super().__init__()
        self.offset = offset
        self.register_buffer("knots", torch.tensor(knots, dtype=torch.float64), persistent=False)

    @classmethod
    def even(cls, offset: float, longest_gap: float, step: float) -> "Clock":
        return cls(offset, tuple(np.arange(0, np.log1p(longest_gap / offset) + 2 * step, step).tolist()))

    def gaps(self, u: Tensor) -> Tensor:
        return self.offset * torch.expm1(u)

    def locate(self, gaps: Tensor) -> tuple[Tensor, Tensor]:
        """The last knot at or before each gap, and the distance from it in u."""
        u = torch.log1p(gaps / self.offset).contiguous()
        knot = (torch.searchsorted(self.knots, u, right=True) - 1).clamp(min=0)
        return knot, u - self.knots[knot]

    def bracket(self, gaps: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """Among the first `count` knots: the left one of the pair around each gap, and the right one's weight."""
        knot, distance = self.locate(gaps)
        left = knot.clamp(max=count - 2)
        return left, torch.where(knot > left, 1.0, distance / (self.knots[left + 1] - self.knots[left]))


def between_knots(values: Tensor, clock: Clock, gaps: Tensor) -> Tensor:
    """(N, K, X) interpolated at gaps (N, Q) → (N, Q, X), and held past the last of the K knots."""
    count, knots, _ = values.shape
    left, weight = clock.bracket(gaps, knots)
    rows = (left + torch.arange(0, count * knots, knots, device=left.device)[:, None]).flatten()
    low, high = values.flatten(0, 1).index_select(0, torch.cat([rows, rows + 1])).unflatten(0, (2, *gaps.shape))
    return torch.lerp(low, high, weight[..., None].to(values.dtype))


class Curves:
    """The total intensity after each of N events. Methods take and return tensors of shape (N, Q).

    They are float64, unless the curves are `rough`, which is precise enough for gradients.
    """

    def __init__(self, clock: Clock, log_rates: Tensor, rough: bool = False) -> None:
        self.clock, self.log_rates = clock, log_rates.float() if rough else log_rates.double()  # (N, K)
        knots = clock.knots.to(self.log_rates.dtype)
        self._widths = knots.diff()
        self._slopes = nn.functional.pad(self.log_rates.diff() / self._widths, (0, 1))
        self._densities = torch.exp(self.log_rates + (knots + math.log(clock.offset)))  # events per unit of u

    @cached_property
    def _areas(self) -> Tensor:
        """The integral up to each knot."""
        segments = self._densities[:, :-1] * _exprel((self._slopes[:, :-1] + 1) * self._widths)
        # A product rather than cumsum, whose order of additions does not repeat on a GPU.
        return segments @ self._widths[:, None].expand(-1, len(self._widths) + 1).triu(1)

    def log_rate(self, gaps: Tensor) -> Tensor:
        return self._log_rate(*self.clock.locate(gaps))

    def _log_rate(self, knot: Tensor, distance: Tensor) -> Tensor:
        return self.log_rates.gather(1, knot) + self._slopes.gather(1, knot) * distance

    def integral(self, gaps: Tensor) -> Tensor:
        """The expected number of events within each gap, the second term of Eq. 12."""
        return self._integral(*self.clock.locate(gaps))

    def _integral(self, knot: Tensor, distance: Tensor) -> Tensor:
        growth = (self._slopes.gather(1, knot) + 1) * distance
        return self._areas.gather(1, knot) + self._densities.gather(1, knot) * distance * _exprel(growth)

    def log_density(self, gaps: Tensor) -> Tensor:
        """Eq. 2, summed over marks."""
        place = self.clock.locate(gaps)
        return self._log_rate(*place) - self._integral(*place)

    def invert(self, areas: Tensor) -> Tensor:
        """The gaps whose integrals are `areas`."""
        knot = (torch.searchsorted(self._areas, areas.contiguous(), right=True) - 1).clamp(min=0)
        flat = (areas - self._areas.gather(1, knot)) / self._densities.gather(1, knot)
        growth = ((self._slopes.gather(1, knot) + 1) * flat).clamp(min=-1 + 1e-15)
        distance = flat * torch.where(growth.abs() < 1e-9, 1.0, torch.log1p(growth) / growth)
        return self.clock.gaps(self.clock.knots[knot] + distance)

    def mean_gap(self) -> Tensor:
        """The expected time to the next event, ∫ exp(−integral), by Gauss–Legendre on each segment: (N,)."""
        knots, growths = self.clock.knots, _off_zero(self._slopes[:, :-1] + 1)
        widths, before, sizes = knots.diff(), -self._areas[:, :-1], -self._densities[:, :-1] / growths
        total = torch.exp(-self._areas[:, -1] - self.log_rates[:, -1])
        for node, weight in zip(_NODES.tolist(), _WEIGHTS.tolist(), strict=True):
            distances = widths * (node + 1) / 2
            survival = torch.addcmul(before, sizes, torch.expm1(growths * distances)).clamp(min=-100).exp()
            total = total + survival @ (widths * torch.exp(knots[:-1] + distances) * (self.clock.offset * weight / 2))
        return total


def _exprel(x: Tensor) -> Tensor:
    """(e^x − 1) / x, with its limit and a finite gradient at 0."""
    safe = _off_zero(x)
    return torch.expm1(safe) / safe


def _off_zero(x: Tensor) -> Tensor:
    return x.abs().clamp(min=torch.finfo(x.dtype).eps).copysign(x.detach())
