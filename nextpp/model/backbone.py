"""A Hawkes intensity on the long memory. NEXTPP corrects one, and ETAS is one."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from nextpp.events.magnitudes import MagnitudeLaw
from nextpp.events.times import Floats
from nextpp.model.intensity import Clock
from nextpp.model.memory import fading

_USUAL_EXCESS = 2.0  # the magnitude above completeness whose productivity a change of α leaves alone
_SUPPORT_WIDTH = 0.5  # in log rate


def omori_offspring(scales: Floats, c: float, p: float) -> Floats:
    """Weights a_j for which Σ_j a_j · exp(−t / s_j) / s_j ≈ (t + c)^−p, on scales with a constant ratio.

    This is the trapezoid rule, in log s, for (t + c)^−p = ∫ s^−p · exp(−(t + c) / s) d log s / Γ(p).
    """
    return math.log(scales[1] / scales[0]) * np.exp((1 - p) * np.log(scales) - c / scales - math.lgamma(p))


class Tuning(NamedTuple):
    """How a forecast changes a process, a row a future. Only a backbone of earthquakes reads more than `level`."""

    level: Tensor  # (F,) added to the log of the whole intensity
    background: Tensor  # (F,) in place of μ
    gains: Tensor  # (F, J) added to the log of the excitation at each scale
    alpha: Tensor  # (F,) added to the growth of log productivity with magnitude
    trust: Tensor  # (F,) the share of the network's correction that is kept
    hidden: Tensor  # (F, C, J) added to the memory that the future starts from
    known: Tensor  # (F, J) the children still to come from that memory
    known_age: Tensor  # (F,) of the last known event
    loads: Tensor  # (F, M) an event's children by its class, over the most that the mean may be; 0 sets no ceiling

    def take(self, rows: Tensor) -> "Tuning":
        return Tuning(*(column.index_select(0, rows.to(column.device)) for column in self))


class Backbone(nn.Module):
    """μ + Σ_j a_j · S_j · exp(−Δ / s_j), where channel c of S sums exp(exponents[c] · magnitude)."""

    exponents: Tensor
    scales: Tensor
    kernels: Tensor
    quietest: Tensor

    def __init__(
        self, clock: Clock, scales: tuple[float, ...], exponents: tuple[float, ...], least_background: float
    ) -> None:
        super().__init__()
        self.least_background = least_background
        self.register_buffer("exponents", torch.tensor(exponents, dtype=torch.float64), persistent=False)
        self.register_buffer("scales", torch.tensor(scales, dtype=torch.float64), persistent=False)
        kernels = torch.exp(-clock.gaps(clock.knots) / self.scales[:, None]) / self.scales[:, None]  # (J, K)
        self.register_buffer("kernels", kernels.masked_fill(kernels < 1e-20, 0).float(), persistent=False)
        self.register_buffer("quietest", torch.tensor(0.0))  # the log of the lowest rate at which it saw events
        self.log_background = nn.Parameter(torch.tensor(math.log(0.5)))
        # The mean number of children for each unit of the memory, by channel and scale.
        self.log_offspring = nn.Parameter(torch.full((len(exponents), len(scales)), math.log(0.5 / len(scales))))

    @property
    def background(self) -> Tensor:
        return self.least_background + self.log_background.exp()

    def event_weights(self, magnitudes: Tensor) -> Tensor:
        return torch.exp(magnitudes[..., None] * self.exponents)

    def log_rates(self, sums: Tensor, tuning: Tuning | None = None) -> Tensor:
        """(N, C, J) → the log intensity at the knots, (N, K)."""
        background = tuning.background[..., None] if tuning else self.background
        return torch.log(background + self.offspring(sums, tuning) @ self.kernels)

    def offspring(self, sums: Tensor, tuning: Tuning | None = None) -> Tensor:
        """(N, C, J) → the children still to come at each scale, (N, J). A tuning broadcasts with N."""
        children = (sums * self.log_offspring.exp()).sum(-2)
        if tuning is None:
            return children
        # The ratio of two channels gives the typical magnitude of the events that a scale remembers.
        magnitudes = torch.log(sums[..., -1, :] / sums[..., -2, :]) / float(self.exponents[-1] - self.exponents[-2])
        return children * torch.exp(tuning.gains + tuning.alpha[..., None] * (magnitudes.clamp(0, 10) - _USUAL_EXCESS))

    def branching(self, law: MagnitudeLaw, within: float, tuning: Tuning | None = None) -> Tensor:
        """The mean number of direct aftershocks that an earthquake has `within` a time; (F,) with a tuning."""
        return self.branching_by_class(law, within, tuning) @ self.scales.new_tensor(law.shares)

    def branching_by_class(self, law: MagnitudeLaw, within: float, tuning: Tuning | None = None) -> Tensor:
        """The same for an earthquake of each class: (M,), or (F, M)."""
        magnitudes, shares = (self.scales.new_tensor(each) for each in law.bins())
        tuning = tuning and Tuning(*(column[:, None] for column in tuning))
        children = self.offspring(self.event_weights(magnitudes)[..., None], tuning)
        return children @ -torch.expm1(-within / self.scales) @ shares

    def sampled_share(self, log_rates: Tensor, ages: Tensor, tuning: Tuning) -> Tensor:
        """The part of a future's rates, (N, K), that its own events cause, rather than known ones or the background."""
        known = tuning.known * fading(ages - tuning.known_age, self.scales)
        return (1 - (tuning.background[:, None] + known @ self.kernels) / log_rates.exp()).clamp(min=0)

    def support(self, log_rates: Tensor) -> Tensor:
        """1 at the rates that training saw, and falling to 0 below them."""
        return torch.exp(-(((self.quietest - log_rates).clamp(0, 5) / _SUPPORT_WIDTH) ** 2) / 2)
