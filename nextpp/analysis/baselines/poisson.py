"""A constant rate, with constant shares of the marks."""

import math

import numpy as np
import torch

from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.events.times import Ints
from nextpp.model.attention import Past
from nextpp.model.backbone import Tuning
from nextpp.model.inputs import Inputs
from nextpp.model.intensity import Clock
from nextpp.model.process import Outlook, Process


class Poisson(Process):
    name = "poisson"

    def __init__(self, description: Description, rate: float, evidence: int) -> None:
        super().__init__(description, Clock(1 / rate, (0.0, 1.0, 2.0, 3.0)), (1.0,), evidence)
        self.rate = rate

    @property
    def fitted(self) -> dict[str, float]:
        return {"rate": self.rate / self.description.mean_gap}

    def forward(self, inputs: Inputs, past: Past, tuning: Tuning | None = None) -> Outlook:
        log_rates = torch.full((len(past.asked(inputs.gaps)), 4), math.log(self.rate), dtype=torch.float64)
        return self.with_fixed_shares(log_rates, tuning)


def fit_poisson(description: Description, sequences: Sequences, rows: Ints) -> Poisson:
    waited = float(sequences.gaps[rows].sum()) / description.mean_gap
    process = Poisson(description, len(rows) / waited if waited else 1.0, len(rows))
    process.log_shares.copy_(torch.tensor(np.log(sequences.shares(rows, len(description.marks)))))
    return process
