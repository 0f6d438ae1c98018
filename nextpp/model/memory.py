"""Long memory: sums over the whole history that fade at several time scales.

    S_j ← S_j · exp(−gap / s_j) + w(event)

For earthquakes w = (1, e^m, e^2m), with m the magnitude above completeness. For other events w = 1.
"""

import numpy as np
import torch
from scipy.linalg import lapack
from torch import Tensor

_CHUNK = 8_192  # events whose sums fit in the processor's cache


def fading(ages: Tensor, scales: Tensor) -> Tensor:
    """What is left at each scale: (...) → (..., J)."""
    return _left(ages, scales).float()


def _left(ages: Tensor, scales: Tensor) -> Tensor:
    """It stops short of numbers so small that they slow the arithmetic."""
    return (ages[..., None] / -scales).clamp(-40, 0).exp()


def advance(sums: Tensor, gaps: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
    """The sums after each of B more events, in F sequences at once: (F, C, J), (F, B), (F, B, C) → (F, B, C, J)."""
    steps = []
    for left, weight in zip(_left(gaps[..., None], scales).unbind(1), weights[..., None].unbind(1), strict=True):
        sums = torch.addcmul(weight, sums, left)
        steps.append(sums)
    return torch.stack(steps, 1).float()


def accumulate(
    gaps: Tensor, first: Tensor, weights: Tensor, scales: Tensor, dtype: torch.dtype = torch.float32
) -> Tensor:
    """The sums just after each of N consecutive events: (N, C, J). They restart where `first` is true.

    The recurrence is a bidiagonal system of equations, which LAPACK solves in one pass.
    """
    sums = torch.empty(*weights.shape, len(scales), dtype=dtype)
    carried = torch.zeros(sums.shape[1:], dtype=torch.float64)
    for start in range(0, len(gaps), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        left = _left(gaps[chunk], scales.cpu()).T * ~first[chunk]  # (J, B)
        added = weights[chunk].T[:, None].double().repeat(1, len(scales), 1)  # (C, J, B)
        added[:, :, 0] += carried * left[:, 0]
        left[:, 0] = 0  # so that the scales, laid end to end, make one system
        bands = np.zeros((2, left.numel()), order="F")
        bands[1, :-1] = -left.flatten()[1:].numpy()
        solved, _ = lapack.dtbtrs(bands, added.flatten(1).T.numpy(), uplo="L", diag="U", overwrite_b=True)
        sums[chunk] = solved = torch.from_numpy(solved.T).view_as(added).permute(2, 0, 1)
        carried = solved[-1]
    return sums
