"""A run folder: its plan, its state and its files. Importing this does not load PyTorch."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self, TypeVar

from filelock import FileLock, Timeout

from nextpp.encoding import from_json, to_json
from nextpp.errors import NextppError
from nextpp.events.description import Description
from nextpp.model.settings import Settings
from nextpp.runs import bundled
from nextpp.runs.locks import exclusive
from nextpp.storage import write_atomically
from nextpp.training.record import Progress, Record

T = TypeVar("T")
State = Literal["starting", "training", "finished", "stopped", "interrupted", "failed"]
_START_SECONDS = 30  # how long a new worker may take to claim its run


@dataclass(frozen=True)
class Plan:
    settings: Settings
    description: Description
    device: str = "auto"
    dataset: str | None = None  # the stored upload that a worker reads
    imported: bool = False  # an uploaded model, which was trained elsewhere
    created: float = field(default_factory=time.time)
    format_version: int = 1


@dataclass(frozen=True)
class Status:
    state: State
    message: str = ""
    progress: Progress | None = None
    updated: float = field(default_factory=time.time)

    @property
    def active(self) -> bool:
        return self.state in ("starting", "training")


class Run:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.model_path = path / "model.safetensors"
        self.checkpoint_path = path / "checkpoint.safetensors"
        self.snapshots_path = path / "snapshots"
        self.stop_path = path / "stop"
        self.log_path = path / "worker.log"
        self.name_path = path / "name.txt"  # only once the user has named it

    @classmethod
    def create(cls, path: Path, plan: Plan) -> Self:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise NextppError(
                f"{str(path)!r} already exists, and is left as it is. Choose a new folder for the run, or continue an "
                "unfinished one with --resume."
            )
        run = cls(path)
        run.report(Status("starting"))
        write_atomically(path / "run.json", to_json(plan))
        return run

    @cached_property
    def plan(self) -> Plan:
        """Read once: it never changes after the run is created."""
        if not (self.path / "run.json").is_file():
            raise NextppError(f"{str(self.path)!r} is not a run folder: it has no run.json.")
        plan = self._read(Plan, "run.json")
        if plan.format_version != Plan.format_version:
            raise NextppError(
                f"The run {self.path.name!r} is in a newer format than this version reads. Upgrade NEXTPP."
            )
        return plan

    def _read(self, kind: type[T], name: str) -> T:
        try:
            return from_json(kind, (self.path / name).read_bytes())
        except (ValueError, FileNotFoundError):
            raise NextppError(f"The run {self.path.name!r} has a {name} that is damaged or too new to read.") from None

    @property
    def record(self) -> Record:
        return self._read(Record, "history.json") if (self.path / "history.json").exists() else Record()

    def save_record(self, record: Record) -> None:
        write_atomically(self.path / "history.json", to_json(record))

    def report(self, status: Status) -> None:
        write_atomically(self.path / "status.json", to_json(status))

    @property
    def status(self) -> Status:
        """The last report, unless its writer has died: the system frees a dead process's lock."""
        status = self._last_report()
        if not status.active or (status.state == "starting" and time.time() - status.updated < _START_SECONDS):
            return status
        try:
            with FileLock(self.path / "lock", timeout=0):
                status = self._last_report()  # it may have ended properly a moment ago
        except Timeout:
            return status
        if not status.active:
            return status
        kept = " Its best model so far is kept." if self.model_path.exists() else ""
        return replace(status, state="interrupted", message=f"Training was interrupted.{kept}")

    @property
    def bundled(self) -> bool:
        return self.path.parent == bundled.FOLDER

    @property
    def title(self) -> str:
        """The name that the user gave it, or else what it was trained on, how and when."""
        if self.bundled:
            return f"{self.path.name.title()} (bundled)"
        with suppress(FileNotFoundError):
            return self.name_path.read_text(encoding="utf-8", errors="replace")
        plan = self.plan
        how = "uploaded" if plan.imported else plan.settings.preset
        return f"{plan.description.source.name} · {how} · {time.strftime('%d %b %H:%M', time.localtime(plan.created))}"

    @property
    def resumable(self) -> bool:
        return not self.status.active and not self.plan.imported and not self.record.final

    def _last_report(self) -> Status:
        return self._read(Status, "status.json")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Be the only process that trains this run."""
        with exclusive(self.path / "lock", "Another process is already training this run."):
            yield

    def request_stop(self) -> None:
        self.stop_path.touch()
