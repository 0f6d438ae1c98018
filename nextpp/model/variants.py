"""Stand-ins for parts of the network, for the ablations (Table 4) and for evolution in blocks (Figure 3)."""

import torch
from torch import Tensor, nn

from nextpp.model.attention import Past
from nextpp.model.embedding import MemoryEncoding
from nextpp.model.evolution import Evolution
from nextpp.model.grid import Grid
from nextpp.model.inputs import Inputs
from nextpp.model.settings import Settings


class DiscreteEvolution(Evolution):
    """In place of the ODE, a GRU or an LSTM takes one step from each node to the next. With neither, z stays put."""

    def __init__(self, settings: Settings, nodes: tuple[float, ...]) -> None:
        super().__init__(settings, nodes)
        del self.field
        kind = {"gru": nn.GRUCell, "lstm": nn.LSTMCell}.get(settings.evolution)
        self.cell = kind(2, settings.latent) if kind else None

    def forward(self, start: Tensor) -> Tensor:
        if self.cell is None:
            return start[:, None].expand(-1, len(self.times), -1)
        states, kept = [start], start
        for step in torch.stack([self.times[:-1], self.times.diff()], 1):  # when it begins, and its length
            told = step.expand(len(start), -1)
            if isinstance(self.cell, nn.LSTMCell):
                state, kept = self.cell(told, (states[-1], kept))
            else:
                state = self.cell(told, states[-1])
            states.append(state)
        return torch.stack(states, 1)


class Addition(nn.Module):
    """In place of cross-attention, the evolved state is added to its own event's self-attention output."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.window = settings.window
        self.value = nn.Linear(settings.width, settings.cross_width, bias=False)
        self.dropout = nn.Dropout(settings.dropout)
        self.norm = nn.LayerNorm(settings.cross_width)

    def forward(self, asking: Tensor, events: Tensor, past: Past, weights: list[Tensor] | None) -> Tensor:
        if weights is not None:  # as attention, this is all on the event itself
            weights.append(nn.functional.pad(torch.ones_like(asking[:, None, :, :1]), (0, self.window - 1)))
        return self.norm(asking + self.dropout(self.value(past.asked(events)))[:, None])


class ForgetfulEncoding(MemoryEncoding):
    """Sees an event's gap and magnitude, but not the long memory."""

    def __init__(self, width: int, grid: Grid, channels: int, noise: float) -> None:
        super().__init__(width, grid, channels, 0.0)

    def features(self, inputs: Inputs) -> Tensor:
        return super().features(inputs._replace(sums=torch.ones_like(inputs.sums)))


def latest_block(size: int, layer: int, sources: Tensor, inputs: Inputs, past: Past) -> tuple[Tensor, Tensor]:
    """For each asked event: the mean source of the latest whole block, (N, D), and the time since its end, (N,).

    A block ends at a sequence's first event and at every `size`-th after it, so it never holds a later event.
    """
    carried = torch.cat([sources, inputs.gaps[:, None].float()], 1)
    memories, lags, seen, members, places = past.recall(layer, carried, True)
    since = past.asked(inputs.positions) % size
    since = (since if members is None else since[members]).view(*seen.shape[:2], 1)
    inside = (seen & (lags >= since) & (lags < since + size)).float()
    means = (inside / inside.sum(2, keepdim=True).clamp(min=1) @ memories[..., :-1]).flatten(0, 1)
    waited = ((seen & (lags < since)).float() @ memories[..., -1:]).flatten().detach()
    return (means, waited) if places is None else (means.index_select(0, places), waited[places])
