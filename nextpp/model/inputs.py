"""What a process is told about each event."""

from typing import NamedTuple

import torch
from torch import Tensor


class Inputs(NamedTuple):
    """Row i depends on event i and earlier events only."""

    marks: Tensor  # (N,)
    magnitudes: Tensor  # (N,) above completeness
    gaps: Tensor  # (N,) since the previous event, float64
    ages: Tensor  # (N,) since the sequence's first event, float64
    positions: Tensor  # (N,) events before this one in its sequence
    sums: Tensor  # (N, C, J) the long memory

    def take(self, rows: Tensor) -> "Inputs":
        return Inputs(*(column.index_select(0, rows.to(column.device)) for column in self))

    def to(self, device: torch.device) -> "Inputs":
        return Inputs(*(column.to(device) for column in self))
