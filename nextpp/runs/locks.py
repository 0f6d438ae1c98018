"""One process at a time in a run's or a study's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from nextpp.errors import NextppError


@contextmanager
def exclusive(lock_path: Path, refusal: str) -> Iterator[None]:
    """Waits a moment, since whoever only asks whether the lock is free holds it briefly."""
    try:
        held = FileLock(lock_path).acquire(timeout=2)
    except Timeout:
        raise NextppError(refusal) from None
    with held:
        yield
