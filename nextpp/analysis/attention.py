"""Which earlier events each event attends to (the paper's Figure 4)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from nextpp.analysis.tracks import gaps_for
from nextpp.analysis.window import Window, waits_after
from nextpp.events.times import Floats
from nextpp.limits import MAX_ATTENTION_EVENTS, check_limit
from nextpp.model.intensity import between_knots
from nextpp.model.network import Network


@dataclass(frozen=True, eq=False)
class AttentionMaps:
    """Cell [i, j] is the weight that event i puts on event j; NaN where j is later, or beyond the model's window.

    A row sums to less than 1 when the rest of its weight falls on events before the first one shown.
    """

    cross_attention: Floats  # (heads, n, n)
    self_attention: Floats  # (layers, heads, n, n)
    events: pd.DataFrame
    elapsed: float | Floats  # the time after each event at which its cross-attention is read


def attention_maps(window: Window[Network], elapsed: float | Floats | None) -> AttentionMaps:
    """`elapsed` is one time for all rows, by default the mean training gap; or one for each."""
    check_limit(len(window.rows), MAX_ATTENTION_EVENTS, "events in an attention map", "Ask for a shorter window.")
    history, network = window.history, window.history.process
    elapsed = network.description.mean_gap if elapsed is None else elapsed
    gaps = gaps_for(history, waits_after(window, elapsed))
    band = history.band(torch.tensor(window.rows))
    weights: list[torch.Tensor] = []
    with torch.no_grad():
        network(history.inputs.take(band.context), band, weights=weights)
    *selves, cross = (each[..., : network.window] for each in weights)  # each (rows, H, Q, W)
    cross = between_knots(cross.transpose(1, 2).flatten(2), network.nodes, gaps).unflatten(2, cross.shape[1::2])
    maps = [_square(band.asked(layer)[:, :, 0]) for layer in selves]
    return AttentionMaps(_square(cross[:, 0]), np.stack(maps), window.frame(), elapsed)


def _square(by_lag: torch.Tensor) -> Floats:
    """(n, H, W) by how many events back → (H, n, n) by event."""
    count, _, reach = by_lag.shape
    rows = np.arange(count)[:, None]
    lags = rows - rows.T
    cells = by_lag.double().cpu().numpy().transpose(1, 0, 2)[:, rows, lags.clip(0, reach - 1)]
    return np.where((lags >= 0) & (lags < reach), cells, np.nan)
