"""A run folder: its plan, its state and its files. Importing this does not load PyTorch."""

import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from nextpp.encoding import FORMAT_VERSION, require, to_json
from nextpp.errors import NextppError
from nextpp.events.description import Description
from nextpp.model.settings import Settings
from nextpp.runs import bundled
from nextpp.runs.workplace import Workplace, read_text
from nextpp.storage import PARTIAL, write_atomically
from nextpp.training.record import Progress, Record
from nextpp.training.soundness import check_description

State = Literal["waiting", "starting", "training", "finished", "stopped", "interrupted", "failed", "damaged"]


@dataclass(frozen=True)
class Plan:
    settings: Settings
    description: Description
    device: str = "auto"
    dataset: str | None = None  # the stored upload that a worker reads
    imported: bool = False  # an uploaded model, which was trained elsewhere
    created: float = field(default_factory=time.time)
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        check_description(self.description)
        require(0 <= self.created < 2**34, "not a date")


@dataclass(frozen=True)
class Status:
    state: State
    message: str = ""
    progress: Progress | None = None
    updated: float = field(default_factory=time.time)

    @classmethod
    def after(cls, record: Record) -> Self:
        """Of a training that has ended in this way."""
        return cls(
            "failed" if record.ending == "diverged" else "finished" if record.final else "stopped", record.message
        )

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "starting", "training")


class Run(Workplace):
    noun, busy, task = "run", "Another process is already training this run.", "nextpp.runs.contents"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.plan_path, self.status_path = path / "run.json", path / "status.json"
        self.history_path = path / "history.json"
        self.model_path = path / "model.safetensors"
        self.checkpoint_path = path / "checkpoint.safetensors"
        self.snapshots_path = path / "snapshots"
        self.name_path = path / "name.txt"  # only once the user has named it

    @classmethod
    def create(cls, path: Path, plan: Plan) -> Self:
        if path.exists() and (not path.is_dir() or not all(each.match(PARTIAL) for each in path.iterdir())):
            raise NextppError(
                f"{str(path)!r} already exists, and is left as it is. Choose a new folder for the run, or continue an "
                "unfinished one with --resume."
            )
        run = cls(path)
        write_atomically(run.plan_path, to_json(plan))
        return run

    @cached_property
    def plan(self) -> Plan:
        """Read once: it never changes after the run is created."""
        if not self.plan_path.is_file():
            raise NextppError(f"{str(self.path)!r} is not a run folder: it has no run.json.")
        advice = "Its model.safetensors may still open, as a model file." * self.model_path.exists()
        return self.read(Plan, self.plan_path, advice)

    @property
    def record(self) -> Record:
        return self.read(Record, self.history_path) if self.history_path.exists() else Record()

    @property
    def readable_record(self) -> Record:
        """For lists, which one damaged run must not break. Its status says what is wrong."""
        with suppress(NextppError):
            return self.record
        return Record()

    def save_record(self, record: Record) -> None:
        write_atomically(self.history_path, to_json(record))

    def report(self, status: Status) -> None:
        write_atomically(self.status_path, to_json(status))

    @property
    def status(self) -> Status:
        """A report is believed only as far as the lock and the history bear it out."""
        if not self.active:
            return self._aftermath()
        if ahead := self.ahead:
            return Status("waiting", f"Waiting for {ahead} other training{'s' * (ahead > 1)}.")
        report = self._last_report()
        return report if report.state == "training" else Status("starting")

    def _aftermath(self) -> Status:
        try:
            record = self.record
        except NextppError as damage:
            return Status("damaged", str(damage))
        if record.final:
            return Status.after(record)
        if error := self.error:
            return Status("failed", error)
        if self.stop_path.exists():  # the worker left without taking it up, as when it was waiting
            stopped = Status("stopped", "Cancelled before it began.")
            return Status.after(replace(record, ending="stopped")) if record.epochs else stopped
        if not (report := self._last_report()).active:
            return report
        kept = " Its best model so far is kept." if self.model_path.exists() else ""
        return Status("interrupted", f"Training was interrupted.{kept}")

    def _last_report(self) -> Status:
        with suppress(NextppError):
            return self.read(Status, self.status_path)
        return Status("starting")

    @property
    def bundled(self) -> bool:
        return self.path.parent == bundled.FOLDER

    @property
    def title(self) -> str:
        """The name that the user gave it, or else what it was trained on, how and when."""
        if self.bundled:
            return f"{self.path.name.title()} (bundled)"
        plan = self.plan
        how = "uploaded" if plan.imported else plan.settings.preset
        when = time.strftime("%d %b %H:%M", time.localtime(plan.created))
        return read_text(self.name_path) or f"{plan.description.source.name} · {how} · {when}"

    @property
    def resumable(self) -> bool:
        status = self.status
        return not (status.active or status.state == "damaged" or self.plan.imported or self.record.final)
