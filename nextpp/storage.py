"""Where stored data lives, and how it is written so that a crash never leaves half a file."""

import os
import uuid
from pathlib import Path


def home() -> Path:
    """The folder for uploads and the dashboard's runs, and for cached downloads."""
    if chosen := os.environ.get("NEXTPP_HOME"):
        return Path(chosen).expanduser().absolute()
    import platformdirs  # training needs no home, and runs on machines that lack this

    return platformdirs.user_data_path("nextpp")


def bundled(name: str) -> Path:
    """One of the project's top-level folders, which a wheel carries inside the package."""
    package = Path(__file__).parent
    return (package / "_dashboard" if (package / "_dashboard").is_dir() else package.parent) / name


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
