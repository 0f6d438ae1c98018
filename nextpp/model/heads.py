"""From the fused state C_i at each knot to the total intensity and the marks' shares of it."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from nextpp.events.times import Floats
from nextpp.model.backbone import Backbone
from nextpp.model.intensity import Clock

_NEIGHBOURHOOD = 0.17  # as a share of the knots
_POWER_SCALE = 0.2  # so that v learns more slowly than w, as log rates reach 5 or more


class HawkesHead(nn.Module):
    """λ(Δ, m) = backbone^(1 + v · C) · exp(w · C) · softmax_m(log share_m + W_m · C).

    Untrained, it is the backbone. C is known at a few nodes, but each knot has its own v and w, so the rate has
    finer detail than the ODE's steps.
    """

    reach: Tensor
    smoothing: Tensor

    def __init__(self, width: int, marks: int, backbone: Backbone, knots: Floats, nodes: Floats) -> None:
        super().__init__()
        self.backbone = backbone
        self.rate = nn.Parameter(torch.zeros(2, width, len(knots)))  # w and v
        self.marks = nn.Linear(width, marks, bias=False)  # with no bias, scaling C scales the whole correction
        nn.init.zeros_(self.marks.weight)
        reach = np.array([np.interp(knots, nodes, row) for row in np.eye(len(nodes))])  # (Q, K)
        self.register_buffer("reach", torch.tensor(reach[:, None]).float(), persistent=False)
        # Each knot sees few events, so its w and v add up a part of its neighbours', of all knots' and of its own.
        places = torch.linspace(0, 1, len(knots))
        near = torch.softmax(-(((places - places[:, None]) / _NEIGHBOURHOOD) ** 2) / 2, 0)
        own = torch.diag((places > 0.12) * 0.5)  # none at the shortest gaps, where new data most often departs from old
        self.register_buffer("smoothing", near + 1 / len(knots) + own, persistent=False)

    def correction(self, context: Tensor, backbone: Tensor) -> Tensor:
        """To the backbone's log rate at every knot. The tail knots, which lie past the last node, get none."""
        knots = len(self.smoothing)
        level, power = context.flatten(1) @ (self.reach * (self.rate @ self.smoothing)[:, None]).flatten(1, 2)
        correction = torch.addcmul(level, power, backbone[:, :knots], value=_POWER_SCALE)
        return nn.functional.pad(correction, (0, backbone.shape[1] - knots))

    def ceiling(self, context: Tensor, log_shares: Tensor, sampled: Tensor, loads: Tensor) -> Tensor:
        """The highest correction with which a future's own events do not feed on each other without end.

        More events and larger ones both mean more children, so the marks' shares count as the rate does. The
        ceiling lifts as far as the rate is not `sampled`, since known events have a finite number of children.
        """
        # Marks come first, as a softmax along a short last dimension is several times slower.
        shares = torch.addmm(log_shares[:, None], self.marks.weight, context.flatten(0, 1).T).softmax(0)
        load = (shares.unflatten(1, context.shape[:2]) * loads.T[..., None]).sum(0) @ self.reach[:, 0]
        return -torch.log(sampled * nn.functional.pad(load, (0, sampled.shape[1] - load.shape[1])))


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
        return self.by_mark(context).logsumexp(-1)

    def by_mark(self, context: Tensor) -> Tensor:
        """log λ(Δ, m) at every knot."""
        x = (self.alpha * self.knot_gaps[:, None] + self.history(context) + self.beta) / self.log_scale.exp()
        return self.log_scale + nn.functional.softplus(x.clamp(min=-30)).log()
