"""Futures from one or many issue times, as batches of plain arrays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nextpp.analysis.forecasts.adaptation import Adapted, adapt
from nextpp.analysis.forecasts.request import Sampling
from nextpp.events.times import Floats, Ints
from nextpp.model.backbone import Tuning
from nextpp.model.process import History
from nextpp.model.sampling import Origins, Sampler

Progress = Callable[[float], None]

_BATCH_VALUES = 500_000


def part_of(progress: Progress | None, start: float, end: float) -> Progress:
    return lambda fraction: progress(start + (end - start) * fraction) if progress else None


class Issue(NamedTuple):
    row: int  # of the last known event
    time: float
    horizon: float  # from the issue time, in the data's unit


class Drawn(NamedTuple):
    """Sampled events, in time order within each future."""

    futures: Ints
    numbers: Ints  # from 1 in each future
    times: Floats  # since the issue time, in the data's unit
    marks: Ints
    magnitudes: Floats
    chances: np.ndarray  # (N, kinds) that it would be of each kind, given when it came

    def where(self, keep: np.ndarray) -> "Drawn":
        return Drawn(*(column[keep] for column in self))

    @classmethod
    def join(cls, batches: Sequence["Drawn"]) -> "Drawn":
        return cls(*map(np.concatenate, zip(*batches, strict=True)))


@dataclass
class Simulation:
    """Future f starts from issue f // `sampling.futures`."""

    history: History
    issues: Sequence[Issue]
    sampling: Sampling
    adapted: list[Adapted] = field(default_factory=list)

    def adapt(self, familiar: bool, progress: Progress) -> None:
        rng = np.random.default_rng(self.sampling.seed)
        for issue in self.issues if self.sampling.adapt else ():
            self.adapted.append(
                adapt(self.history, issue.row, self._quiet(issue), self.sampling.futures, familiar, rng)
            )
            progress(len(self.adapted) / len(self.issues))

    def _quiet(self, issue: Issue) -> float:
        return (issue.time - float(self.history.sequences.times[issue.row])) / self.history.process.description.mean_gap

    def run(
        self, max_events: int, progress: Progress, kinds: Floats | None = None, endless: bool = False
    ) -> Iterator[Drawn]:
        """Each future goes on until it has `max_events` events; or, unless it is `endless`, to its horizon or end.

        `kinds` gives each mark's chance of being of each kind, (M, kinds). Without it, the kinds are the marks.
        """
        process, sampling = self.history.process, self.sampling
        unit = process.description.mean_gap
        spans = [(self._quiet(issue), np.inf if endless else issue.horizon / unit) for issue in self.issues]
        origins = Origins(
            torch.tensor([issue.row for issue in self.issues]), *torch.tensor(spans, dtype=torch.float64).T
        )
        tunings = [each.tuning for each in self.adapted]
        tuning = Tuning(*map(torch.cat, zip(*tunings, strict=True))) if tunings else None
        generator = torch.Generator(process.device).manual_seed(sampling.seed)
        ends = None if endless else process.description.endings
        endings = process.scales.new_tensor([*ends, np.mean(ends)]) if ends else None  # the last is for UNSEEN
        sampler = Sampler(
            self.history, origins, sampling.futures, max_events, sampling.method, generator, tuning, endings
        )
        steps: list[tuple[Tensor, ...]] = []
        values, by_mark = 0, None if kinds is None else process.log_shares.new_tensor(kinds)
        for step, done in sampler.steps():
            if values > _BATCH_VALUES:
                yield self._plain(steps)
                steps, values = [], 0
            chances = step.log_shares.exp() if by_mark is None else step.log_shares.exp() @ by_mark
            steps.append((*step[:5], chances))
            values += chances.numel() + 5 * len(chances) + 100
            progress(done)
        yield self._plain(steps)

    def _plain(self, steps: list[tuple[Tensor, ...]]) -> Drawn:
        description = self.history.process.description
        futures, numbers, times, marks, magnitudes, chances = (
            torch.cat(column).cpu().numpy() for column in zip(*steps, strict=True)
        )
        horizons = np.array([issue.horizon for issue in self.issues])[futures // self.sampling.futures]
        times = times * description.mean_gap
        times = np.where(np.isclose(times, horizons, rtol=1e-12, atol=0), horizons, times)  # not past it by rounding
        magnitudes = (magnitudes + (description.law.mc if description.law else 0)).round(6)
        return Drawn(futures, numbers, times, marks, magnitudes, chances)
