"""From the fused state C_i at each knot to the total intensity and the marks' shares of it."""

import math

import torch
from torch import Tensor, nn

from nextpp.model import memory
from nextpp.model.grid import Grid
from nextpp.model.inputs import Inputs
from nextpp.model.intensity import Clock


class Backbone(nn.Module):
    """A Hawkes intensity on the long memory: μ + Σ_j a_j · S_j · exp(−Δ / s_j)."""

    kernels: Tensor
    usual_weights: Tensor

    def __init__(self, grid: Grid, clock: Clock, channels: int) -> None:
        super().__init__()
        scales = torch.tensor(grid.memory_scales, dtype=torch.float64)[:, None]
        kernels = torch.exp(-clock.gaps(clock.knots) / scales) / scales  # (J, K)
        self.register_buffer("kernels", kernels.masked_fill(kernels < 1e-20, 0).float(), persistent=False)
        self.register_buffer("usual_weights", torch.ones(channels, 1))
        # No training gap was longer than this, so the data cannot support a rate far below its inverse.
        self.least_background = 0.1 / grid.longest_gap
        self.log_background = nn.Parameter(torch.tensor(math.log(0.5)))
        # The mean number of children that an event has through each channel and scale.
        self.log_offspring = nn.Parameter(torch.full((channels, len(scales)), math.log(0.5 / channels / len(scales))))

    def standardise(self, training: Inputs) -> None:
        self.usual_weights[:, 0] = memory.event_weights(training.magnitudes, len(self.usual_weights)).mean(0)

    def forward(self, sums: Tensor) -> Tensor:
        """(N, C, J) → the log intensity at the knots, (N, K)."""
        excitation = (sums.float() * (self.log_offspring.exp() / self.usual_weights)).sum(1)
        return torch.log(self.least_background + self.log_background.exp() + excitation @ self.kernels)


class HawkesHead(nn.Module):
    """λ(Δ, m) = backbone(Δ) · exp(w · C) · softmax_m(log share_m + W_m · C). Untrained, it is the backbone."""

    log_shares: Tensor

    def __init__(self, width: int, marks: int, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone
        self.register_buffer("log_shares", torch.zeros(marks))
        self.rate, self.marks = nn.Linear(width, 1), nn.Linear(width, marks)
        for parameter in (*self.rate.parameters(), *self.marks.parameters()):
            nn.init.zeros_(parameter)

    def log_rates(self, context: Tensor, sums: Tensor) -> Tensor:
        """The tail knots, which lie past the context's, get no correction."""
        backbone = self.backbone(sums)
        return backbone + nn.functional.pad(self.rate(context)[..., 0], (0, backbone.shape[1] - context.shape[1]))

    def mark_logits(self, context: Tensor, knots: Tensor) -> Tensor:
        return self.log_shares + self.marks(context)


class SoftplusHead(nn.Module):
    """Eq. 11: λ(Δ, m) = Act(α_m · Δ + W_m · C + b_m + β_m), where Act is a softplus with scale γ_m."""

    knot_gaps: Tensor

    def __init__(self, width: int, marks: int, clock: Clock) -> None:
        super().__init__()
        self.register_buffer("knot_gaps", clock.gaps(clock.knots).float(), persistent=False)
        self.history = nn.Linear(width, marks)  # W and b
        self.alpha = nn.Parameter(torch.zeros(marks))
        self.beta = nn.Parameter(torch.full((marks,), math.log(math.expm1(1 / marks))))  # one event per mean gap
        self.log_scale = nn.Parameter(torch.zeros(marks))

    def log_rates(self, context: Tensor, sums: Tensor) -> Tensor:
        return self.mark_logits(context, torch.arange(context.shape[1], device=context.device)).logsumexp(-1)

    def mark_logits(self, context: Tensor, knots: Tensor) -> Tensor:
        """log λ(Δ, m) at the given knots."""
        x = (self.alpha * self.knot_gaps[knots][..., None] + self.history(context) + self.beta) / self.log_scale.exp()
        return self.log_scale + nn.functional.softplus(x.clamp(min=-30)).log()
