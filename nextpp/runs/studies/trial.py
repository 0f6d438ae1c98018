"""One job: train a model, and score it. It needs no files, so it runs on any worker."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cache, partial

import numpy as np
import pandas as pd
import torch

from nextpp.analysis.baselines import fit_baseline
from nextpp.analysis.rivals import RivalSettings, RivalTrainer
from nextpp.analysis.scores import event_scores, summarise
from nextpp.errors import NextppError
from nextpp.events.description import FEWEST_TRAINING_EVENTS, Description
from nextpp.events.sequences import Sequences
from nextpp.events.splits import TEST, TRAIN, UNUSED, VALIDATION, part_named
from nextpp.model.devices import threads
from nextpp.model.process import History, Process
from nextpp.model.settings import Settings
from nextpp.runs.studies.jobs import Job
from nextpp.runs.studies.record import Result
from nextpp.training.loop import Trainer
from nextpp.training.schedule import device_for


def run_job(sequences: Sequences, description: Description, device: str, turn_and_job: tuple[int, Job]) -> Result:
    """Jobs take the GPUs in turn."""
    turn, job = turn_and_job
    if job.fraction < 1:
        sequences, description = reduced(sequences, description, job.fraction, job.seed)
    with threads(1):  # so that a result does not depend on the worker's cores
        if isinstance(job.model, Settings):
            with _in_turn(device_for(device, job.model, description), turn) as hardware:
                return _ours(job, job.model, sequences, description, hardware)
        if isinstance(job.model, RivalSettings):
            return _rival(job, job.model, sequences, description)
        began = time.monotonic()
        process = fit_baseline(job.model, description, sequences, sequences.scored(TRAIN))
        seconds, score = time.monotonic() - began, partial(_process_scores, process, sequences)
        return Result(score(TEST), score(VALIDATION)["log_likelihood"], seconds)


def reduced(sequences: Sequences, description: Description, share: float, seed: int) -> tuple[Sequences, Description]:
    """Train on some of the training sequences, or on the latest of the training period. The rest only conditions.

    For one seed, a larger share holds every smaller one.
    """
    rows = np.flatnonzero(sequences.parts == TRAIN)
    if description.split.by == "time":
        ranks = -sequences.times[rows]
    else:
        ranks = np.random.default_rng(seed).permutation(sequences.sequence_ids.max() + 1)[sequences.sequence_ids[rows]]
    parts = sequences.parts.copy()
    parts[rows[ranks > np.quantile(ranks, share, method="inverted_cdf")]] = UNUSED
    sequences = replace(sequences, parts=parts)
    scored = sequences.scored(TRAIN)
    if len(scored) < FEWEST_TRAINING_EVENTS:
        raise NextppError(f"{share:.0%} of the training data is {len(scored)} events, which is too few to train on.")
    return sequences, replace(
        description,
        mean_gap=float(sequences.gaps[scored].mean()),
        mark_counts=tuple(np.bincount(sequences.marks[parts == TRAIN], minlength=len(description.marks)).tolist()),
        scored_events=(len(scored), *description.scored_events[1:]),
    )


def _ours(job: Job, settings: Settings, sequences: Sequences, description: Description, device: torch.device) -> Result:
    _load_optimizers()
    began, before = time.monotonic(), 0.0
    trainer = Trainer(sequences, description, settings, device)
    for record in trainer.train():
        seconds, last = time.monotonic() - began, record.epochs[-1].epoch
        # Training discards an epoch that is cut short, so none begins that would pass the cap.
        if 0 < last < trainer.schedule.epochs and 2 * seconds - before > (job.max_seconds or math.inf):
            break
        before = seconds
    if record.ending == "diverged" and not last:
        raise NextppError("It diverged in its first epoch. Lower its learning rate.")
    score = partial(_process_scores, trainer.trained.network(device), sequences)
    return Result(
        score(part_named(job.split)),
        record.best.validation_log_likelihood,
        seconds,
        last,
        record.ending or "capped",
        f"cuda:{torch.cuda.current_device()}" if device.type == "cuda" else "cpu",
        _as_text(settings),
        tuple(record.frame()["tau"].round(6)),
        None if job.split == "test" else score(TEST),
    )


def _rival(job: Job, settings: RivalSettings, sequences: Sequences, description: Description) -> Result:
    _load_optimizers()
    trainer = RivalTrainer(sequences, description, replace(settings, max_seconds=job.max_seconds or math.inf))
    *_, last = trainer.train()
    scores = _summary(trainer.event_scores(TEST), sequences, TEST)
    validation, ending = trainer.best.validation_log_likelihood, str(trainer.ending)
    return Result(scores, validation, last.seconds, last.epoch, ending, settings=_as_text(settings))


def _process_scores(process: Process, sequences: Sequences, part: int | None) -> dict[str, float]:
    return _summary(event_scores(History(process, sequences), sequences.scored(part)), sequences, part)


def _summary(scored: pd.DataFrame, sequences: Sequences, part: int | None) -> dict[str, float]:
    return asdict(summarise(scored, sequences, sequences.scored(part)))


def _as_text(settings: Settings | RivalSettings) -> dict[str, str]:
    return {name: str(value) for name, value in asdict(settings).items() if name not in ("seed", "max_seconds")}


@cache
def _load_optimizers() -> None:
    """PyTorch imports them on first use, which would count against a worker's first job."""
    torch.optim.Adam([torch.zeros(1)])


@contextmanager
def _in_turn(device: torch.device, turn: int) -> Iterator[torch.device]:
    with torch.cuda.device(turn % torch.cuda.device_count() if device.type == "cuda" else -1):
        yield device
