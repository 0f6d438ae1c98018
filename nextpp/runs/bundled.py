"""The trained models that ship with the package. Each is a finished run folder."""

import os
from pathlib import Path

from nextpp.storage import bundled

FOLDER = bundled("assets") / "models"
TITLES = {"earthquake": "Earthquake", "california": "California"}


def locate(model: str | os.PathLike[str]) -> Path:
    """A bundled model's folder for its name, unless the user has a model of that name; otherwise the path itself."""
    path = Path(model).expanduser()
    own = path.is_file() or (path / "run.json").exists()
    return FOLDER / model if isinstance(model, str) and model in TITLES and not own else path
