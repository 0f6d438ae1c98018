"""Each event as a vector: E_i = Y_i + F_i, its mark's vector plus one for its time (§3.1)."""

import torch
from torch import Tensor, nn

from nextpp.events.sequences import UNSEEN
from nextpp.model.grid import Grid
from nextpp.model.inputs import Inputs

_OWN_FEATURES = 3
_NEIGHBOURS = 64  # that share their noise, so that attention cannot average it away


class PositionEncoding(nn.Module):
    """Eq. 3, on the time since the sequence's first event."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, inputs: Inputs) -> Tensor:
        index = torch.arange(1, self.width + 1, dtype=torch.float64, device=inputs.ages.device)
        odd = index % 2
        angles = inputs.ages[:, None] / 10_000 ** ((index - odd) / self.width)
        return torch.where(odd == 1, angles.cos(), angles.sin()).float()


class MemoryEncoding(nn.Module):
    """In place of Eq. 3: the log gap, the magnitude and the log of the long memory, standardised."""

    centre: Tensor
    spread: Tensor
    noise: Tensor

    def __init__(self, width: int, grid: Grid, channels: int, noise: float) -> None:
        super().__init__()
        self.offset = grid.offset
        size = _OWN_FEATURES + channels * len(grid.memory_scales)
        self.register_buffer("centre", torch.zeros(size))
        self.register_buffer("spread", torch.ones(size))
        by_scale = torch.linspace(0, noise, len(grid.memory_scales)).repeat(channels)
        self.register_buffer("noise", nn.functional.pad(by_scale, (_OWN_FEATURES, 0)), persistent=False)
        self.layers = nn.Sequential(nn.Linear(size, 2 * width), nn.GELU(), nn.Linear(2 * width, width))

    def features(self, inputs: Inputs) -> Tensor:
        """Channels are taken relative to the one before, which separates how many events came from how large."""
        own = torch.stack([torch.log1p(inputs.gaps / self.offset), inputs.magnitudes, inputs.positions == 0], 1)
        logs = inputs.sums.log()
        return torch.cat([own.float(), logs[:, 0], logs.diff(dim=1).flatten(1)], 1)

    def standardise(self, training: Inputs) -> None:
        spread, centre = torch.std_mean(self.features(training), 0)
        self.centre.copy_(centre)
        self.spread.copy_(spread.clamp(min=0.5))

    def forward(self, inputs: Inputs) -> Tensor:
        features = (self.features(inputs) - self.centre) / self.spread
        if self.training:  # the slow sums would date each training event, and invite learning it by heart
            noise = torch.randn_like(features[::_NEIGHBOURS]) * self.noise
            features += noise.repeat_interleave(_NEIGHBOURS, 0)[: len(features)]
        return self.layers(features)


class Embedding(nn.Module):
    def __init__(self, marks: int, width: int, timing: PositionEncoding | MemoryEncoding) -> None:
        super().__init__()
        self.marks = nn.Embedding(marks + 1, width, padding_idx=0)  # a mark unseen in training adds nothing
        self.marks.weight.data *= 0.3  # so that at first the mark does not drown the time
        self.timing = timing

    def forward(self, inputs: Inputs) -> Tensor:
        return self.marks(inputs.marks - UNSEEN) + self.timing(inputs)  # (N, D)
