"""Training into a run folder, and loading a model from one."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import safetensors.torch

from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.runs.datasets import Dataset
from nextpp.runs.folder import Run, Status
from nextpp.storage import sweep, write_atomically
from nextpp.training.checkpoint import checkpoint_bytes, restore
from nextpp.training.loop import Trainer
from nextpp.training.model_file import model_bytes, read_model, read_weights
from nextpp.training.record import Progress
from nextpp.training.schedule import device_for
from nextpp.training.trained import Trained

_REPORT_SECONDS = 0.5


def work(path: Path) -> None:
    """What a worker does when its turn comes."""
    run = Run(path)
    train_run(run, Dataset.find(run.plan.dataset).read(), run.plan.device)


def train_run(run: Run, events: Events, device: str, progress: Callable[[Progress], None] | None = None) -> None:
    """Train from the start, or from the last whole epoch. The caller has claimed the run."""
    if run.record.final:
        return
    trainer, reported = _prepare(run, events, device), -math.inf
    sweep(run.snapshots_path, 0)
    run.report(Status("training"))

    def report(now: Progress) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            run.report(Status("training", progress=now))
            reported = time.monotonic()
        if progress:
            progress(now)

    for record in trainer.train(report, run.stop_path.exists):
        # In this order, a crash at any point loses no snapshot, and resuming never puts back a worse model.
        while trainer.snapshots:
            epoch, weights = trainer.snapshots.popitem()
            write_atomically(_snapshot_path(run, epoch), safetensors.torch.save(weights))
        if record.ending is None:
            write_atomically(run.checkpoint_path, checkpoint_bytes(trainer))
        write_atomically(run.model_path, model_bytes(trainer.trained))
        run.save_record(record)
    if record.final:
        run.checkpoint_path.unlink(missing_ok=True)
    run.report(Status.after(record))
    run.stop_path.unlink(missing_ok=True)


def _prepare(run: Run, events: Events, device: str) -> Trainer:
    settings, description = run.plan.settings, run.plan.description
    if not description.same_data(events):
        raise NextppError(f"This run was started on other data, {description.source.name!r}. Resume it with that.")
    sequences = description.encode(description.conform(events))
    if sequences.scored_counts != description.scored_events:
        raise NextppError("This run was started with other filters or reading options. Resume it with those.")
    trainer = Trainer(sequences, description, settings, device_for(device, settings, description))
    if run.checkpoint_path.exists() or run.record.epochs:  # to begin again would overwrite its model
        try:
            restore(trainer, run.checkpoint_path)
        except ValueError as error:
            raise NextppError(
                f"The run {run.path.name!r} cannot be resumed, since its checkpoint is missing or damaged. Its best "
                "model is left as it is."
            ) from error
    return trainer


def load_run(run: Run) -> Trained:
    plan = run.plan if run.plan_path.exists() else None
    if not run.model_path.exists():
        raise NextppError(f"The folder {run.path.name!r} holds no model. Train one with `nextpp train`.")
    trained, snapshots = read_model(run.model_path), {}
    if plan and (plan.settings, plan.description) != (trained.settings, trained.description):
        raise NextppError(f"The run {run.path.name!r} has a run.json that is damaged, or describes another model.")
    for epoch in range(len(trained.record.epochs)):
        if (path := _snapshot_path(run, epoch)).exists():
            try:
                snapshots[epoch] = read_weights(path, trained.weights)
            except ValueError as error:
                raise NextppError(
                    f"The run {run.path.name!r} has a damaged snapshot. Delete {str(path)!r} to open the rest."
                ) from error
    return replace(trained, snapshots=snapshots)


def _snapshot_path(run: Run, epoch: int) -> Path:
    return run.snapshots_path / f"{epoch}.safetensors"
