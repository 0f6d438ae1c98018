"""Forecasts at past times, each from the events before it, scored against what followed."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nextpp.analysis.forecasts import plan, verification
from nextpp.analysis.forecasts.request import Sampling, usual_days, window_lengths
from nextpp.analysis.forecasts.rival import Rival
from nextpp.analysis.forecasts.scorecard import Backtest
from nextpp.analysis.forecasts.simulation import Issue, Progress, Simulation, part_of
from nextpp.analysis.forecasts.wording import cap_notices
from nextpp.analysis.names import BASELINES
from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.completeness import FEWEST_EVENTS
from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.events.splits import TEST, part_named
from nextpp.events.times import UNITS_A_DAY, Ints, format_duration, to_axis
from nextpp.events.transfer import is_familiar, transfer
from nextpp.limits import MAX_BACKTEST_FUTURES, check_limit
from nextpp.model.process import History, Process

_LEAD_EVENTS = 20  # that a lone sequence needs before its first forecast; a long one waits for enough to find its mc

_ISSUES_A_JOB = 16

# Gives the number and result of each job as it ends, having run them elsewhere.
Spread = Callable[[Callable[[Any], pd.DataFrame], Sequence[Any]], Iterator[tuple[int, pd.DataFrame]]]


class _Job(NamedTuple):
    """Some of one model's forecasts. It has its own random stream, so it gives the same wherever it runs."""

    process: Process
    places: Ints  # among the issues
    familiar: bool


@dataclass(frozen=True)
class Design:
    split: str = "test"
    days: float | None = None  # of the regular forecasts
    dates: int = 80
    mainshock_magnitude: float | None = None
    min_magnitude: float | None = None

    def __post_init__(self) -> None:
        if not math.isfinite(self.mainshock_magnitude or 0):
            raise NextppError("The mainshock magnitude must be a finite number, such as 5.5.")


def backtest(
    process: Process,
    events: Events,
    design: Design,
    sampling: Sampling,
    progress: Progress | None,
    spread: Spread | None = None,
) -> Backtest:
    trained, part = process.description, part_named(design.split)
    trained.check_kind(events)
    start, end = _bounds(trained, events, part)
    description = (
        transfer(trained, events.where(events.times <= start)) if sampling.adapt and math.isfinite(start) else trained
    )
    description = replace(description, endings=None)  # a window is tested only where its sequence goes on
    events = description.conform(events)
    sequences = description.encode(events)
    rows = sequences.scored(part)
    rows = rows[sequences.times[rows] > start]
    spans = plan.periods(sequences, rows, start, end)
    window = _regular_window(description, spans, design.days)
    least, issues, sizes = plan.after_mainshocks(description, sequences, spans, design.mainshock_magnitude)
    kinds = ["after_mainshocks"] * len(issues)
    issues += plan.regular(sequences, spans, window, max(design.dates, 0))
    if not issues:
        raise NextppError(
            f"The {design.split} split has no room for a forecast of {format_duration(window, events.time_unit)}; the "
            f"model's data was {trained.split.describe(trained.dated)}. Try --split all, or shorter --days."
        )
    check_limit(len(issues) * sampling.futures, MAX_BACKTEST_FUTURES, "futures in a backtest", "Ask for fewer.")
    lowest = _lowest_magnitude(description, design.min_magnitude)

    shared = pd.DataFrame(
        {
            "kind": kinds + ["regular"] * (len(issues) - len(kinds)),
            "sequence": events.table["sequence"].to_numpy()[sequences.table_rows[[issue.row for issue in issues]]],
            "issue_time": to_axis(np.array([issue.time for issue in issues]), events.dated),
            "mainshock": pd.Series(sizes, dtype=float).reindex(range(len(issues))),
        }
    )
    notices = []
    if part != TEST and trained.begins_in(events):
        notices.append("The model was fitted or chosen on some of these events, so this flatters it.")
    alone, familiar = process.name in BASELINES, is_familiar(description, events)
    moved = process.moved_to(description)
    jobs = _jobs(moved.cpu() if spread else moved, np.arange(len(issues)), familiar)
    if not alone:
        rival = Rival(description, sequences, rows, issues, familiar)
        for served, fitted in rival.fits():
            part_of(progress, 0, 0)(0)  # a chance to stop
            jobs += _jobs(fitted, served, True)
        notices += rival.notices
    scores = _run(jobs, partial(_score_job, sequences, issues, sampling, lowest), progress, spread)
    capped = {name: int(scored["capped_futures"].sum()) for name, scored in scores.items()}
    notices += cap_notices(capped, len(issues) * sampling.futures, sampling.max_events)
    return Backtest(
        pd.concat([shared.assign(model=name).join(scored) for name, scored in scores.items()], ignore_index=True),
        tuple(scores),
        description,
        {"after_mainshocks": description.day, "regular": window},
        least,
        lowest,
        sampling,
        tuple(notices),
    )


