"""A multivariate Hawkes process with an exponential kernel, the paper's MHP.

λ_m(t) = background[m] + Σ_i offspring[m_i, m] · exp(−(t − t_i) / scale) / scale
"""

import math

import numpy as np
import torch
from scipy import optimize, sparse
from torch import Tensor

from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.events.times import Floats, Ints
from nextpp.model import memory
from nextpp.model.attention import Past
from nextpp.model.backbone import Tuning
from nextpp.model.inputs import Inputs
from nextpp.model.intensity import Clock
from nextpp.model.process import Outlook, Process

_MOST_SOURCES = 24  # rarer marks share one row of offspring
_MOST_EVENTS = 50_000
_ROUNDS = 15  # of expectation–maximisation, for each scale that is tried
_PRIOR_EVENTS = 0.5  # shared out by the marks' frequencies, which keeps every weight above zero


class Hawkes(Process):
    name = "hawkes"

    def __init__(self, description: Description, sources: Tensor, scale: float, weights: Floats, evidence: int) -> None:
        """`sources` gives each mark's channel. `weights` holds the background, then each channel's offspring."""
        super().__init__(description, Clock.even(scale, 40 * scale, 0.08), (scale,), evidence)
        self.weights = torch.tensor(weights).float()
        self._channels = torch.eye(len(weights) - 1, dtype=torch.float64)[sources]
        self.kernel = memory.fading(self.clock.gaps(self.clock.knots), self.scales)[:, 0] / scale

    @property
    def fitted(self) -> dict[str, float]:
        unit, offspring = self.description.mean_gap, self.weights[1:] @ self._channels[:-1].float()  # by channel
        return {
            "background": float(self.weights[0].sum()) / unit,
            "decay": 1 / float(self.scales[0] * unit),
            "branching_ratio": float(torch.linalg.eigvals(offspring).abs().max()),
        }

    def event_weights(self, marks: Tensor, magnitudes: Tensor) -> Tensor:
        return self._channels[marks]

    def forward(self, inputs: Inputs, past: Past, tuning: Tuning | None = None) -> Outlook:
        sums = past.asked(inputs.sums)[:, :, 0]
        totals = self.weights[0].sum() + (sums @ self.weights[1:].sum(1))[:, None] * self.kernel
        return Outlook(self.curves(totals.log(), tuning), sums, self._mark_logits)

    def _mark_logits(self, sums: Tensor, gaps: Tensor) -> Tensor:
        kernel = memory.fading(gaps, self.scales) / self.scales.float()
        return torch.addcmul(self.weights[0], (sums @ self.weights[1:])[:, None], kernel).log_()


def fit_hawkes(description: Description, sequences: Sequences, rows: Ints) -> Hawkes:
    """Maximum likelihood on the latest events: a search over the scale, with the weights fitted at each."""
    shares = sequences.shares(rows, len(description.marks))
    ranks = np.argsort(np.argsort(-shares, kind="stable")).clip(max=_MOST_SOURCES - 1)
    sources = torch.tensor(np.append(ranks, ranks.max()))  # the last is for a mark unseen in training
    rows = rows[sequences.marks[rows] >= 0][-_MOST_EVENTS:]
    recent = slice(max(rows[0] - 1_000, 0) if len(rows) else 0, None)
    gaps, first = (
        torch.tensor(sequences.gaps[recent] / description.mean_gap),
        torch.tensor(sequences.positions[recent] == 0),
    )
    channels = torch.eye(ranks.max() + 1, dtype=torch.float64)[sources[sequences.marks[recent].astype(np.int64)]]
    width = channels.shape[1] + 1
    columns = sequences.marks[rows, None].astype(np.int64) * width + np.arange(width)
    shape = len(rows), len(shares) * width
    rows = rows - recent.start
    waits = gaps.numpy()[rows, None]

    def fit(log_scale: float, rounds: int = _ROUNDS) -> tuple[float, Floats]:
        scale = math.exp(log_scale)
        sums = memory.accumulate(gaps, first, channels, torch.tensor([scale]), torch.float64).numpy()[rows - 1, :, 0]
        arriving = np.hstack([np.ones_like(waits), sums * np.exp(-waits / scale) / scale])
        exposures = np.append(waits.sum(), -np.expm1(-waits[:, 0] / scale) @ sums)[:, None] + 2 * _PRIOR_EVENTS
        weights = np.tile(shares / 2, (len(exposures), 1))
        # A row an event, with what arrives at it in the columns of its own mark's weights.
        design = sparse.csr_array((arriving.ravel(), columns.ravel(), np.arange(len(rows) + 1) * len(weights)), shape)
        for _ in range(rounds):
            credit = (1 / (design @ weights.ravel("F"))) @ design
            weights = (weights * credit.reshape(weights.shape, order="F") + _PRIOR_EVENTS * shares) / exposures
        loss = (weights * exposures).sum() - np.log(design @ weights.ravel("F")).sum()
        return float(loss) + log_scale**2 / 32, weights

    coarse = min(np.arange(-10.0, 5, 2), key=lambda log_scale: fit(log_scale)[0])
    best = optimize.minimize_scalar(lambda x: fit(x)[0], bounds=(coarse - 2, coarse + 2), options={"xatol": 0.03}).x
    return Hawkes(description, sources, math.exp(best), fit(best, 10 * _ROUNDS)[1], len(rows))
