"""The total intensity along one sequence, and its integral."""

from dataclasses import dataclass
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
    """It keeps what it has computed after each event, so that a long stretch takes time only once."""

    history: History
    backbone: bool = False  # whether to leave out the network's correction

    def __post_init__(self) -> None:
        count, process = len(self.history.sequences), self.history.process
        self._areas = np.full(count, np.nan)  # from each event to the next
        # Only a network's curves are slow enough to be worth their memory.
        kept = count if process.layers and not self.backbone else 0
        self._log_rates, self._known = np.empty((kept, len(process.clock.knots)), np.float32), np.zeros(kept, bool)

    def read(self, times: Floats) -> Reading:
        """At increasing times after the first event, given the events strictly before each."""
        sequences = self.history.sequences
        previous = np.searchsorted(sequences.times, times) - 1
        passed = np.arange(previous[0], previous[-1])
        missing = passed[np.isnan(self._areas[passed])]
        self._areas[missing] = self._after(missing, sequences.gaps[missing + 1])[1]
        log_rates, since_previous = self._after(previous, times - sequences.times[previous])
        expected = np.append(0, self._areas[passed].cumsum())[previous - previous[0]] + since_previous
        return Reading(np.exp(log_rates) / self.history.process.description.mean_gap, expected - expected[0])

    def _after(self, rows: Ints, elapsed: Floats) -> Floats:
        """The log rate and the integral, `elapsed` after each of the events: (2, N)."""
        values = np.empty((2, len(rows)))
        for start in range(0, len(rows), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            curves, gaps = self._curves(rows[chunk]), gaps_for(self.history, elapsed[chunk])
            values[:, chunk] = torch.cat([curves.log_rate(gaps), curves.integral(gaps)], 1).T.cpu().numpy()
        return values

    def _curves(self, rows: Ints) -> Curves:
        history, clock = self.history, self.history.process.clock
        if self.backbone:
            return backbone_curves(history, rows)
        if not len(self._known):
            distinct, places = np.unique(rows, return_inverse=True)
            log_rates = torch.cat([outlook.curves.log_rates for _, outlook in history.outlooks(distinct)])
            return Curves(clock, log_rates[torch.tensor(places)])
        for chunk, outlook in history.outlooks(np.unique(rows[~self._known[rows]])):
            self._log_rates[chunk] = outlook.curves.log_rates.cpu().numpy()
            self._known[chunk] = True
        return Curves(clock, torch.tensor(self._log_rates[rows], device=history.process.device))
