"""A study's folder. Importing this does not load PyTorch."""

from pathlib import Path

from nextpp.encoding import to_json
from nextpp.errors import NextppError
from nextpp.runs.studies.record import Ledger, Plan
from nextpp.runs.studies.results import Study
from nextpp.runs.workplace import Workplace
from nextpp.storage import stored_in, write_atomically


class StudyFolder(Workplace):
    noun, busy, task = "study", "Another process is already running this study.", "nextpp.runs.studies.worker"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.plan_path, self.ledger_path = path / "study.json", path / "ledger.json"

    @property
    def plan(self) -> Plan:
        if not self.plan_path.is_file():
            raise NextppError(f"{str(self.path)!r} is not a study's folder: it has no study.json.")
        return self.read(Plan, self.plan_path)

    @property
    def ledger(self) -> Ledger:
        advice = f"Delete {str(self.ledger_path)!r} to run the study afresh."
        return self.read(Ledger, self.ledger_path, advice) if self.ledger_path.exists() else Ledger()

    def study(self) -> Study:
        """The results so far."""
        study = Study(self.plan, self.ledger)
        if study.kind == "search" and not all(result.test_scores for result in study.ledger.results.values()):
            raise NextppError(f"The study {self.path.name!r} has a ledger.json that is damaged, or is another's.")
        return study

    def save(self, record: Plan | Ledger) -> None:
        write_atomically(self.plan_path if isinstance(record, Plan) else self.ledger_path, to_json(record))

    def check(self, plan: Plan) -> None:
        """Refuse a folder that holds anything but this kind of study, of these events."""
        if self.plan_path.is_file():
            earlier = self.plan
            if (earlier.design.kind, earlier.fingerprint) != (plan.design.kind, plan.fingerprint):
                other = "other events, filters or splits" if earlier.design.kind == plan.design.kind else "another kind"
                raise NextppError(f"{str(self.path)!r} holds a study of {other}. Choose a new folder.")
        elif self.path.exists() and (not self.path.is_dir() or set(stored_in(self.path)) - {self.lock_path}):
            raise NextppError(f"{str(self.path)!r} already exists, and is left as it is. Choose a new folder.")
