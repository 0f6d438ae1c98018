"""What the network is told about each event."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nextpp.events.sequences import Sequences
from nextpp.model import memory


class Inputs(NamedTuple):
    """Row i depends on event i and earlier events only."""

    marks: Tensor  # (N,)
    magnitudes: Tensor  # (N,) above completeness
    gaps: Tensor  # (N,) since the previous event, float64
    ages: Tensor  # (N,) since the sequence's first event, float64
    positions: Tensor  # (N,) events before this one in its sequence
    sums: Tensor  # (N, C, J) the long memory

    def take(self, rows: Tensor) -> "Inputs":
        return Inputs(*(column[rows] for column in self))

    def to(self, device: torch.device) -> "Inputs":
        return Inputs(*(column.to(device) for column in self))


def make_inputs(sequences: Sequences, mean_gap: float, scales: tuple[float, ...], channels: int) -> Inputs:
    starts = sequences.times[np.arange(len(sequences)) - sequences.positions]
    gaps, ages = torch.tensor(sequences.gaps / mean_gap), torch.tensor((sequences.times - starts) / mean_gap)
    magnitudes, positions = torch.tensor(sequences.magnitudes), torch.tensor(sequences.positions)
    weights = memory.event_weights(magnitudes, channels)
    sums = memory.accumulate(gaps, positions == 0, weights, torch.tensor(scales, dtype=torch.float64))
    return Inputs(torch.tensor(sequences.marks, dtype=torch.int64), magnitudes, gaps, ages, positions, sums)
