"""The dashboard's runs."""

import secrets
import threading
import time
from contextlib import suppress
from pathlib import Path

from nextpp.encoding import to_json
from nextpp.errors import NextppError
from nextpp.events.description import Description
from nextpp.limits import check_limit
from nextpp.model.settings import Settings
from nextpp.runs import bundled
from nextpp.runs.datasets import Dataset
from nextpp.runs.folder import Plan, Run, Status
from nextpp.runs.worker import launch
from nextpp.runs.workplace import queue_in
from nextpp.storage import discard, home, staged, stored_in, write_atomically

LONGEST_NAME = 80
_STARTING = threading.Lock()


def all_runs() -> dict[str, Run]:
    """By folder name, newest first. A damaged folder is passed over, and left as it is."""
    created = {}
    for run in map(Run, stored_in(home() / "runs")):
        with suppress(NextppError):
            created[run] = (run.plan.created, run.path)
    return {run.path.name: run for run in sorted(created, key=created.__getitem__, reverse=True)}


def all_models() -> dict[str, Run]:
    """The user's runs, then the bundled models under their names."""
    return all_runs() | {name: run for name in bundled.MODELS if (run := find_model(name))}


def find_model(name: str | None) -> Run | None:
    """One of `all_models`, without reading the others. The name may come from a link, so it never becomes a path."""
    folders = stored_in(bundled.FOLDER if name in bundled.MODELS else home() / "runs")
    with suppress(NextppError):
        return next((run for run in map(Run, folders) if run.path.name == name and run.plan), None)
    return None


def rename(run: Run, name: str) -> None:
    """Its folder keeps its own name, so links to it still work. A blank name brings back the usual title."""
    _require_own(run, "renamed")
    name = " ".join(name.split())
    check_limit(len(name), LONGEST_NAME, "characters in a run's name", "Choose a shorter one.")
    if name:
        write_atomically(run.name_path, name.encode(errors="replace"))
    else:
        run.name_path.unlink(missing_ok=True)


def delete(run: Run) -> None:
    """Its data is kept."""
    _require_own(run, "deleted")
    if run.active:
        raise NextppError("This run is still training, or waiting to. Stop it first.")
    discard(run.path)


def _require_own(run: Run, done: str) -> None:
    if run.bundled:
        raise NextppError(f"A bundled model cannot be {done}.")
    if not run.path.exists():
        raise NextppError("This run has been deleted.")


def queue() -> list[Run]:
    """The run that is training, then those that wait, in order."""
    return [run for path in queue_in(home() / "runs") if (run := find_model(path.name))]


def start_training(dataset: Dataset, description: Description, settings: Settings, device: str) -> Run:
    """Queue a run, or give the one in the queue that is just this, as after a double click."""
    dataset.save()
    with _STARTING:
        for run in queue():
            if (run.plan.dataset, run.plan.description, run.plan.settings) == (dataset.id, description, settings):
                return run
        run = Run(_new_folder())
        try:
            launch(Run.create(run.path, Plan(settings, description, device, dataset.id)))
        except NextppError:
            discard(run.path)
            raise
    return run


def resume_training(run: Run) -> None:
    """At the back of the queue, unless another tab has just resumed it."""
    _require_own(run, "resumed")
    with _STARTING:
        if run.resumable:
            launch(run)


def import_model(content: bytes) -> Run:
    """Keep an uploaded model file as a finished run."""
    from nextpp.training.model_file import read_model  # loads PyTorch

    with staged(path := _new_folder()) as partial:
        run = Run(partial)
        write_atomically(run.model_path, content)
        trained = read_model(run.model_path)
        write_atomically(run.plan_path, to_json(Plan(trained.settings, trained.description, imported=True)))
        run.save_record(trained.record)
        run.report(Status("finished", trained.record.message))
    return Run(path)


def _new_folder() -> Path:
    return home() / "runs" / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(3)}"
