"""A study's folder. Importing this does not load PyTorch."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from nextpp.encoding import from_json, to_json
from nextpp.errors import NextppError
from nextpp.runs.locks import exclusive
from nextpp.runs.studies.record import Ledger, Plan
from nextpp.runs.studies.results import Study
from nextpp.storage import write_atomically

T = TypeVar("T")
_START_SECONDS = 60  # how long a new worker may take to claim its study


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.plan_path, self.ledger_path = path / "study.json", path / "ledger.json"
        self.lock_path, self.log_path = path / "lock", path / "worker.log"
        self.starting_path, self.stop_path, self.error_path = path / "starting", path / "stop", path / "error.txt"

    @property
    def plan(self) -> Plan:
        if not self.plan_path.is_file():
            raise NextppError(f"{str(self.path)!r} is not a study's folder: it has no study.json.")
        return self._read(Plan, self.plan_path)

    @property
    def ledger(self) -> Ledger:
        return self._read(Ledger, self.ledger_path) if self.ledger_path.exists() else Ledger()

    def study(self) -> Study:
        """The results so far."""
        return Study(self.plan, self.ledger)

    def _read(self, kind: type[T], path: Path) -> T:
        with suppress(ValueError):
            record = from_json(kind, path.read_bytes())
            if not isinstance(record, Plan) or record.format_version == Plan.format_version:
                return record
        raise NextppError(f"The study {self.path.name!r} has a {path.name} that is damaged or too new to read.")

    def save(self, record: Plan | Ledger) -> None:
        write_atomically(self.plan_path if isinstance(record, Plan) else self.ledger_path, to_json(record))

    def check(self, plan: Plan) -> None:
        """Refuse a folder that holds anything but this kind of study, of these events."""
        if self.plan_path.is_file():
            earlier = self.plan
            if (earlier.design.kind, earlier.fingerprint) != (plan.design.kind, plan.fingerprint):
                other = "other events, filters or splits" if earlier.design.kind == plan.design.kind else "another kind"
                raise NextppError(f"{str(self.path)!r} holds a study of {other}. Choose a new folder.")
        elif self.path.exists() and (not self.path.is_dir() or set(self.path.glob("[!.]*")) - {self.lock_path}):
            raise NextppError(f"{str(self.path)!r} already exists, and is left as it is. Choose a new folder.")

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Be the only process that runs this study."""
        self.path.mkdir(parents=True, exist_ok=True)
        with exclusive(self.lock_path, "Another process is already running this study."):
            self.starting_path.unlink(missing_ok=True)
            yield

    @property
    def active(self) -> bool:
        """Whether it is running, or about to. The system frees a dead process's lock."""
        with suppress(FileNotFoundError):
            if time.time() - self.starting_path.stat().st_mtime < _START_SECONDS:
                return True
        if not self.lock_path.exists():
            return False
        with suppress(Timeout), FileLock(self.lock_path, timeout=0):
            return False
        return True

    @property
    def error(self) -> str | None:
        """Why its worker gave up."""
        return self.error_path.read_text(encoding="utf-8") if self.error_path.exists() else None
