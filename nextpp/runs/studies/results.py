"""A study's results, as frames, tables and JSON. Importing this does not load PyTorch."""

import math
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from nextpp.analysis.published import Figures, ablation_figures, model_figures
from nextpp.events.times import UNNAMED_UNIT
from nextpp.runs.studies import tables
from nextpp.runs.studies.claims import Claim, check_claims
from nextpp.runs.studies.design import KINDS
from nextpp.runs.studies.record import SCORES, Ledger, Plan, Progress

_MEASURES = (*SCORES, "validation_log_likelihood", "seconds", "epochs")


@dataclass(frozen=True, eq=False)
class Study:
    plan: Plan
    ledger: Ledger

    def __repr__(self) -> str:
        return f"Study({self.title!r}, {self.progress})"

    @property
    def kind(self) -> str:
        return self.plan.design.kind

    @property
    def title(self) -> str:
        return self.plan.title

    @property
    def split(self) -> str:
        """That the results are scored on."""
        return "validation" if self.kind == "search" else "test"

    @property
    def events(self) -> int:
        return self.plan.description.scored_events[1 if self.split == "validation" else 2]

    @property
    def outline(self) -> str:
        design, unit = self.plan.design, self.plan.description.time_unit
        unit = "the data's own unit" if unit == UNNAMED_UNIT else unit
        seeds = f"Means ± standard deviations over {design.seeds} seeds" if design.seeds > 1 else "One seed"
        preset = "" if KINDS[self.kind].models else f", from the {design.preset} preset"
        return (
            f"{seeds}{preset}, on {self.events:,} {self.split} events. Log-likelihoods are in nats per event, with "
            f"time in {unit}."
        )

    @property
    def progress(self) -> Progress:
        keys = {entry.key for entry in self.plan.entries}
        return Progress(len(keys & self.ledger.results.keys()), len(keys), len(keys & self.ledger.failures.keys()))

    @property
    def complete(self) -> bool:
        return self.progress.done == self.progress.total

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each finished training."""
        rows = [
            asdict(entry) | vars(result) | result.scores
            for entry in self.plan.entries
            if (result := self.ledger.results.get(entry.key))
        ]
        return pd.DataFrame(rows, columns=["name", "title", "level", "seed", *_MEASURES, "ending", "device"])

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row a name: the mean over seeds of each score, and its standard deviation as `<score>_sd`."""
        groups = self.runs.astype(dict.fromkeys(("level", *_MEASURES), float)).groupby("name", sort=False)
        columns = [
            groups[["title", "level"]].first(),
            groups.size().rename("seeds"),
            groups[list(_MEASURES)].mean(),
            groups[list(_MEASURES)].std().add_suffix("_sd"),
            self.runs["ending"].eq("capped").groupby(self.runs["name"]).sum().rename("capped"),
        ]
        names = dict.fromkeys(entry.name for entry in self.plan.entries)
        return pd.concat(columns, axis=1).loc[[name for name in names if name in groups.groups]]

    @cached_property
    def tau(self) -> pd.DataFrame:
        """The mean τ after each epoch of each run of NEXTPP."""
        rows = [
            (entry.name, entry.title, entry.seed, epoch, value)
            for entry in self.plan.entries
            if (result := self.ledger.results.get(entry.key))
            for epoch, value in enumerate(result.tau)
        ]
        return pd.DataFrame(rows, columns=["name", "title", "seed", "epoch", "tau"])

    @property
    def published(self) -> dict[str, Figures]:
        """The paper's figures, by its own names, if the token counts match."""
        source = {"compare": model_figures, "ablation": ablation_figures}.get(self.kind)
        return source(self.plan.benchmark) if source and self.plan.benchmark else {}

    @property
    def chosen(self) -> dict[str, Any] | None:
        """Of a search: the `name` with the best mean on validation, its `settings`, and its mean `test` scores."""
        if self.kind != "search" or self.results.empty:
            return None
        name = self.results["log_likelihood"].idxmax()
        own = [
            result for each in self.plan.entries if each.name == name and (result := self.ledger.results.get(each.key))
        ]
        test = pd.DataFrame([result.test_scores for result in own]).mean().to_dict()
        return {"name": name, "settings": own[0].settings, "test": test}

    @property
    def claims(self) -> list[Claim]:
        """What these results say of the paper's claims."""
        return check_claims(self.kind, self.results, self.tau) if len(self.results) else []

    @property
    def failures(self) -> dict[str, str]:
        """Why each failed training did."""
        return {
            str(each): self.ledger.failures[each.key] for each in self.plan.entries if each.key in self.ledger.failures
        }

    @property
    def restarted(self) -> list[str]:
        """The trainings that began again after a worker died."""
        return [str(entry) for entry in self.plan.entries if entry.key in self.ledger.restarted]

    @property
    def notices(self) -> tuple[str, ...]:
        design, runs, notices = self.plan.design, self.runs, []
        if design.max_seconds:
            notices.append(
                f"Each neural model had {design.max_seconds:g} s to train, on one thread. One that reached this cap "
                "might do better with longer."
            )
            if (runs["seconds"][runs["ending"] == "capped"] > 1.5 * design.max_seconds).any():
                notices[-1] += " Some took longer to end their first epoch."
        if design.epochs:
            notices.append(f"No neural model trained past epoch {design.epochs}.")
        if runs["device"].str[:3].nunique() > 1:
            notices.append("NEXTPP ran on a GPU and the other models on the CPU, so their times do not compare.")
        if diverged := runs["name"][runs["ending"] == "diverged"].unique().tolist():
            notices.append(f"Some runs diverged, and count with their best epoch before that: {', '.join(diverged)}.")
        for reason in dict.fromkeys(self.failures.values()):
            notices.append(f"Failed: {', '.join(job for job, why in self.failures.items() if why == reason)}. {reason}")
        if self.restarted:
            notices.append(f"A worker died, so these began again: {', '.join(self.restarted)}.")
        if self.progress.fraction < 1:
            notices.append(f"The study is unfinished: {self.progress}.")
        return (*notices, *self.plan.notices)

    def table(self) -> pd.DataFrame:
        """For reading: a row a name."""
        return tables.scores_table(self.kind, self.results, self.plan.design.seeds)

    def tables(self) -> dict[str, pd.DataFrame]:
        """For reading: every table that applies, by its heading."""
        found = {
            "Results": self.table(),
            "The choice, on the test split": tables.choice_table(self.chosen),
            "Beside the paper's figures": tables.published_table(self.results, self.published),
            "The paper's claims": pd.DataFrame(self.claims, columns=["Claim", "Verdict", "Evidence"]),
            "The data": tables.statistics_table(self.plan),
        }
        return {heading: table for heading, table in found.items() if len(table)}

    def to_dict(self) -> dict[str, Any]:
        """What `nextpp study --json` prints."""
        rows = self.results.reset_index().to_dict("records")
        return {
            "kind": self.kind,
            "split": self.split,
            "events": self.events,
            "time_unit": self.plan.description.time_unit,
            "results": [{name: _or_null(value) for name, value in row.items()} for row in rows],
            "chosen": self.chosen,
            "benchmark": self.plan.benchmark,
            "statistics": asdict(self.plan.statistics),
            "published": {name: figures._asdict() for name, figures in self.published.items()},
            "claims": [claim._asdict() for claim in self.claims],
            "failures": self.failures,
            "restarted": self.restarted,
            "notices": list(self.notices),
        }


def _or_null(value: Any) -> Any:
    return None if isinstance(value, float) and math.isnan(value) else value
