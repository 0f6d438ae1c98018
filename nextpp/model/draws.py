"""Drawing the next event from an outlook."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Generator, Tensor

from nextpp.model.intensity import Curves
from nextpp.model.process import Outlook

_CANDIDATES = (48, 512, 8_192)


def uniform(like: Tensor, generator: Generator) -> Tensor:
    return torch.empty_like(like).uniform_(generator=generator)


def _exponential(like: Tensor, generator: Generator) -> Tensor:
    return -torch.log1p(-uniform(like, generator))


def next_gap_by_inversion(curves: Curves, quiet: Tensor, limit: Tensor, generator: Generator) -> Tensor:
    """The gap at which the integral has grown by an Exp(1) draw since `quiet`. All shapes are (N, 1)."""
    return curves.invert(curves.integral(quiet) + _exponential(quiet, generator))


def next_gap_by_thinning(curves: Curves, quiet: Tensor, limit: Tensor, generator: Generator) -> Tensor:
    """§3.3, on the total intensity. Any gap past `limit` stands for no event.

    Between knots the intensity is monotonic, so its larger end is an exact bound for the proposals there.
    """
    ends = torch.cat([curves.clock.gaps(curves.clock.knots[1:]), quiet.new_tensor([math.inf])])
    end_rates = torch.cat([curves.log_rates[:, 1:], curves.log_rates[:, -1:]], 1).exp()
    gaps, (segment, _) = quiet, curves.clock.locate(quiet)
    searching = torch.ones_like(quiet, dtype=torch.bool)
    while searching.any():
        bound = torch.maximum(curves.log_rate(gaps).exp(), end_rates.gather(1, segment))
        proposal = gaps + _exponential(gaps, generator) / bound
        inside = proposal < ends[segment]
        gaps = torch.where(searching, torch.minimum(proposal, ends[segment]), gaps)
        accepted = inside & (uniform(gaps, generator) * bound <= curves.log_rate(gaps).exp())
        segment = segment + (searching & ~inside)
        searching &= ~accepted & (gaps <= limit)
    return gaps


METHODS: dict[str, Callable[[Curves, Tensor, Tensor, Generator], Tensor]] = {
    "inversion": next_gap_by_inversion,
    "thinning": next_gap_by_thinning,
}


class Draws(NamedTuple):
    """Q candidates for the event that follows each of N."""

    gaps: Tensor  # (N, Q)
    marks: Tensor  # (N, Q)
    log_shares: Tensor  # (N, Q, M) of every mark, at these gaps

    def log_density(self, curves: Curves) -> Tensor:
        return curves.log_density(self.gaps) + self.log_shares.gather(2, self.marks[..., None])[..., 0]

    def seen_by(self, outlook: Outlook) -> "Draws":
        return Draws(self.gaps, self.marks, outlook.mark_log_shares(self.gaps))


def with_marks(outlook: Outlook, gaps: Tensor, generator: Generator) -> Draws:
    log_shares = outlook.mark_log_shares(gaps)
    edges = log_shares.exp().cumsum(2)
    marks = torch.searchsorted(edges, uniform(edges[..., -1:], generator) * edges[..., -1:], right=True)
    return Draws(gaps, marks[..., 0].clamp(max=edges.shape[2] - 1), log_shares)


def independent(outlook: Outlook, count: int, generator: Generator) -> Draws:
    areas = _exponential(outlook.curves.log_rates.new_empty(len(outlook.context), count), generator)
    return with_marks(outlook, outlook.curves.invert(areas), generator)


def after_rejection(true: Outlook, guess: Outlook, rejected: Tensor, generator: Generator) -> Draws:
    """One event from `true`; but where a draft from `guess` was `rejected`, from the density max(0, true − guess).

    Together with keeping a draft with probability min(1, true / guess), this is an exact draw from `true`.
    """
    waiting, result = torch.arange(len(rejected), device=rejected.device), None
    for count in _CANDIDATES:  # densities so alike that the last round fails differ by under one part in a thousand
        candidates = independent(true, count, generator)
        ratios = candidates.seen_by(guess).log_density(guess.curves) - candidates.log_density(true.curves)
        found, first = ((uniform(ratios, generator).log() > ratios) | ~rejected[waiting, None]).max(1)
        chosen = Draws(*(column[torch.arange(len(first), device=first.device), first, None] for column in candidates))
        result = (
            Draws(*(old.index_put((waiting,), new) for old, new in zip(result, chosen, strict=True)))
            if result
            else chosen
        )
        if not len(left := torch.nonzero(~found)[:, 0]):
            break
        waiting, true, guess = waiting[left], true.take(left), guess.take(left)
    assert result
    return result
