"""Planning a study, and running the jobs that it still lacks."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from nextpp.analysis.published import ablation_figures, published_for
from nextpp.analysis.rivals import TUNED
from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.events.splits import PARTS, TEST
from nextpp.model.devices import choose_device
from nextpp.model.settings import Settings
from nextpp.runs.pool import Pool
from nextpp.runs.studies.design import RIVAL_OF, Design
from nextpp.runs.studies.folder import StudyFolder
from nextpp.runs.studies.jobs import choose_models, jobs_for
from nextpp.runs.studies.record import Ledger, Plan, Progress, Statistics
from nextpp.runs.studies.results import Study
from nextpp.runs.studies.trial import run_job


def make_plan(events: Events, description: Description, design: Design, remote: bool = False) -> Plan:
    if not description.scored_events[TEST]:
        raise NextppError("A study needs a test split, and this data has no event in it. Add one, or move the splits.")
    events = description.conform(events)
    sequences, published = description.encode(events), published_for(description, events)
    benchmark = published.benchmark if published and published.comparable else None
    design, notices = choose_models(design, description, remote)
    if published and (
        design.kind == "compare" or (design.kind == "ablation" and ablation_figures(published.benchmark))
    ):
        notices.append(published.notice)
    tuned = TUNED.get((benchmark or "").lower(), {}) if design.kind != "stability" else {}
    if untuned := [rival for name in design.models if (rival := RIVAL_OF.get(name)) and rival not in tuned]:
        notices.append(f"These rivals' settings were not tuned for this data: {', '.join(untuned)}.")
    lengths = np.unique(sequences.sequence_ids, return_counts=True)[1]
    training, validation, test = (int(np.sum(sequences.parts == part)) for part in range(len(PARTS)))
    statistics = Statistics(
        len(description.marks),
        (training, validation, test),
        (float(lengths.min()), float(lengths.mean()), float(lengths.max())),
    )
    entries = tuple(job.entry for job in jobs_for(design, benchmark))
    notices += description.notices
    return Plan(design, description, statistics, entries, _fingerprint(sequences), benchmark, tuple(notices))


def _fingerprint(sequences: Sequences) -> str:
    columns = (sequences.times, sequences.marks, sequences.magnitudes, sequences.sequence_ids, sequences.parts)
    return hashlib.sha256(b"".join(column.tobytes() for column in columns)).hexdigest()


def run_study(
    folder: StudyFolder,
    plan: Plan,
    events: Events,
    pool: Pool,
    device: str = "auto",
    progress: Callable[[Progress], None] | None = None,
) -> Study:
    """Each result is saved as it comes. The caller has checked the folder, and claimed it."""
    if not pool.scheduler:
        choose_device(device)  # refuses once, and not in every job
    if plan.design.kind == "stability":
        device = "cpu"  # where the rivals run, so that the times compare
    jobs = jobs_for(plan.design, plan.benchmark)
    plan = replace(plan, entries=tuple(job.entry for job in jobs))
    ledger = replace(folder.ledger, failures={})
    folder.save(plan)
    folder.save(ledger)
    waiting = [job for job in jobs if job.entry.key not in ledger.results]
    turns = np.cumsum([isinstance(job.model, Settings) for job in waiting]).tolist()
    sequences = plan.description.encode(plan.description.conform(events))
    work, began = partial(run_job, sequences, plan.description, device), time.monotonic()
    if progress:
        progress(Study(plan, ledger).progress)
    for ended, outcome in enumerate(pool.run(work, list(zip(turns, waiting, strict=True))), 1):
        key = waiting[outcome.number].entry.key
        if outcome.failure is None:
            ledger.results[key] = outcome.value
        else:
            ledger.failures[key] = outcome.failure
        ledger = Ledger(ledger.results, ledger.failures, ledger.restarted + (key,) * outcome.restarted)
        folder.save(ledger)
        if progress:
            left = (time.monotonic() - began) / ended * (len(waiting) - ended)
            progress(replace(Study(plan, ledger).progress, seconds_left=left))
    return Study(plan, ledger)
