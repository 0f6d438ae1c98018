"""Long memory: sums over the whole history that fade at several time scales.

    S_j ← S_j · exp(−gap / s_j) + w(event)

For earthquakes w = (1, e^m, e^2m), with m the magnitude above completeness. For other events w = 1.
"""

import numpy as np
import torch
from scipy.linalg import lapack
from torch import Tensor


def advance(sums: Tensor, gaps: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
    """The sums after each of B more events, in F sequences at once: (F, C, J), (F, B), (F, B, C) → (F, B, C, J)."""
    steps = []
    for fading, weight in zip(
        torch.exp(-gaps[..., None, None] / scales).unbind(1), weights[..., None].unbind(1), strict=True
    ):
        sums = torch.addcmul(weight, sums, fading)
        steps.append(sums)
    return torch.stack(steps, 1).float()


def accumulate(
    gaps: Tensor, first: Tensor, weights: Tensor, scales: Tensor, dtype: torch.dtype = torch.float32
) -> Tensor:
    """The sums just after each of N consecutive events: (N, C, J). They restart where `first` is true.

    The recurrence is a bidiagonal system of equations, which LAPACK solves in one pass.
    """
    sums = torch.empty(*weights.shape, len(scales), dtype=dtype)
    bands = np.zeros((2, len(gaps)), order="F")
    for j, scale in enumerate(scales.tolist()):
        bands[1, :-1] = -torch.exp(-gaps / scale).masked_fill(first, 0)[1:].numpy()
        sums[:, :, j] = torch.from_numpy(lapack.dtbtrs(bands, weights.numpy(), uplo="L", diag="U")[0])
    return sums
