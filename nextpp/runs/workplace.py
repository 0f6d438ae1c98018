"""What a run's folder and a study's share: one worker at a time, which may be waiting its turn.

A worker is alive exactly while it holds the folder's lock, since the system frees a dead process's. Importing this
loads neither pandas nor PyTorch, so a worker that waits is small.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import ClassVar, TypeVar

from filelock import FileLock, Timeout

from nextpp.encoding import NewerFormatError, read_json
from nextpp.errors import NextppError
from nextpp.limits import check_limit
from nextpp.storage import saving, sweep, write_atomically

T = TypeVar("T")
LONGEST_QUEUE = 20
_ERROR_BYTES = 2_000


class Workplace:
    noun: ClassVar[str] = "folder"
    busy: ClassVar[str] = "Another process is already at work on this."
    task: ClassVar[str]  # the module whose `work(path)` a worker calls

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock_path, self.ticket_path, self.stop_path = path / "lock", path / "ticket", path / "stop"
        self.log_path, self.error_path = path / "worker.log", path / "error.txt"

    def read(self, kind: type[T], path: Path, advice: str = "") -> T:
        subject = f"The {self.noun} {self.path.name!r}"
        try:
            return read_json(kind, path)
        except NewerFormatError:
            raise NextppError(f"{subject} is in a newer format than this version reads. Upgrade NEXTPP.") from None
        except (ValueError, OSError) as error:
            raise NextppError(
                f"{subject} has a {path.name} that is damaged or cannot be read. {advice}".strip()
            ) from error

    @property
    def active(self) -> bool:
        """Whether a worker is alive. Those who ask take turns, so that none mistakes another for the worker."""
        try:
            if self.lock_path.is_file():
                with FileLock(self.path / ".asking", timeout=10), FileLock(self.lock_path, timeout=0):
                    pass
        except OSError as error:  # nobody trains in a folder that cannot be written
            return isinstance(error, Timeout)
        return False

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Be the only worker here, and clear away what the last one left."""
        with saving(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                held = FileLock(self.lock_path).acquire(timeout=2)  # whoever asks if it is active holds it briefly
            except Timeout:
                raise NextppError(self.busy) from None
        with held:
            for path in (self.ticket_path, self.stop_path, self.error_path):
                path.unlink(missing_ok=True)
            sweep(self.path, 0)
            yield

    @contextmanager
    def queued(self) -> Iterator[None]:
        """Claim the folder, and stand behind the workers in the folders beside it."""
        with self.claimed():
            write_atomically(self.error_path, b" " * _ERROR_BYTES)  # room to say that the disk is full
            with FileLock(self.path.parent / ".queue"):
                tickets = _tickets(self.path.parent)
                check_limit(len(tickets) + 1, LONGEST_QUEUE, "trainings in the queue", "Wait, or cancel one.")
                write_atomically(self.ticket_path, str(max(tickets.values(), default=0) + 1).encode())
            yield
            self.ticket_path.unlink(missing_ok=True)
            if not self.error:
                self.error_path.unlink(missing_ok=True)

    @property
    def ahead(self) -> int:
        """How many workers this one is waiting for."""
        paths = queue_in(self.path.parent) if self.ticket_path.exists() else []
        return paths.index(self.path) if self.path in paths else 0

    def request_stop(self) -> None:
        with suppress(FileNotFoundError):  # it has ended, and another tab has deleted it
            self.stop_path.touch()

    def fail(self, message: str) -> None:
        """Written over the room that was kept for it."""
        with self.error_path.open("r+b") as file:
            file.write(message.encode(errors="replace")[:_ERROR_BYTES])

    @property
    def error(self) -> str:
        """Why its last worker gave up, if it did."""
        return read_text(self.error_path)


def queue_in(folder: Path) -> list[Path]:
    """The folders that have a worker: the one at work, then those that wait."""
    tickets = _tickets(folder)
    return sorted(tickets, key=tickets.__getitem__)


def _tickets(folder: Path) -> dict[Path, int]:
    found = {path.parent: read_text(path) for path in folder.glob("*/ticket")}
    return {path: int(number) for path, number in found.items() if number.isdecimal() and Workplace(path).active}


def read_text(path: Path) -> str:
    """The start of a short note, or nothing."""
    with suppress(OSError):
        if path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                return file.read(_ERROR_BYTES).strip()
    return ""
