"""The total intensity along one sequence, and its integral."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nextpp.events.times import Floats, Ints
from nextpp.model.intensity import Curves
from nextpp.model.process import History

_CHUNK = 8_192


class Reading(NamedTuple):
    rates: Floats  # events per time unit
    expected: Floats  # events since the first of the times


def backbone_curves(history: History, rows: Ints) -> Curves:
    """After each of the given events, without the network's correction."""
    process = history.process
    assert process.excitation is not None
    with torch.no_grad():
        return Curves(process.clock, process.excitation.log_rates(history.inputs.sums[torch.tensor(rows)]))


def gaps_for(history: History, elapsed: Floats) -> Tensor:
    """Lengths of time in the data's unit, as a process takes them: (N,) → (N, 1)."""
    return torch.tensor(elapsed[:, None] / history.process.description.mean_gap, device=history.process.device)


@dataclass(eq=False)
class Track:
    """It keeps the integral over each gap, so that a long stretch takes time only once."""

    history: History
    backbone: bool = False  # whether to leave out the network's correction

    @cached_property
    def _areas(self) -> Floats:
        """From each event to the next; NaN until it is asked for."""
        return np.full(len(self.history.sequences), np.nan)

    def read(self, times: Floats) -> Reading:
        """At increasing times after the first event, given the events strictly before each."""
        sequences = self.history.sequences
        previous = np.searchsorted(sequences.times, times) - 1
        log_rates, since_previous = self._after(previous, times - sequences.times[previous])
        passed = np.arange(previous[0], previous[-1])
        missing = passed[np.isnan(self._areas[passed])]
        self._areas[missing] = self._after(missing, sequences.gaps[missing + 1])[1]
        expected = np.append(0, self._areas[passed].cumsum())[previous - previous[0]] + since_previous
        return Reading(np.exp(log_rates) / self.history.process.description.mean_gap, expected - expected[0])

    def _after(self, rows: Ints, elapsed: Floats) -> Floats:
        """The log rate and the integral, `elapsed` after events whose rows never decrease: (2, N)."""
        values = np.empty((2, len(rows)))
        for chunk, curves in self._curves(np.unique(rows)):
            asked = slice(np.searchsorted(rows, chunk[0]), np.searchsorted(rows, chunk[-1], "right"))
            chosen = Curves(curves.clock, curves.log_rates[torch.tensor(np.searchsorted(chunk, rows[asked]))])
            gaps = gaps_for(self.history, elapsed[asked])
            values[:, asked] = torch.cat([chosen.log_rate(gaps), chosen.integral(gaps)], 1).T.cpu().numpy()
        return values

    def _curves(self, rows: Ints) -> Iterator[tuple[Ints, Curves]]:
        if not self.backbone:
            return ((chunk, outlook.curves) for chunk, outlook in self.history.outlooks(rows))
        chunks = (rows[start : start + _CHUNK] for start in range(0, len(rows), _CHUNK))
        return ((chunk, backbone_curves(self.history, chunk)) for chunk in chunks)
