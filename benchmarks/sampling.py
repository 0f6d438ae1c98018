"""Events sampled a second, against events scored a second by the same network."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

import nextpp
from benchmarks.cases import CASES
from benchmarks.report import Row, seconds
from nextpp.events.catalog import Events
from nextpp.model.devices import threads
from nextpp.model.process import History
from nextpp.model.sampling import Origins, Sampler

TARGET = 0.5
FUTURES, EVENTS_EACH = 1_000, 200


def stored(model: nextpp.Model, events: Events) -> History:
    return History(model.network, model.description.encode(model.description.conform(events)))


def sampling_rate(history: History, futures: int = FUTURES) -> float:
    """Of futures that follow the last event."""
    last, zero = torch.tensor([len(history.sequences.times) - 1]), torch.zeros(1, dtype=torch.float64)
    generator = torch.Generator(history.process.device).manual_seed(0)
    sampler = Sampler(history, Origins(last, zero, zero + np.inf), futures, EVENTS_EACH, "inversion", generator)
    return futures * EVENTS_EACH / seconds(lambda: sum(len(step.times) for step, _ in sampler.steps()), 3)


def scoring_rate(history: History) -> float:
    """The likelihood alone, of events whose inputs are ready."""
    scored = np.flatnonzero(history.sequences.positions)

    def score() -> None:
        for before, outlook in history.outlooks(scored - 1):
            following = history.inputs.take(torch.tensor(before + 1))
            outlook.log_likelihoods(following.gaps, following.marks)

    return len(scored) / seconds(score, 3)


def rows(data: Path) -> Iterator[Row]:
    for name in ("California", "Taxi"):
        events = CASES[name].read(data)
        history = stored(nextpp.fit(events, epochs=1, device="cpu", **CASES[name].periods), events)
        with threads(1):
            sampled, scored = sampling_rate(history), scoring_rate(history)
        measured = f"{sampled / scored:.2f} ({sampled:,.0f} against {scored:,.0f} a second)"
        yield f"{name}, sampling rate over scoring rate", f"≥ {TARGET}", measured, sampled / scored >= TARGET
