"""Fitting the Hawkes backbone alone, so that the network starts from a sound model and only has to correct it."""

import math

import torch
from torch import Tensor

from nextpp.events.aftershocks import BRANCHING_DAYS, BRANCHING_SPREAD, GENERIC, MOST_BRANCHING
from nextpp.model.backbone import Backbone, omori_offspring
from nextpp.model.intensity import Curves
from nextpp.model.process import History

_MOST_EVENTS = 8_000
_FARTHEST = 12.0  # that a log weight may rise from its start
# Prior standard deviations of the log weights. They only matter when events are few.
_FREE_SPREAD = 3.0
_CHANNEL_SPREAD, _OMORI_SPREAD = 1.0, 0.7
# Catalogs miss aftershocks for about this long. Shorter scales are free to show it, and say little of later ones.
_MASKED_DAYS = 0.05


def fit_backbone(history: History, rows: Tensor) -> None:
    """For earthquakes, the weights start at a generic Omori law, and leave it only as far as the data demands."""
    process, backbone = history.process, history.process.excitation
    if backbone is None:
        return
    description = process.description
    rows = rows[torch.randperm(len(rows))[:_MOST_EVENTS]].to(process.device)
    sums, gaps = history.inputs.sums[rows - 1], history.inputs.gaps[rows, None]
    day = description.day / description.mean_gap
    if description.law:
        _start_at_omori(backbone, day)
    start, background = backbone.log_offspring.detach().clone(), backbone.log_background.item()
    spreads = (_OMORI_SPREAD + _FREE_SPREAD / (1 + backbone.scales / (_MASKED_DAYS * day))).float()
    optimizer = torch.optim.LBFGS(backbone.parameters(), max_iter=20, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimizer.zero_grad()
        with torch.no_grad():  # a line search may probe so far that the rates would overflow
            backbone.log_offspring.clamp_(max=start + _FARTHEST)
            backbone.log_background.clamp_(max=background + _FARTHEST)
        moved = backbone.log_offspring - start
        levels = (moved @ spreads**-2 / (spreads**-2).sum())[:, None]
        parts = [levels / _CHANNEL_SPREAD, (moved - levels) / spreads] if description.law else [moved / _FREE_SPREAD]
        prior = sum(part.square().sum() for part in (*parts, (backbone.log_background - background) / _FREE_SPREAD)) / 2
        if description.law:
            ratio = backbone.branching(description.law, BRANCHING_DAYS * day)
            prior = prior + (torch.log(ratio / MOST_BRANCHING).clamp(min=0) / BRANCHING_SPREAD).square() / 2
        curves = Curves(process.clock, backbone.log_rates(sums), rough=True)
        loss = (prior - curves.log_density(gaps).sum()) / len(rows)
        loss.backward()
        return loss

    optimizer.step(objective)
    with torch.no_grad():
        seen = Curves(process.clock, backbone.log_rates(sums)).log_rate(gaps)
        backbone.quietest.copy_(seen.quantile(0.002))


@torch.no_grad()
def _start_at_omori(backbone: Backbone, day: float) -> None:
    scales_days = backbone.scales.cpu().numpy() / day
    offspring = GENERIC.productivity * omori_offspring(scales_days, GENERIC.c_days, GENERIC.p)
    backbone.log_offspring.copy_(torch.tensor(offspring).clamp(min=0.1 * offspring.max()).log())
    backbone.log_background.fill_(math.log(min(GENERIC.background_per_day / day, 0.5)))
