"""From the fused state C_i at each knot to the total intensity and the marks' shares of it."""

import math

import torch
from torch import Tensor, nn

from nextpp.model.backbone import Backbone
from nextpp.model.intensity import Clock


class HawkesHead(nn.Module):
    """λ(Δ, m) = backbone(Δ) · exp(w · C) · softmax_m(log share_m + W_m · C). Untrained, it is the backbone."""

    def __init__(self, width: int, marks: int, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone
        # With no biases, scaling C scales the whole correction.
        self.rate, self.marks = nn.Linear(width, 1, bias=False), nn.Linear(width, marks, bias=False)
        for parameter in (self.rate.weight, self.marks.weight):
            nn.init.zeros_(parameter)

    def correction(self, context: Tensor) -> Tensor:
        """To the log rate at every knot. The tail knots, which lie past the context's, get none."""
        return nn.functional.pad(self.rate(context)[..., 0], (0, self.backbone.kernels.shape[1] - context.shape[1]))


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

    def log_rates(self, context: Tensor) -> Tensor:
        return self.mark_logits(context, torch.arange(context.shape[1], device=context.device)).logsumexp(-1)

    def mark_logits(self, context: Tensor, knots: Tensor) -> Tensor:
        """log λ(Δ, m) at the given knots."""
        x = (self.alpha * self.knot_gaps[knots][..., None] + self.history(context) + self.beta) / self.log_scale.exp()
        return self.log_scale + nn.functional.softplus(x.clamp(min=-30)).log()
