"""Long memory: sums over the whole history that fade at several time scales.

    S_j ← S_j · exp(−gap / s_j) + w(event)

For earthquakes w = (1, e^m, e^2m), with m the magnitude above completeness. For other events w = 1.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

_CHUNK = 16_384  # events whose sums fit in the processor's cache
_RUN = 16  # events that are summed one after another


def fading(ages: Tensor, scales: Tensor) -> Tensor:
    """What is left at each scale: (...) → (..., J)."""
    return precise_fading(ages, scales).float()


def precise_fading(ages: Tensor, scales: Tensor) -> Tensor:
    """The same in float64. It stops short of numbers so small that they slow the arithmetic."""
    return (ages[..., None] * (-1 / scales)).clamp_(-40, 0).exp_()


def advance(sums: Tensor, gaps: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
    """The sums after each of B more events, in F sequences at once: (F, C, J), (F, B), (F, B, C) → (F, B, C, J)."""
    left = precise_fading(gaps.T[..., None], scales)
    return _in_turn(sums, left, weights.transpose(0, 1)[..., None]).transpose(0, 1).float()


def accumulate(
    gaps: Tensor, first: Tensor, weights: Tensor, scales: Tensor, dtype: torch.dtype = torch.float32
) -> Tensor:
    """The sums just after each of N consecutive events: (N, C, J). They restart where `first` is true."""
    sums = torch.empty(*weights.shape, len(scales), dtype=dtype)
    for start, chunk in in_chunks(gaps, first, weights, scales):
        sums[start : start + len(chunk)] = chunk
    return sums


def in_chunks(gaps: Tensor, first: Tensor, weights: Tensor, scales: Tensor) -> Iterator[tuple[int, Tensor]]:
    """The same in float64, a few events at a time, after the row of the first of them."""
    sums, gaps = torch.zeros(1, weights.shape[1], len(scales)).double(), gaps.masked_fill(first, torch.inf)
    for start in range(0, len(gaps), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        sums = _scan(sums[-1], gaps[chunk], weights[chunk, :, None].double(), scales.cpu())
        yield start, sums


def _scan(start: Tensor, gaps: Tensor, added: Tensor, scales: Tensor) -> Tensor:
    """Runs of events are summed side by side. What each starts from is the same problem, with a run as one event."""
    if len(gaps) <= _RUN:
        return _in_turn(start, precise_fading(gaps[:, None], scales), added)
    count, short = len(gaps), -len(gaps) % _RUN
    gaps = nn.functional.pad(gaps, (0, short)).view(-1, _RUN).T.contiguous()
    added = nn.functional.pad(added, (0, 0, 0, 0, 0, short)).unflatten(0, (-1, _RUN)).transpose(0, 1)
    left = precise_fading(gaps[..., None], scales)
    ends = _scan(start, gaps.sum(0), _in_turn(torch.zeros_like(start), left, added)[-1], scales)
    return _in_turn(torch.cat([start[None], ends[:-1]]), left, added).transpose(0, 1).flatten(0, 1)[:count]


def _in_turn(sums: Tensor, left: Tensor, added: Tensor) -> Tensor:
    """The recurrence itself, along the first dimension of `left` and `added`."""
    steps = left.new_empty(*added.shape[:-1], left.shape[-1])
    for step, kept, new in zip(steps, left, added, strict=True):
        sums = torch.addcmul(new, sums, kept, out=step)
    return steps
