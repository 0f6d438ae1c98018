"""Temporal ETAS: Omori's law in time, and Gutenberg–Richter magnitudes.

The Omori kernel is written as a sum of exponentials, so the likelihood takes one pass over the catalog.
"""

import math
from functools import lru_cache

import numpy as np
import torch

from nextpp.analysis.posterior import Posterior
from nextpp.events.aftershocks import (
    BRANCHING_DAYS,
    BRANCHING_SPREAD,
    GENERIC,
    GENERIC_SPREAD,
    MOST_BRANCHING,
    EtasParameters,
)
from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.events.times import Floats, Ints
from nextpp.model import memory
from nextpp.model.attention import Past
from nextpp.model.backbone import Backbone, Tuning, omori_offspring
from nextpp.model.inputs import Inputs
from nextpp.model.intensity import Clock
from nextpp.model.process import Outlook, Process

_SCALES_DAYS = np.geomspace(1e-6, 1e6, 24)  # the kernel is within 0.5% from a second to ten years
_KNOT_STEP = 0.4
_LAST_KNOT_DAYS = 4_000
_TRIAL_EVENTS = 25_000  # the fit to a far longer catalog starts from the fit to these
_ALPHA_FIRST = [2, 0, 1, 3, 4]  # so that only one of the fit's probes has to sum the memory again


class Etas(Process):
    name = "etas"

    def __init__(self, description: Description, parameters: EtasParameters, evidence: int) -> None:
        day, (background, productivity, alpha, c, p) = description.day / description.mean_gap, parameters
        scales_days = _SCALES_DAYS[min(np.searchsorted(_SCALES_DAYS, c / 15), 12) :]
        clock, scales = Clock.even(c * day, _LAST_KNOT_DAYS * day, _KNOT_STEP), tuple(scales_days * day)
        super().__init__(description, clock, scales, evidence)
        self.estimates = parameters
        # The first channel excites nothing. It lets a forecast tell what another α would have given.
        self.backbone = Backbone(clock, scales, (alpha - 0.25, alpha), 0.0).requires_grad_(False)
        self.backbone.log_background.fill_(math.log(background / day))
        self.backbone.log_offspring[0] = -math.inf
        self.backbone.log_offspring[1] = torch.tensor(productivity * omori_offspring(scales_days, c, p)).log()

    @property
    def excitation(self) -> Backbone:
        return self.backbone

    @property
    def fitted(self) -> dict[str, float]:
        return self.estimates._asdict()

    def forward(self, inputs: Inputs, past: Past, tuning: Tuning | None = None) -> Outlook:
        log_rates = self.backbone.log_rates(past.asked(inputs.sums), tuning)
        return self.with_fixed_shares(log_rates, tuning)


def fit_etas(description: Description, sequences: Sequences, rows: Ints) -> Etas:
    """Maximum likelihood, under generic priors that matter only for a short catalog."""
    gaps, scales = torch.tensor(sequences.gaps / description.day), torch.tensor(_SCALES_DAYS)
    first, magnitudes = torch.tensor(sequences.positions == 0), torch.tensor(sequences.magnitudes)
    fading = memory.precise_fading(gaps[rows], scales)
    waited = float(gaps[rows].sum())

    @lru_cache(2)
    def excitation(alpha: float) -> tuple[list[Floats], Floats]:
        """For each scale: the sums as each event comes, in chunks, and all that has faded from them."""
        arriving, faded = [], np.zeros(len(scales))
        for start, sums in memory.in_chunks(gaps, first, torch.exp(alpha * magnitudes)[:, None], scales):
            asked = slice(*np.searchsorted(rows, [start + 1, start + 1 + len(sums)]))
            before = sums[:, 0].index_select(0, torch.tensor(rows[asked] - start - 1))
            arriving.append((before * fading[asked]).numpy())
            faded += (before.numpy() - arriving[-1]).sum(0)
        return arriving, faded

    def terms(candidates: Floats) -> tuple[Floats, Floats]:
        log_rates, integrals = [], []
        for alpha, background, productivity, c, p in np.exp(candidates).tolist():
            offspring, (arriving, faded) = productivity * omori_offspring(_SCALES_DAYS, c, p), excitation(alpha)
            excited = np.concatenate([chunk @ (offspring / _SCALES_DAYS) for chunk in arriving])
            log_rates.append(np.log(background + excited))
            integrals.append(background * waited + faded @ offspring)
        return np.array(log_rates), np.array(integrals)

    def strain(candidates: Floats) -> Floats:
        assert description.law
        sizes, by_class = description.law.bins()
        shares = by_class @ description.law.shares
        within = -np.expm1(-BRANCHING_DAYS / _SCALES_DAYS)
        ratios = [
            productivity * (omori_offspring(_SCALES_DAYS, c, p) @ within) * (np.exp(alpha * sizes) @ shares)
            for alpha, _, productivity, c, p in np.exp(candidates).tolist()
        ]
        return np.log(np.array(ratios) / MOST_BRANCHING).clip(min=0) / BRANCHING_SPREAD

    prior, spread = np.log(GENERIC)[_ALPHA_FIRST], np.array(GENERIC_SPREAD)[_ALPHA_FIRST]
    start = None
    if len(rows) > 8 * _TRIAL_EVENTS:
        trial = rows[:_TRIAL_EVENTS]
        start = np.log(fit_etas(description, sequences.before(trial), trial).estimates)[_ALPHA_FIRST]
    mode, _ = Posterior(terms, prior, spread, strain).laplace(start=start)
    return Etas(description, EtasParameters(*np.exp(mode)[np.argsort(_ALPHA_FIRST)].tolist()), len(rows))
