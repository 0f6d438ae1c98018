"""Refitting a model to the events before an issue time, and turning the doubt that remains into a tuning a future."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nextpp.analysis.forecasts.evidence import Evidence, Likelihood
from nextpp.analysis.forecasts.triggers import Triggers
from nextpp.analysis.posterior import Posterior
from nextpp.events.aftershocks import BRANCHING_DAYS, BRANCHING_SPREAD, GENERIC, MOST_BRANCHING
from nextpp.events.times import Floats
from nextpp.model.backbone import Backbone, Tuning
from nextpp.model.memory import fading
from nextpp.model.process import History

_EVENTS_FOR_TRUST = 2_000  # in training, with which the network's correction counts for half
_FAMILIAR_EVENTS = 1_000  # in training, which halve the prior variance of the first three changes on the same catalog
_YOUNG_DAYS = 365  # a catalog shorter than this may lie wholly in the wake of an earlier mainshock,
_UNSEEN_MAINSHOCK = 4.0  # which is searched for from this far above completeness
_DRIFT = 0.25  # of the log productivity in such a catalog, which has yet to show what is usual for its area
_HAWKES_BRANCHING = (0.9, 0.98)  # that doubt may raise it to, and that a fitted one is lowered to
_TRIGGER_SPREAD = 1.0  # of the prior on a fitted trigger's log productivity


class Changes(NamedTuple):
    """What is refitted. The first three are differences from the trained model."""

    log_productivity: float
    omori_p: float
    alpha: float
    trust_logit: float
    log_background: float  # per day
    unseen_magnitude: float  # above completeness, of an earthquake that stands for all before the first row
    log_unseen_days: float  # from it to the first row
    log_delay: float  # what a fitted trigger adds to Omori's c, as a share of the time for which it masks events


_PRIOR = Changes(0, 0, 0, 2.5, math.log(GENERIC.background_per_day), 1.5, 1.0, math.log(0.1))
_PRIOR_SPREAD = Changes(0.8, 0.1, 0.25, 1.5, 2.0, 2.0, 2.0, 1.5)


class Adapted(NamedTuple):
    tuning: Tuning
    summary: dict[str, float]  # at the posterior's mode


@torch.no_grad()
def adapt(history: History, row: int, quiet: float, futures: int, familiar: bool, rng: np.random.Generator) -> Adapted:
    """From the events up to `row`, and the `quiet` after it. A `familiar` catalog is the one trained on."""
    process = history.process
    if process.description.law is None:
        return _by_level(history, 0.0, 1 / math.sqrt(max(process.evidence, 1)), futures, rng)
    evidence = Evidence.gather(history, row, quiet)
    if process.excitation is None:
        count, expected = len(evidence.waits), float(evidence.integrals.sum())
        return _by_level(history, math.log(count / (expected + 1)), 1 / math.sqrt(count), futures, rng)

    tuner = _Tuner(history, process.excitation, evidence)
    levels = np.zeros(tuner.triggers.fitted)
    prior, spread = np.append(_PRIOR, levels), np.append(_PRIOR_SPREAD, levels + _TRIGGER_SPREAD)
    if familiar:
        spread[:3] /= math.sqrt(1 + process.evidence / _FAMILIAR_EVENTS)
    young = bool(history.inputs.ages[row] < _YOUNG_DAYS * tuner.day)
    starts = [np.append(_PRIOR._replace(unseen_magnitude=_UNSEEN_MAINSHOCK), levels)] if young else []
    mode, draws = Posterior(tuner.terms, prior, spread, tuner.strain).sample(futures, rng, starts)
    best, tuning = Changes(*mode[: len(_PRIOR)].tolist()), tuner.tuning(mode[None])
    summary = {
        "background_per_day": math.exp(best.log_background),
        "productivity_factor": math.exp(best.log_productivity),
        "omori_p_change": best.omori_p,
        "alpha_change": best.alpha,
        "branching_ratio": float(tuner.branching(tuning)),
    } | ({"network_share": float(tuning.trust)} if process.layers else {})
    return Adapted(tuner.for_futures(draws, young * rng.normal(0, _DRIFT, futures), rng), summary)


def _by_level(history: History, level: float, spread: float, futures: int, rng: np.random.Generator) -> Adapted:
    """Only the overall rate is in doubt. That scales a Hawkes process's branching too, but never past the bound."""
    ratio = history.process.fitted.get("branching_ratio")
    most = math.log(np.clip(ratio, *_HAWKES_BRANCHING) / ratio) if ratio else math.inf
    levels = torch.tensor(rng.normal(level, spread, futures).clip(max=most), device=history.process.device).float()
    unread = torch.zeros_like(levels)
    tuning = Tuning(levels, unread, unread, unread, unread, unread[:, None, None], unread, unread, unread)
    return Adapted(tuning, {"rate_factor": math.exp(min(level, most))})


