"""The three terms of Eq. 15, each a mean over scored events."""

from typing import NamedTuple

import torch
from torch import Tensor

from nextpp.model.network import Network
from nextpp.model.process import History


class Loss(NamedTuple):
    total: Tensor
    likelihood: Tensor  # Eq. 12, negative
    kl: Tensor  # Eq. 13
    continuity: Tensor  # Eq. 14


def training_loss(history: History[Network], rows: Tensor) -> Loss:
    """The loss of the events at `rows`, each predicted from the event before it."""
    network = history.process
    band = history.band(rows - 1, ahead=True)
    outlook = network(history.inputs.take(band.context), band)
    following = history.inputs.take(rows.to(network.device))
    time, mark = outlook.log_likelihoods(following.gaps, following.marks)
    likelihood = -(time + mark).mean().float()

    kl = ((outlook.gamma**2 + outlook.tau**2 - 1) / 2 - torch.log(outlook.tau)).sum(1).mean()
    # The only place where the next event reaches the latent path: it shapes the weights, never a prediction.
    next_start = network.evolution.draw(*network.evolution.encode(band.following(outlook.sources)))
    continuity = (outlook.state(following.gaps[:, None])[:, 0] - next_start).square().sum(1).mean()

    settings = network.settings
    return Loss(
        likelihood + settings.kl_weight * kl + settings.continuity_weight * continuity, likelihood, kl, continuity
    )
