"""Training into a run folder, and loading a model from one."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

import safetensors.torch

from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.runs.folder import Run, State, Status
from nextpp.storage import write_atomically
from nextpp.training.checkpoint import checkpoint_bytes, restore
from nextpp.training.loop import Trainer
from nextpp.training.model_file import model_bytes, read_model, read_tensors
from nextpp.training.record import Ending, Progress
from nextpp.training.schedule import device_for
from nextpp.training.trained import Trained

_REPORT_SECONDS = 0.5
_STATES: dict[Ending, State] = {"finished": "finished", "early": "finished", "stopped": "stopped", "diverged": "failed"}


def train_run(run: Run, events: Events, device: str, progress: Callable[[Progress], None] | None = None) -> None:
    """Train from the start, or from the last whole epoch. The caller has claimed the run."""
    plan, reported = run.plan, -math.inf
    if not plan.description.same_data(events):
        raise NextppError(f"This run was started on other data, {plan.description.source.name!r}. Resume it with that.")
    if run.record.final:
        _report_ending(run)
        return
    run.report(Status("training"))
    sequences = plan.description.encode(plan.description.conform(events))
    trainer = Trainer(sequences, plan.description, plan.settings, device_for(device, plan.settings, plan.description))
    if run.checkpoint_path.exists():
        restore(trainer, run.checkpoint_path)

    def report(now: Progress) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_SECONDS:
            run.report(Status("training", progress=now))
            reported = time.monotonic()
        if progress:
            progress(now)

    for record in trainer.train(report, run.stop_path.exists):
        # The checkpoint comes after the model and snapshot: a crash between them only means redoing this epoch.
        write_atomically(run.model_path, model_bytes(trainer.trained))
        while trainer.snapshots:
            epoch, weights = trainer.snapshots.popitem()
            write_atomically(run.snapshots_path / f"{epoch}.safetensors", safetensors.torch.save(weights))
        if record.ending is None:
            write_atomically(run.checkpoint_path, checkpoint_bytes(trainer))
        run.save_record(record)
    _report_ending(run)


def _report_ending(run: Run) -> None:
    record = run.record
    if record.ending != "stopped":
        run.checkpoint_path.unlink(missing_ok=True)
    run.stop_path.unlink(missing_ok=True)
    run.report(Status(_STATES[record.ending or "stopped"], record.message))


def load_run(run: Run) -> Trained:
    if not run.model_path.exists():
        raise NextppError(f"The folder {run.path.name!r} holds no model. Train one with `nextpp train`.")
    snapshots = {int(path.stem): read_tensors(path)[1] for path in run.snapshots_path.glob("[0-9]*.safetensors")}
    return replace(read_model(run.model_path), snapshots=snapshots)