class _Tuner:
    """Turns candidates into tunings. A candidate holds the `Changes`, then each fitted trigger's log productivity."""

    def __init__(self, history: History, backbone: Backbone, evidence: Evidence) -> None:
        process, description = history.process, history.process.description
        assert description.law and process.trained_law
        self.backbone, self.law, self.day = backbone, description.law, description.day / description.mean_gap
        self.most_trust = bool(process.layers) / (1 + (_EVENTS_FOR_TRUST / max(process.evidence, 1)) ** 2)
        self.trained_branching = float(backbone.branching(process.trained_law, BRANCHING_DAYS * self.day))
        self.likelihood = Likelihood(history, backbone, evidence)
        self.triggers = Triggers(history, backbone, evidence, self.day)
        self.last_age = history.inputs.ages[evidence.rows[-1]]
        self.since_first = fading(history.inputs.ages[evidence.rows], backbone.scales)

    def tuning(self, candidates: Floats) -> Tuning:
        """For scoring the past: its hidden memory is as it stood at the first row, and it sets no ceiling."""
        scales = self.backbone.scales
        productivity, p, alpha, trust, background, magnitude, lead, *_ = scales.new_tensor(candidates).T
        gains = productivity[:, None] - p[:, None] * torch.log(scales / self.day)
        unseen = self.backbone.event_weights(magnitude)[:, :, None] * fading(lead.exp() * self.day, scales)[:, None]
        columns = (torch.zeros_like(p), background.exp() / self.day, gains, alpha, self.most_trust * trust.sigmoid())
        no_ceiling = (torch.zeros_like(gains), torch.zeros_like(p), torch.zeros_like(p)[:, None])
        return Tuning._make(column.float() for column in (*columns, unseen, *no_ceiling))

    def branching(self, tuning: Tuning) -> Tensor:
        return self.backbone.branching(self.law, BRANCHING_DAYS * self.day, tuning)

    def strain(self, candidates: Floats) -> Floats:
        return -self._room(self.tuning(candidates)).clamp(max=0).cpu().numpy() / BRANCHING_SPREAD

    def _room(self, tuning: Tuning) -> Tensor:
        """From the log branching ratio up to its bound.

        A network raises the rate in active sequences, so its backbone may only branch as it was trained to.
        """
        most = MOST_BRANCHING * min(self.trained_branching / MOST_BRANCHING, 1) ** tuning.trust
        return torch.log(most / self.branching(tuning))

    def terms(self, candidates: Floats) -> tuple[Floats, Floats]:
        tuning = self.tuning(candidates)
        sums = torch.addcmul(self.likelihood.sums, tuning.hidden[:, None], self.since_first[:, None])
        columns = tuning.trust.new_tensor(candidates)
        # As far as a network is trusted, it accounts for masked events itself.
        delays = columns[:, Changes._fields.index("log_delay")].exp() * (1 - tuning.trust)
        return self.likelihood.terms(self.triggers.rescale(sums, columns[:, len(_PRIOR) :], delays), tuning)

    def for_futures(self, draws: Floats, drifts: Floats, rng: np.random.Generator) -> Tuning:
        """`drifts` change the log productivity from here on, but do not take the branching past its bound."""
        tuning = self.tuning(draws)
        drifted = torch.minimum(tuning.trust.new_tensor(drifts), self._room(tuning).clamp(min=0).float())
        tuning = tuning._replace(gains=tuning.gains + drifted[:, None])
        hidden = tuning.hidden * self.since_first[-1] + self.triggers.stray(draws[:, len(_PRIOR) :], rng)
        sums = self.likelihood.sums[-1]
        hidden = hidden.clamp(min=-0.999 * sums)
        children = self.backbone.branching_by_class(self.law, BRANCHING_DAYS * self.day, tuning)
        branching = children @ children.new_tensor(self.law.shares)
        return tuning._replace(
            hidden=hidden,
            known=self.backbone.offspring(sums + hidden, tuning),
            known_age=self.last_age.expand(len(draws)),
            loads=(children / branching.clamp(min=MOST_BRANCHING)[:, None]).float(),
        )
