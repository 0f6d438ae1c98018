"""Futures, sampled as one batch: each step draws the next event of every future that is still running."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from nextpp.model import memory
from nextpp.model.attention import Band
from nextpp.model.inputs import Inputs
from nextpp.model.intensity import Curves
from nextpp.model.network import History

_CACHE_BYTES = 64 * 2**20  # bounds how many futures run at once


def next_gap_by_inversion(curves: Curves, quiet: Tensor, limit: Tensor, generator: torch.Generator) -> Tensor:
    """The gap at which the integral has grown by an Exp(1) draw since `quiet`. All shapes are (N, 1)."""
    return curves.invert(curves.integral(quiet) + torch.empty_like(quiet).exponential_(generator=generator))


def next_gap_by_thinning(curves: Curves, quiet: Tensor, limit: Tensor, generator: torch.Generator) -> Tensor:
    """§3.3, on the total intensity. Any gap past `limit` stands for no event.

    Between knots the intensity is monotonic, so its larger end is an exact bound for the proposals there.
    """
    ends = torch.cat([curves.clock.gaps(curves.clock.knots[1:]), quiet.new_tensor([math.inf])])
    end_rates = torch.cat([curves.log_rates[:, 1:], curves.log_rates[:, -1:]], 1).exp()
    gaps, (segment, _) = quiet, curves.clock.locate(quiet)
    searching = torch.ones_like(quiet, dtype=torch.bool)
    while searching.any():
        bound = torch.maximum(curves.log_rate(gaps).exp(), end_rates.gather(1, segment))
        proposal = gaps + torch.empty_like(gaps).exponential_(generator=generator) / bound
        inside = proposal < ends[segment]
        gaps = torch.where(searching, torch.minimum(proposal, ends[segment]), gaps)
        accepted = inside & (_uniform(gaps, generator) * bound <= curves.log_rate(gaps).exp())
        segment = segment + (searching & ~inside)
        searching &= ~accepted & (gaps <= limit)
    return gaps


METHODS: dict[str, Callable[[Curves, Tensor, Tensor, torch.Generator], Tensor]] = {
    "inversion": next_gap_by_inversion,
    "thinning": next_gap_by_thinning,
}


class Cache:
    """The keys and values of each future's latest events, in a ring that all futures turn together."""

    def __init__(self, band: Band) -> None:
        self._band: Band | None = band
        self._windows: list[list[Tensor]] = []  # for each layer: keys, values, seen
        self._slot = 0

    def asked(self, rows: Tensor) -> Tensor:
        return self._band.asked(rows) if self._band else rows

    def recall(self, layer: int, keys: Tensor, values: Tensor, cross: bool) -> tuple[Tensor, Tensor, Tensor]:
        if self._band:  # the first pass reads the shared history, and keeps its last event's windows
            recalled = self._band.recall(layer, keys, values, cross)
            self._windows.append([window[-1:] for window in recalled])
            return recalled
        all_keys, all_values, seen = self._windows[layer]
        all_keys[:, self._slot], all_values[:, self._slot], seen[:, self._slot] = keys, values, True
        return all_keys, all_values, seen

    def turn(self, kept: Tensor | None) -> None:
        """Free the oldest slot for a new event. `kept` lists the futures that go on, if that has changed."""
        self._band = None
        self._slot = (self._slot - 1) % self._windows[0][0].shape[1]
        if kept is not None:
            self._windows = [[window.index_select(0, kept) for window in layer] for layer in self._windows]


class Step(NamedTuple):
    """One more event in each of the listed futures."""

    futures: Tensor
    times: Tensor  # since the issue time
    marks: Tensor
    magnitudes: Tensor  # above completeness
    log_rates: Tensor  # the total intensity that each event was drawn from, at the knots


@dataclass(frozen=True)
class Sampler:
    """Continues the last sequence of `history`, given that nothing happened for `quiet` after its last event."""

    history: History
    quiet: float
    horizon: float
    method: str
    generator: torch.Generator

    @property
    def batch_size(self) -> int:
        network = self.history.network
        settings = network.settings
        floats = 2 * (settings.layers + 1) * settings.window * settings.width + settings.knots * len(
            network.description.marks
        )
        return max(1, _CACHE_BYTES * (16 if network.device.type == "cuda" else 1) // (4 * floats))

    @torch.no_grad()
    def steps(self, count: int) -> Iterator[Step]:
        """Runs `count` futures until all have passed the horizon. The caller may stop sooner."""
        network, device = self.history.network, self.history.network.device
        band = self.history.band(torch.tensor([len(self.history.sequences) - 1]))
        cache = Cache(band)
        outlook = network(self.history.inputs.take(band.context), cache)
        futures = torch.arange(count, device=device)
        shared = torch.zeros_like(futures)
        outlook, last = outlook.take(shared), self.history.inputs.take(band.context[-1:][shared])
        quiet = torch.full((count, 1), self.quiet, dtype=torch.float64, device=device)
        times = -quiet[:, 0]
        scales = quiet.new_tensor(network.grid.memory_scales)
        first = True
        while True:
            gaps = METHODS[self.method](outlook.curves, quiet, self.horizon - times[:, None], self.generator)
            marks = torch.multinomial(outlook.mark_log_shares(gaps)[:, 0].exp(), 1, generator=self.generator)[:, 0]
            times = times + gaps[:, 0]
            kept = torch.nonzero(times <= self.horizon)[:, 0]
            if not len(kept):
                return
            cache.turn(shared[kept] if first else kept if len(kept) < len(futures) else None)
            futures, times, gaps, marks, last = futures[kept], times[kept], gaps[kept, 0], marks[kept], last.take(kept)
            magnitudes = self._magnitudes(marks, gaps)
            yield Step(futures, times, marks, magnitudes, outlook.curves.log_rates[kept])

            sums = memory.advance(last.sums, gaps, memory.event_weights(magnitudes, network.channels), scales)
            last = Inputs(marks, magnitudes, gaps, last.ages + gaps, last.positions + 1, sums)
            outlook, quiet, first = network(last, cache), torch.zeros_like(gaps[:, None]), False

    def _magnitudes(self, classes: Tensor, like: Tensor) -> Tensor:
        law = self.history.network.description.law
        if law is None:
            return torch.zeros_like(like)
        levels = _uniform(like, self.generator).cpu().numpy()
        return like.new_tensor(law.quantile(classes.cpu().numpy(), levels) - law.mc)


def _uniform(like: Tensor, generator: torch.Generator) -> Tensor:
    return torch.empty_like(like).uniform_(generator=generator)
