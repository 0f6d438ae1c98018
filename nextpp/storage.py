"""Where stored data lives, and how it is written so that a crash never leaves half a file."""

import os
import uuid
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from pydantic import TypeAdapter

T = TypeVar("T")


def home() -> Path:
    """The folder for uploads and the dashboard's runs."""
    return Path(os.environ.get("NEXTPP_HOME") or platformdirs.user_data_dir("nextpp")).expanduser().absolute()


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


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def to_json(record: object) -> bytes:
    """A dataclass as JSON."""
    return _adapter(type(record)).dump_json(record)  # type: ignore[arg-type]


def from_json(kind: type[T], text: str | bytes) -> T:
    """The dataclass that `to_json` wrote. Raises ValueError if a field is missing or has another type."""
    return _adapter(kind).validate_json(text)  # type: ignore[arg-type]
