"""A look at events before modelling: how complete a catalog is, or what a log is made of."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nextpp.errors import NextppError
from nextpp.events import completeness, figure_one
from nextpp.events.catalog import Events
from nextpp.events.completeness import BValue
from nextpp.events.coverage import CoverageChange, coverage_change
from nextpp.events.landmarks import large_sequences
from nextpp.events.marks import choose_marks
from nextpp.events.splits import TRAIN, Periods, choose_split
from nextpp.events.times import Floats, format_duration, to_plain


@dataclass(frozen=True, eq=False)
class CatalogFacts:
    """Completeness comes from the rows that would train a model; the b-values from all the complete events."""

    mc: float
    maximum_curvature: float
    b_stability: float | None
    aki_utsu: BValue | None
    b_positive: BValue | None
    frequencies: pd.Series  # before the cut
    over_time: pd.DataFrame  # likewise
    large_sequences: pd.DataFrame
    coverage: CoverageChange | None

    def lines(self) -> dict[str, str]:
        def b(estimate: BValue | None) -> str:
            return f"{estimate.value:.2f} ± {max(estimate.error, 0.01):.2f}" if estimate else "too few events"

        stable = "not reached" if self.b_stability is None else f"M{self.b_stability:g}"
        return {
            "Complete from": f"M{self.mc:g}",
            "Maximum curvature": f"M{self.maximum_curvature:g}",
            "b-stability": stable,
            "b-value, Aki–Utsu": b(self.aki_utsu),
            "b-positive": b(self.b_positive),
        }

    def to_dict(self) -> dict[str, Any]:
        estimates = {"aki_utsu": self.aki_utsu, "b_positive": self.b_positive}
        return {
            "completeness": {name: getattr(self, name) for name in ("mc", "maximum_curvature", "b_stability")},
            "b_value": {name: each and each._asdict() for name, each in estimates.items()},
            "stable_region": self.coverage and self.coverage.stable_region,
        }


@dataclass(frozen=True, eq=False)
class LogFacts:
    mark_counts: pd.Series  # the commonest first
    lengths: pd.Series  # of the sequences, in events
    gaps: Floats  # within sequences
    time_unit: str

    def lines(self) -> dict[str, str]:
        lines = {"Marks": f"{len(self.mark_counts):,}", "Sequences": f"{len(self.lengths):,}"}
        if len(self.lengths) > 1:
            lines["Median length"] = f"{self.lengths.median():,.0f} events"
        if len(self.gaps):
            lines["Median gap"] = format_duration(float(np.median(self.gaps)), self.time_unit)
        return lines

    def to_dict(self) -> dict[str, Any]:
        levels = {"shortest": 0, "median": 0.5, "longest": 1}
        gaps = (
            {name: float(np.quantile(self.gaps, level)) for name, level in levels.items()} if len(self.gaps) else None
        )
        return {"mark_counts": self.mark_counts.to_dict(), "gaps": gaps}


@dataclass(frozen=True, eq=False)
class Survey:
    events: Events  # with the cut at completeness made and counted
    facts: CatalogFacts | LogFacts | None  # None when no events are left
    notices: tuple[str, ...]

    def lines(self) -> dict[str, str]:
        """The main facts, for reading."""
        events = self.events
        if not self.facts:
            return {"Events kept": "0"}
        first, last = (str(to_plain(time, events.dated)) for time in (events.times.min(), events.times.max()))
        return {"Events kept": f"{len(events):,}", "First": first, "Last": last, **self.facts.lines()}

    def to_dict(self) -> dict[str, Any]:
        """What `nextpp inspect --json` prints."""
        return self.events.summary() | (self.facts.to_dict() if self.facts else {}) | {"notices": list(self.notices)}


def inspect(events: Events) -> Survey:
    """Describe events as training with the default split would see them."""
    if not len(events):
        return Survey(events, None, events.report.notices)
    rows = _training_rows(events)
    training = events.table.loc[rows, ["magnitude" if events.seismic else "mark"]]
    if not events.seismic:
        ids = events.table["sequence"].cat.codes.to_numpy()
        counts, lengths = (
            events.table[name].value_counts().loc[lambda each: each > 0] for name in ("mark", "sequence")
        )
        facts = LogFacts(counts, lengths, np.diff(events.times)[np.diff(ids) == 0], events.time_unit)
        declared = "part" in events.table or figure_one.is_in(events)  # a benchmark's marks are fixed
        pooling = [] if declared else choose_marks(training["mark"]).notices
        return Survey(events, facts, (*events.report.notices, *pooling))

    sample = training["magnitude"].to_numpy()
    mc, step = (
        completeness.choose_mc(sample, events.times[rows], events.source.options.mc),
        completeness.rounding_step(sample),
    )
    if len(sample) < completeness.FEWEST_EVENTS:  # too few to say that any event is below completeness
        mc = completeness.choose_mc(events.table["magnitude"].to_numpy(), events.times, -10)
    complete = events.filter(mc=mc)
    if not len(complete):
        return inspect(complete)
    ordered, kept = (
        events.table[["time", "magnitude"]].sort_values("time", kind="stable"),
        complete.table["magnitude"].to_numpy(),
    )
    catalog = CatalogFacts(
        mc,
        completeness.maximum_curvature(sample),
        completeness.b_stability(sample, step),
        completeness.aki_utsu(kept, mc, step),
        completeness.b_positive(kept, step),
        completeness.frequencies(ordered["magnitude"].to_numpy()),
        completeness.completeness_over_time(ordered["time"], ordered["magnitude"].to_numpy()),
        large_sequences(complete),
        coverage_change(complete),
    )
    notices = list(events.report.notices)
    if near := int(complete.table.get("near_duplicate", pd.Series()).sum()):
        notices.append(
            f"Near-duplicates are flagged and kept: {near:,}. To leave them out, use --drop-near-duplicates."
        )
    if (threshold := completeness.highest_threshold(kept, complete.times)) > mc + completeness.THRESHOLD_MARGIN:
        notices.append(
            f"For part of its time this catalog has nothing below M{threshold:g}. "
            f"To cut it all alike, use --mc {threshold:g}."
        )
    if catalog.coverage:
        notices.append(catalog.coverage.notice(events.dated))
    return Survey(complete, catalog, tuple(notices))


def _training_rows(events: Events) -> np.ndarray:
    """Those of the default split; all rows, where there are too few to split."""
    with suppress(NextppError):
        if (rows := choose_split(events, Periods()).parts(events) == TRAIN).any():
            return rows
    return np.ones(len(events), bool)
