"""Runs side by side. Each mapping is by title."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace

import pandas as pd

from nextpp.events.catalog import Source
from nextpp.runs.folder import Run


def summary(runs: Mapping[str, Run]) -> pd.DataFrame:
    """A row a run."""
    return pd.DataFrame([{"Run": title, **_facts(run)} for title, run in runs.items()])


def _facts(run: Run) -> dict[str, object]:
    plan, record = run.plan, run.readable_record
    return {
        "State": run.status.state,
        "Validation log-likelihood": record.best.validation_log_likelihood if record.epochs else None,
        "Kept epoch": f"{record.best.epoch} of {record.epochs[-1].epoch}" if record.epochs else "",
        "Data": plan.description.source.name,
        "Preset": plan.settings.preset,
        "Seed": plan.settings.seed,
        "Started": time.strftime("%Y-%m-%d %H:%M", time.localtime(plan.created)),
    }


def differences(runs: Mapping[str, Run]) -> pd.DataFrame:
    """A row for each setting that is not the same in all, and a column a run."""
    columns = {
        title: {name: "automatic" if value is None else str(value) for name, value in asdict(run.plan.settings).items()}
        for title, run in runs.items()
    }
    table = pd.DataFrame(columns).rename_axis("Setting")
    return table[table.nunique(axis=1) > 1]


def comparable(runs: Iterable[Run]) -> bool:
    """Whether all were validated on the same events, whatever the file was called."""
    first, *others = (
        replace(run.plan.description, source=Source(sha256=run.plan.description.source.sha256)) for run in runs
    )
    return all(other == first for other in others)
