"""Refitting a model to the events before an issue time, and turning the doubt that remains into a tuning a future."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nextpp.analysis.posterior import Posterior
from nextpp.events.aftershocks import GENERIC
from nextpp.events.times import Floats
from nextpp.model.backbone import Backbone, Tuning
from nextpp.model.intensity import Curves
from nextpp.model.process import History

_LATEST, _EARLIER = 1_000, 1_000  # events that are refitted to: the latest, and a spread of those before
_EVENTS_FOR_TRUST = 2_000  # in training, with which the network's correction counts for half
_TRIGGERS = 16  # the earthquakes that get a productivity of their own
_PRODUCTIVITY_SPREAD = 0.5  # of a trigger's log productivity
_DECAY_SPREAD = 0.1  # of its Omori exponent
_FAMILIAR = 1_000


class Changes(NamedTuple):
    """What is refitted. All but the last three are differences from the trained model."""

    log_productivity: float
    omori_p: float
    alpha: float
    trust_logit: float
    log_background: float  # per day
    unseen_magnitude: float  # above completeness, of an earthquake that stands for all before the first row
    log_unseen_days: float  # from it to the first row


_PRIOR = Changes(0, 0, 0, 2.5, math.log(GENERIC.background_per_day), 1.5, 1.0)
_PRIOR_SPREAD = Changes(0.8, 0.1, 0.25, 1.5, 2.0, 1.5, 2.0)


class Adapted(NamedTuple):
    tuning: Tuning
    summary: dict[str, float]  # at the posterior's mode


@torch.no_grad()
def adapt(history: History, row: int, quiet: float, futures: int, familiar: bool, rng: np.random.Generator) -> Adapted:
    """From the events up to `row`, and the `quiet` after it. A `familiar` catalog is the one trained on."""
    process = history.process
    if process.description.law is None:
        return _by_level(history, 0.0, 1 / math.sqrt(max(process.evidence, 1)), futures, rng)
    evidence = _Evidence.gather(history, row, quiet)
    if process.excitation is None:
        expected = float(Curves(process.clock, evidence.log_rates).integral(evidence.waits).sum())
        count = len(evidence.waits)
        return _by_level(history, math.log(count / (expected + 1)), 1 / math.sqrt(count), futures, rng)

    tuner = _Tuner(history, process.excitation, evidence)
    prior, spread = np.array(_PRIOR), np.array(_PRIOR_SPREAD)
    if familiar:
        spread[:3] /= math.sqrt(1 + process.evidence / _FAMILIAR)
    mode, draws = Posterior(tuner.terms, prior, spread).sample(futures, rng)
    best = Changes(*mode.tolist())
    summary = {
        "background_per_day": math.exp(best.log_background),
        "productivity_factor": math.exp(best.log_productivity),
        "omori_p_change": best.omori_p,
        "alpha_change": best.alpha,
    } | ({"network_share": float(tuner.tuning(mode[None]).trust)} if process.layers else {})
    return Adapted(tuner.for_futures(draws, row, quiet, rng), summary)


def _by_level(history: History, level: float, spread: float, futures: int, rng: np.random.Generator) -> Adapted:
    """Only the overall rate is in doubt."""
    levels = torch.tensor(rng.normal(level, spread, futures), device=history.process.device).float()
    unread = torch.zeros_like(levels)
    return Adapted(
        Tuning(levels, unread, unread, unread, unread, unread[:, None, None]), {"rate_factor": math.exp(level)}
    )


class _Evidence(NamedTuple):
    """Waits that followed some of the events. Each ended in an event but the last, which the issue time cut short."""

    rows: Tensor
    waits: Tensor  # (N, 1)
    log_rates: Tensor  # (N, K) under the model as trained

    @classmethod
    def gather(cls, history: History, row: int, quiet: float) -> "_Evidence":
        first = row - int(history.sequences.positions[row])
        latest = max(first, row + 1 - _LATEST)
        # In runs of neighbours, which share the earlier events that attention needs.
        starts = np.linspace(first, latest, _EARLIER // 20, endpoint=False).astype(int)
        rows = np.union1d((starts[:, None] + np.arange(20)).clip(max=row), np.arange(latest, row + 1))
        log_rates = torch.cat([outlook.curves.log_rates for _, outlook in history.outlooks(rows)]).float()
        waits = torch.cat([history.inputs.gaps[rows[:-1] + 1], history.inputs.gaps.new_tensor([quiet])])
        return cls(torch.tensor(rows), waits[:, None], log_rates)


@dataclass
class _Tuner:
    history: History
    backbone: Backbone
    evidence: _Evidence

    def __post_init__(self) -> None:
        description = self.history.process.description
        self.day = description.day / description.mean_gap
        self.before = self.history.inputs.take(self.evidence.rows)
        self.fading = torch.exp(-self.before.ages[:, None, None] / self.backbone.scales).float()  # since the first row
        self.corrections = self.evidence.log_rates - self.backbone.log_rates(self.before.sums)

    def tuning(self, candidates: Floats) -> Tuning:
        """Its hidden memory is as it stood at the first row."""
        process, scales = self.history.process, self.backbone.scales
        productivity, p, alpha, trust, background, magnitude, lead = scales.new_tensor(candidates).T
        gains = productivity[:, None] - p[:, None] * torch.log(scales / self.day)
        trust = torch.sigmoid(trust) / (1 + (_EVENTS_FOR_TRUST / max(process.evidence, 1)) ** 2)
        fading = torch.exp(-lead.exp()[:, None] * self.day / scales)
        unseen = self.backbone.event_weights(magnitude)[:, :, None] * fading[:, None]
        columns = (torch.zeros_like(p), background.exp() / self.day, gains, alpha, trust, unseen)
        return Tuning._make(column.float() for column in columns)

    def terms(self, candidates: Floats) -> tuple[Floats, Floats]:
        tuning = Tuning(*(column[:, None] for column in self.tuning(candidates)))
        log_rates = self.backbone.log_rates(torch.addcmul(self.before.sums, tuning.hidden, self.fading), tuning)
        if self.history.process.layers:
            log_rates = log_rates + tuning.trust[..., None] * self.backbone.support(log_rates) * self.corrections
        curves = Curves(self.history.process.clock, log_rates.flatten(0, 1))
        waits = self.evidence.waits.repeat(len(candidates), 1)
        at_events, integrals = (
            each.view(len(candidates), -1).cpu().numpy() for each in (curves.log_rate(waits), curves.integral(waits))
        )
        return at_events[:, :-1], integrals.sum(1)

    def for_futures(self, draws: Floats, row: int, quiet: float, rng: np.random.Generator) -> Tuning:
        """Each also gives the strongest past earthquakes their own productivity and decay, as real sequences differ."""
        tuning, scales, inputs = self.tuning(draws), self.backbone.scales, self.history.inputs
        past = slice(row - int(self.history.sequences.positions[row]), row + 1)
        ages, magnitudes = inputs.ages[row] - inputs.ages[past], inputs.magnitudes[past]
        strength = GENERIC.alpha * magnitudes - torch.log(ages + quiet + self.day)
        triggers = strength.topk(min(_TRIGGERS, len(ages))).indices
        ages, weights = ages[triggers, None], self.backbone.event_weights(magnitudes[triggers])
        remembered = (weights[:, :, None] * torch.exp(-ages / scales)[:, None]).float()  # (T, C, J)
        # The decay turns about the trigger's present age, since its rate so far has been seen.
        later = torch.log1p(scales / (ages + quiet + GENERIC.c_days * self.day)).float()  # (T, J)
        levels, slopes = later.new_tensor(rng.standard_normal((2, len(draws), len(triggers), 1)))
        factors = torch.expm1(_PRODUCTIVITY_SPREAD * levels + _DECAY_SPREAD * slopes * later)
        hidden = tuning.hidden * self.fading[-1] + torch.einsum("ftj,tcj->fcj", factors, remembered)
        return tuning._replace(hidden=hidden.clamp(min=-0.999 * inputs.sums[row]))