def _bounds(description: Description, events: Events, part: int | None) -> tuple[float, float]:
    """Of the forecasts' times, where the split or a lone sequence sets any."""
    split, start, end = description.split, -math.inf, math.inf
    if len(events.require_any().sequences) == 1:
        lead = max(_LEAD_EVENTS, min(len(events) // 10, FEWEST_EVENTS))
        start, end = float(events.times[min(lead, len(events)) - 1]), events.last_known
    if split.by == "time" and part is not None:
        edges = (split.train_start, split.val_start, split.test_start, split.test_end)
        start = max(start, -math.inf if edges[part] is None else edges[part] or 0.0)
        end = min(end, math.inf if edges[part + 1] is None or math.isinf(end) else edges[part + 1] or 0.0)
    return start, end


def _regular_window(description: Description, spans: list[plan.Period], days: float | None) -> float:
    """By default a week, or a log's middle window; but at most a quarter of a usual period."""
    unit = UNITS_A_DAY.get(description.time_unit, 1)
    if days is not None:
        return float(window_lengths(days, description)[0]) * unit
    room = float(np.median([span.end - span.start for span in spans] or [0])) / unit / 4
    return min(usual_days(description)[1], float(f"{room:.1g}") or math.inf) * unit


def _lowest_magnitude(description: Description, asked: float | None) -> float | None:
    law = description.law
    if asked is not None and not (law and law.mc <= asked < law.max_magnitude):
        allowed = (
            f"from M{law.mc:g} to below M{law.max_magnitude:g}" if law else "left out for events without magnitudes"
        )
        raise NextppError(f"The least magnitude to count must be {allowed}.")
    return law.mc if law and asked is None else asked


def _jobs(process: Process, places: Ints, familiar: bool) -> list[_Job]:
    return [_Job(process, places[at : at + _ISSUES_A_JOB], familiar) for at in range(0, len(places), _ISSUES_A_JOB)]


def _run(
    jobs: list[_Job], work: Callable[..., pd.DataFrame], progress: Progress | None, spread: Spread | None
) -> dict[str, pd.DataFrame]:
    """Each model's rows."""
    costs = np.array([len(job.places) * (2 if job.process.layers else 1) for job in jobs])
    frames: dict[int, pd.DataFrame] = {}
    if spread:
        for number, frame in spread(work, jobs):
            frames[number] = frame
            part_of(progress, 0, 1)(costs[list(frames)].sum() / costs.sum())
    else:
        edges = np.append(0, costs.cumsum()) / costs.sum()
        for number, job in enumerate(jobs):
            frames[number] = work(job, part_of(progress, *edges[number : number + 2].tolist()))
    return {
        name: pd.concat([frames[number] for number, job in enumerate(jobs) if job.process.name == name])
        for name in dict.fromkeys(job.process.name for job in jobs)
    }


def _score_job(
    sequences: Sequences,
    issues: list[Issue],
    sampling: Sampling,
    lowest: float | None,
    job: _Job,
    progress: Progress | None = None,
) -> pd.DataFrame:
    own = replace(sampling, seed=(sampling.seed + 1_000_003 * int(job.places[0])) % 2**32)
    simulation = Simulation(History(job.process, sequences), [issues[place] for place in job.places], own)
    return _score(simulation, job.familiar, lowest, part_of(progress, 0, 1)).set_axis(job.places)


def _score(simulation: Simulation, familiar: bool, lowest: float | None, progress: Progress) -> pd.DataFrame:
    """A row for each issue. Futures and what happened are cut at the same magnitude."""
    sampling, sequences, law = (
        simulation.sampling,
        simulation.history.sequences,
        simulation.history.process.description.law,
    )
    bins = int((law.max_magnitude - lowest) / verification.BIN_WIDTH) + 1 if law and lowest is not None else 1

    def binned(magnitudes: np.ndarray) -> np.ndarray:
        return verification.magnitude_bins(magnitudes, lowest or 0.0).clip(-1, bins - 1)

    # The last column is for smaller earthquakes.
    histograms = np.zeros((len(simulation.issues) * sampling.futures, bins + 1), np.int32)
    capped = np.zeros(len(histograms), bool)
    simulation.adapt(familiar, part_of(progress, 0, 0.3))
    no_kinds = np.empty((len(simulation.history.process.description.marks), 0))
    for drawn in simulation.run(sampling.max_events + 1, part_of(progress, 0.3, 1), no_kinds):
        beyond = drawn.numbers > sampling.max_events
        capped[drawn.futures[beyond]] = True
        np.add.at(histograms, (drawn.futures[~beyond], binned(drawn.magnitudes[~beyond])), np.int32(1))

    rows = []
    for index, issue in enumerate(simulation.issues):
        own = slice(index * sampling.futures, (index + 1) * sampling.futures)
        later = binned(_followed(sequences, issue) + (law.mc if law else 0))
        observed, counts = np.bincount(later[later >= 0], minlength=bins), histograms[own, :-1].sum(1)
        total = int(observed.sum())
        low, median, high = np.quantile(counts, [0.025, 0.5, 0.975], method="inverted_cdf").tolist()
        delta_1, delta_2 = verification.number_test(counts, total)
        rows.append(
            {
                **{"observed": total, "low": low, "median": median, "high": high},
                "log_crps": verification.crps(np.log1p(counts), math.log1p(total)),
                "crps": verification.crps(counts, total),
                **{"delta_1": delta_1, "delta_2": delta_2},
                "magnitude_quantile": verification.magnitude_test(histograms[own, :-1], observed) if law else np.nan,
                "capped_futures": int(capped[own].sum()),
            }
        )
    return pd.DataFrame(rows)


def _followed(sequences: Sequences, issue: Issue) -> np.ndarray:
    """The magnitudes, above completeness, of the events in a forecast's window."""
    later = slice(issue.row + 1, np.searchsorted(sequences.sequence_ids, sequences.sequence_ids[issue.row], "right"))
    return sequences.magnitudes[later][sequences.times[later] <= issue.time + issue.horizon]
