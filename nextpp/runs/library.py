"""The dashboard's runs."""

import secrets
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from nextpp.errors import NextppError
from nextpp.events.description import Description
from nextpp.limits import check_limit
from nextpp.model.settings import Settings
from nextpp.runs import bundled
from nextpp.runs.datasets import Dataset
from nextpp.runs.folder import Plan, Run, Status
from nextpp.runs.worker import launch
from nextpp.storage import home, write_atomically

LONGEST_NAME = 80
_STARTING = threading.Lock()


def all_runs() -> dict[str, Run]:
    """By folder name, newest first. A damaged folder is passed over, and left as it is."""
    created = {}
    for run in map(Run, (home() / "runs").glob("*")):
        with suppress(NextppError):
            created[run] = (run.plan.created, run.path)
    return {run.path.name: run for run in sorted(created, key=created.__getitem__, reverse=True)}


def all_models() -> dict[str, Run]:
    """The user's runs, then the bundled models under their names."""
    return all_runs() | {name: run for name in bundled.MODELS if (run := find_model(name))}


def find_model(name: str | None) -> Run | None:
    """One of `all_models`, without reading the others. The name may come from a link, so it never becomes a path."""
    folders = (bundled.FOLDER if name in bundled.MODELS else home() / "runs").glob("*")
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
    """The run leaves the list in one step, so no other tab meets half of it. Its data is kept."""
    _require_own(run, "deleted")
    if run.status.active:
        raise NextppError("This run is still training. Stop it first.")
    with tempfile.TemporaryDirectory(dir=home()) as bin_:
        run.path.rename(Path(bin_) / run.path.name)


def _require_own(run: Run, done: str) -> None:
    if run.bundled:
        raise NextppError(f"A bundled model cannot be {done}.")
    if not run.path.exists():
        raise NextppError("This run has been deleted.")


def start_training(dataset: Dataset, description: Description, settings: Settings, device: str) -> Run:
    """Start a run, or give the one that is already training just this, as after a double click."""
    dataset.save()
    with _STARTING:
        for run in all_runs().values():
            plan = run.plan
            if (plan.dataset, plan.description, plan.settings) == (
                dataset.id,
                description,
                settings,
            ) and run.status.active:
                return run
        run = Run.create(_new_folder(), Plan(settings, description, device, dataset.id))
    launch(run)
    return run


def import_model(content: bytes) -> Run:
    """Keep an uploaded model file as a finished run."""
    from nextpp.training.model_file import read_model  # loads PyTorch

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.safetensors"
        path.write_bytes(content)
        trained = read_model(path)
    run = Run.create(_new_folder(), Plan(trained.settings, trained.description, imported=True))
    write_atomically(run.model_path, content)
    run.save_record(trained.record)
    run.report(Status("finished", trained.record.message))
    return run


def _new_folder() -> Path:
    return home() / "runs" / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(2)}"
