"""Where stored data lives, and how it is written so that a crash never leaves half a file."""

import errno
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nextpp.errors import NextppError

PARTIAL = ".nextpp-*.partial"
_ABANDONED_SECONDS = 600  # no living writer leaves its file alone for this long


class StorageError(NextppError, OSError):
    """A save that the system refused."""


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


@contextmanager
def saving(path: Path) -> Iterator[None]:
    """Put the system's refusal to write `path` in plain words."""
    try:
        yield
    except OSError as error:
        cause = error.__cause__ if isinstance(error, StorageError) and isinstance(error.__cause__, OSError) else error
        advice = " Free some space, then try again." if cause.errno in (errno.ENOSPC, errno.EDQUOT) else ""
        raise StorageError(
            f"Cannot save {str(path)!r}: {cause.strerror or cause}. What was saved before is kept.{advice}"
        ) from cause


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A place to build a file or a new folder, which then becomes `path` in one step."""
    with saving(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        sweep(path.parent)
        partial = _partial_beside(path)
        try:
            yield partial
            partial.replace(path)
        finally:
            _remove(partial)


def write_atomically(path: Path, content: bytes) -> None:
    with staged(path) as partial, partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def discard(folder: Path) -> None:
    """It goes in one step, so no reader meets half of it. This needs no free space."""
    with suppress(FileNotFoundError):
        _remove(folder.rename(_partial_beside(folder)))


def sweep(folder: Path, older_than_seconds: float = _ABANDONED_SECONDS) -> None:
    """Remove what killed writers have left."""
    for path in folder.glob(PARTIAL):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime >= older_than_seconds:
                _remove(path)


def stored_in(folder: Path) -> list[Path]:
    """What is whole there."""
    return list(folder.glob("[!.]*"))


def _partial_beside(path: Path) -> Path:
    return path.with_name(PARTIAL.replace("*", uuid.uuid4().hex))


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
