"""The dashboard's runs."""

import secrets
import tempfile
import time
from pathlib import Path

from nextpp.events.description import Description
from nextpp.model.settings import Settings
from nextpp.runs.datasets import Dataset
from nextpp.runs.folder import Plan, Run, Status
from nextpp.runs.worker import launch
from nextpp.storage import home, write_atomically


def all_runs() -> dict[str, Run]:
    """By folder name, newest first."""
    plans = sorted((home() / "runs").glob("*/run.json"), key=lambda path: path.stat().st_mtime_ns, reverse=True)
    return {path.parent.name: Run(path.parent) for path in plans}


def start_training(dataset: Dataset, description: Description, settings: Settings, device: str) -> Run:
    dataset.save()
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
