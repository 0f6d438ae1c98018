"""The forecast targets, with default settings. Each seed trains its own models and draws its own futures."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import nextpp
from benchmarks.cases import CASES
from benchmarks.report import Row
from nextpp.analysis.forecasts.outcome import Count
from nextpp.analysis.forecasts.scorecard import Backtest
from nextpp.analysis.forecasts.wording import figure, span
from nextpp.events.catalog import Events

FUTURES = 300  # for each forecast but the timed one
RIDGECREST = "2019-07-06 04:19:53"  # an hour after the M7.1
PUBLISHED_ETAS = {"SCEDC": 2.489, "San Jacinto": 1.132}


class Short(NamedTuple):
    file: str
    mc: float
    at: str
    days: int
    most: int | None = None  # for the median; otherwise the range must hold what followed


SHORT = (
    Short("ridgecrest_2019.csv", 2.5, "2019-07-13", 7),
    Short("ridgecrest_2019.csv", 3.5, "2019-07-07", 7),
    Short("olancha_2009.csv", 2.5, "2009-10-03 02:16", 7),
    Short("olancha_2009.csv", 2.5, "2009-10-10", 21, most=20),
)


def rows(data: Path, seeds: int) -> Iterator[Row]:
    yield from _published_etas(data)
    events, periods = CASES["California"].read(data), CASES["California"].periods
    models = [nextpp.fit(events, seed=seed, **periods) for seed in range(seeds)]
    design: dict[str, Any] = {"mainshock_magnitude": 5.5, "futures": FUTURES}
    plain = nextpp.baseline("etas", events, **periods).backtest(events, dates=0, adapt=False, **design)
    yield from _backtests([model.backtest(events, seed=seed, **design) for seed, model in enumerate(models)], plain)
    yield from _ridgecrest(models, events)
    for case in SHORT:
        yield from _short(case, nextpp.read(data / "catalogs" / case.file, mc=case.mc), models)


def _published_etas(data: Path) -> Iterator[Row]:
    for name, published in PUBLISHED_ETAS.items():
        events = CASES[name].read(data)
        score = nextpp.baseline("etas", events, **CASES[name].periods).evaluate(events).time_log_likelihood
        yield (
            f"{name}: our ETAS's time log-likelihood",
            f"≥ {published} − 0.01",
            f"{score:.3f}",
            score >= published - 0.01,
        )


def _backtests(results: list[Backtest], plain: Backtest) -> Iterator[Row]:
    """The targets are judged against ETAS that adapts as NEXTPP does. `plain` shows what that adaptation gives ETAS."""

    def score(kind: str, model: str, name: str, among: list[Backtest] = results) -> float:
        return mean(result.scores(kind, model)[name] or 0.0 for result in among)

    for kind, label, most, (low, high) in (
        ("after_mainshocks", "after mainshocks", 0.75, (0.85, 1)),
        ("regular", "at regular dates", 1, (0.9, 0.98)),
    ):
        what = f"California, {results[0].count(kind)} forecasts {label}"
        ours, theirs = (score(kind, model, "log_crps") for model in ("nextpp", "etas"))
        measured = f"{ours / theirs:.2f} × ({ours:.3f} against {theirs:.3f})"
        if plain.count(kind):
            measured += f"; {ours / score(kind, 'etas', 'log_crps', [plain]):.2f} × ETAS without adaptation"
        yield f"{what}: log CRPS", f"≤ {most} × ETAS", measured, ours <= most * theirs
        ours, theirs = (score(kind, model, "coverage") for model in ("nextpp", "etas"))
        yield f"{what}: coverage", f"{low:.0%} to {high:.0%}", f"{ours:.1%} (ETAS {theirs:.1%})", low <= ours <= high
    capped = max(score(kind, "nextpp", "capped") for kind in results[0].windows)
    yield "California: futures that hit the cap, in the worse kind", "< 1%", f"{capped:.2%}", capped < 0.01


def _ridgecrest(models: list[nextpp.Model], events: Events) -> Iterator[Row]:
    counts, began = [], time.monotonic()
    for seed, model in enumerate(models):
        counts.append(model.forecast(events, at=RIDGECREST, days=1, seed=seed, compare=False).windows[0].count)
    seconds = (time.monotonic() - began) / len(models)
    near = all(_holds(count) and 1 / 1.5 <= count.median / (count.observed or 1) <= 1.5 for count in counts)
    target = f"holds {counts[0].observed:,}; median within 1.5 ×"
    yield "California: the day after Ridgecrest", target, _listed(counts), near
    yield "Its 1,000 futures, with adaptation", "≤ 15 s", f"{seconds:.1f} s", seconds <= 15


def _short(case: Short, events: Events, california: list[nextpp.Model]) -> Iterator[Row]:
    own = [nextpp.fit(events.filter(end=case.at), seed=seed) for seed in range(len(california))]
    options: dict[str, Any] = {"at": case.at, "days": case.days, "futures": FUTURES, "compare": False}
    for name, models in {"trained on its earlier rows": own, "the California model": california}.items():
        counts = [model.forecast(events, seed=seed, **options).windows[0].count for seed, model in enumerate(models)]
        yield (
            f"{case.file}, M≥{case.mc}, {case.days} days from {case.at}: {name}",
            f"median ≤ {case.most}" if case.most else f"holds {counts[0].observed}",
            _listed(counts),
            all(count.median <= case.most if case.most else _holds(count) for count in counts),
        )


def _holds(count: Count) -> bool:
    return count.observed is not None and count.low <= count.observed <= count.high


def _listed(counts: list[Count]) -> str:
    """Each seed's median and 95% range."""
    return "; ".join(f"{figure(count, 'median')} ({span(count)})" for count in counts)
