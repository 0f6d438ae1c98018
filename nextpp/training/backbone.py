"""Fitting the Hawkes backbone alone, so that the network starts from a sound model and only has to correct it."""

import torch
from torch import Tensor

from nextpp.model.heads import HawkesHead
from nextpp.model.intensity import Curves
from nextpp.model.network import History

_MOST_EVENTS = 30_000
_PRIOR_SPREAD = 3.0  # of each log weight around its start: it only matters when events are few


def fit_backbone(history: History, rows: Tensor) -> None:
    network = history.network
    if not isinstance(network.head, HawkesHead):
        return
    backbone = network.head.backbone
    rows = rows[torch.randperm(len(rows))[:_MOST_EVENTS]].to(network.device)
    sums, gaps = history.inputs.sums[rows - 1], history.inputs.gaps[rows, None]
    start = torch.nn.utils.parameters_to_vector(backbone.parameters()).detach()
    optimizer = torch.optim.LBFGS(backbone.parameters(), max_iter=30, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimizer.zero_grad()
        moved = torch.nn.utils.parameters_to_vector(backbone.parameters()) - start
        prior = (moved / _PRIOR_SPREAD).square().sum() / 2
        loss = (prior - Curves(network.clock, backbone(sums)).log_density(gaps).sum()) / len(rows)
        loss.backward()
        return loss

    optimizer.step(objective)
