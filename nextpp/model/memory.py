"""Long memory: sums over the whole history that fade at several time scales.

    S_j ← S_j · exp(−gap / s_j) + w(event)

For earthquakes w = (1, e^m, e^2m), with m the magnitude above completeness. For other events w = 1.
"""

import numpy as np
import torch
from scipy.linalg import lapack
from torch import Tensor

EARTHQUAKE_CHANNELS = 3


def event_weights(magnitudes: Tensor, channels: int) -> Tensor:
    """(N,) → (N, C)"""
    return torch.exp(magnitudes[:, None] * torch.arange(channels, device=magnitudes.device))


def advance(sums: Tensor, gaps: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
    """One step of the recurrence, for N sequences at once: (N, C, J)."""
    return sums * torch.exp(-gaps[:, None, None] / scales) + weights[:, :, None]


def accumulate(gaps: Tensor, first: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
    """The sums just after each of N consecutive events: (N, C, J). They restart where `first` is true.

    The recurrence is a bidiagonal system of equations, which LAPACK solves in one pass.
    """
    sums = torch.empty(*weights.shape, len(scales))
    bands = np.zeros((2, len(gaps)), order="F")
    for j, scale in enumerate(scales.tolist()):
        bands[1, :-1] = -torch.exp(-gaps / scale).masked_fill(first, 0)[1:].numpy()
        sums[:, :, j] = torch.from_numpy(lapack.dtbtrs(bands, weights.numpy(), uplo="L", diag="U")[0])
    return sums
