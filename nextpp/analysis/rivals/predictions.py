"""A rival's guesses of the next gap and mark, defined as ours are.

An intensity that dies out, or a heavy tail, can make the expected gap infinite. So whatever chance a rival gives to
gaps beyond the longest in training is counted at that length.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from nextpp.analysis.rivals import networks
from nextpp.analysis.rivals.batches import Batch
from nextpp.analysis.scores import mark_probabilities
from nextpp.model.intensity import Clock, Curves, between_knots
from nextpp.model.process import Outlook

_KNOTS, _AT_ONCE = 47, 24
_OFFSET = 0.01  # of the clock, in mean gaps
_LAST_STEP, _LAST_LOG_RATE = 1e-4, 30.0  # an intensity that brings at once any event that is still to come


def predict(network: Any, name: str, batch: Batch, longest_gap: float) -> tuple[Tensor, Tensor, Tensor]:
    """For the scored events: the expected gap, the likeliest mark, and the likeliest mark given the true time."""
    scored = batch.scored[:, 1:]
    if name == "IFTPP":
        centres, scales, log_weights, log_shares = (
            each[scored].double() for each in networks.mixture_after(network, batch)
        )
        limit = (math.log(longest_gap) - centres) / scales
        within = torch.exp(centres + scales**2 / 2 + torch.special.log_ndtr(limit - scales))
        means = within + longest_gap * torch.special.ndtr(-limit)
        return (log_weights.exp() * means).sum(1), log_shares.argmax(1), log_shares.argmax(1)

    knots = np.linspace(0, math.log1p(longest_gap / _OFFSET), _KNOTS)
    clock = Clock(_OFFSET, (*knots.tolist(), knots[-1] + _LAST_STEP))
    grid = clock.gaps(clock.knots[:-1]).float().expand(*scored.shape, -1)
    parts = torch.cat([grid, batch.gaps[:, 1:, None]], 2).split(_AT_ONCE, 2)
    rates = torch.cat([networks.rates_after(network, name, batch, part.contiguous())[scored] for part in parts], 1)
    logs = rates[:, :-1].clamp(max=math.exp(_LAST_LOG_RATE)).log()
    curves = Curves(clock, torch.nn.functional.pad(logs.logsumexp(2), (0, 1), value=_LAST_LOG_RATE))
    outlook = Outlook(curves, logs, lambda logits, gaps: between_knots(logits, clock, gaps))
    return curves.mean_gap(), mark_probabilities(outlook).argmax(1), rates[:, -1].argmax(1)
