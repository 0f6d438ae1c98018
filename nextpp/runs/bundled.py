"""The trained models that ship with the package. Each is a finished run folder."""

import os
from pathlib import Path

from nextpp.storage import bundled

FOLDER = bundled("assets") / "models"
# Each model, and the example that it is shown on.
MODELS = {"earthquake": "paper-figure-1", "california": "ridgecrest-2019", "alarms": "synthetic-log"}


def locate(model: str | os.PathLike[str]) -> Path:
    """A bundled model's folder for its name, unless the user has a model of that name; otherwise the path itself."""
    path = Path(model).expanduser()
    own = path.is_file() or (path / "run.json").exists()
    return FOLDER / model if isinstance(model, str) and model in MODELS and not own else path
