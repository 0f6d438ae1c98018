"""The past waits that a forecast refits a model to, and their likelihood under any tuning of its backbone."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nextpp.events.times import Floats
from nextpp.model.backbone import Backbone, Tuning
from nextpp.model.intensity import Curves
from nextpp.model.process import History

_LATEST, _EARLIER = 1_000, 1_000  # events that are refitted to: the latest, and a spread of those before
_RUN = 20  # the earlier ones come in runs of neighbours, which share the events that attention needs
_TINY = 1e-20


class Evidence(NamedTuple):
    """Waits that followed some of the events. Each ended in an event but the last, which the issue time cut short."""

    rows: Tensor
    waits: Tensor
    log_rates: Tensor  # at the end of each wait, under the model as trained
    integrals: Tensor  # over each wait

    @classmethod
    def gather(cls, history: History, row: int, quiet: float) -> "Evidence":
        first = row - int(history.sequences.positions[row])
        latest = max(first, row + 1 - _LATEST)
        starts = np.linspace(first, latest, _EARLIER // _RUN, endpoint=False).astype(int)
        rows = np.union1d((starts[:, None] + np.arange(_RUN)).clip(max=row), np.arange(latest, row + 1))
        knots = torch.cat([outlook.curves.log_rates for _, outlook in history.outlooks(rows)])
        waits = torch.cat([history.inputs.gaps[rows[:-1] + 1], history.inputs.gaps.new_tensor([quiet])])
        curves = Curves(history.process.clock, knots)
        return cls(
            torch.tensor(rows), waits, curves.log_rate(waits[:, None])[:, 0], curves.integral(waits[:, None])[:, 0]
        )


class Likelihood:
    """The backbone's rate and integral have closed forms. A network's correction enters as a factor on each."""

    def __init__(self, history: History, backbone: Backbone, evidence: Evidence) -> None:
        self.backbone, self.waits = backbone, evidence.waits.float().clamp(min=_TINY)
        self.sums = history.inputs.sums[evidence.rows]
        scaled = (evidence.waits[:, None] / backbone.scales).clamp(_TINY, 40)
        self.arriving, self.faded = (torch.exp(-scaled) / backbone.scales).float(), -torch.expm1(-scaled).float()
        self.corrections = None
        if history.process.layers:
            log_rates, integrals = self._uncorrected(backbone.background, backbone.offspring(self.sums))
            self.corrections = (
                evidence.log_rates - log_rates,
                torch.log(evidence.integrals.clamp(min=_TINY) / integrals),
            )

    def _uncorrected(self, background: Tensor, offspring: Tensor) -> tuple[Tensor, Tensor]:
        rates = background + (offspring * self.arriving).sum(-1)
        return rates.log(), background * self.waits + (offspring * self.faded).sum(-1)

    def terms(self, sums: Tensor, tuning: Tuning) -> tuple[Floats, Floats]:
        """For D tunings, and the memory (D, N, C, J) under each: the log rates at the events, and the integrals."""
        tuning = Tuning(*(column[:, None] for column in tuning))
        log_rates, integrals = self._uncorrected(tuning.background, self.backbone.offspring(sums, tuning))
        if self.corrections:
            trust = tuning.trust * self.backbone.support(torch.log(integrals / self.waits))
            integrals = integrals * torch.exp(trust * self.corrections[1])
            log_rates = log_rates + tuning.trust * self.backbone.support(log_rates) * self.corrections[0]
        return log_rates[:, :-1].double().cpu().numpy(), integrals.double().sum(1).cpu().numpy()
