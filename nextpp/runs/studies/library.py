"""The dashboard's studies, and the bundled ones. Importing this does not load PyTorch."""

import hashlib
import threading
from contextlib import suppress
from dataclasses import replace

from nextpp.encoding import to_json
from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.runs.datasets import Dataset
from nextpp.runs.studies.design import Design
from nextpp.runs.studies.folder import StudyFolder
from nextpp.runs.worker import launch
from nextpp.storage import bundled, discard, home, stored_in

BUNDLED = bundled("assets") / "studies"
_STARTING = threading.Lock()


def all_studies() -> dict[str, StudyFolder]:
    """By folder name: the user's, newest first, and then the bundled. A damaged folder is passed over."""
    places = {}
    for folder in map(StudyFolder, [*stored_in(home() / "studies"), *stored_in(BUNDLED)]):
        with suppress(NextppError):
            plan = folder.plan
            usual = (True, plan.design.kind != "compare") if is_bundled(folder) else (False, -plan.created)
            places[folder] = (*usual, folder.path.name)
    return {folder.path.name: folder for folder in sorted(places, key=places.__getitem__)}


def is_bundled(folder: StudyFolder) -> bool:
    return folder.path.parent == BUNDLED


def start_study(dataset: Dataset, events: Events, description: Description, design: Design) -> StudyFolder:
    """The same request names the same folder, so a second click starts nothing new."""
    from nextpp.runs.studies.runner import make_plan  # loads PyTorch

    plan = replace(make_plan(events, description, design), dataset=dataset.id)
    folder = StudyFolder(home() / "studies" / hashlib.sha256(to_json(replace(plan, created=0))).hexdigest()[:12])
    dataset.save()
    folder.save(plan)
    resume_study(folder)
    return folder


def resume_study(folder: StudyFolder) -> None:
    """One study runs at a time, since it takes all the spare cores."""
    with _STARTING:
        if folder.active or folder.study().complete:
            return
        if any(each.active for each in all_studies().values()):
            raise NextppError("Another study is running. Resume this one when that has ended, or stop that one.")
        launch(folder)


def delete_study(folder: StudyFolder) -> None:
    if is_bundled(folder) or folder.active:
        raise NextppError("A study that is bundled, or still running, cannot be deleted.")
    discard(folder.path)
