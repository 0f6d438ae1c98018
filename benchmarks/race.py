"""Time how long NEXTPP takes to reach the best validation score of each tuned rival from easy-tpp.

    python benchmarks/race.py --data FOLDER [--seeds 3] [--threads 1] [--cap 120] [--tune] [NAME ...]

FOLDER holds benchmarks/, as docs/benchmarks.md describes. Needs the `rivals` extra.
"""

import math
import statistics
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
import pandas as pd
import torch

import nextpp
from nextpp.analysis.rivals import TUNED, RivalResult, RivalSettings, train_rival
from nextpp.events.catalog import Events
from nextpp.events.description import Description, describe
from nextpp.events.sequences import Sequences

TARGET = 0.5
CAP_SECONDS = 120.0
RACERS = ("IFTPP", "NHP", "THP", "ODETPP", "S2P2")
GRID: dict[str, tuple[Any, ...]] = {
    "learning_rate": (3e-3, 1e-2, 3e-2),
    "hidden_size": (32, 64),
    "components": (8, 32, 64),
}


@dataclass(frozen=True)
class Heat:
    """One rival against NEXTPP, with one seed."""

    rival: RivalResult
    seconds: float  # NEXTPP's, to first reach the rival's best validation score; infinite if it never does
    best_validation: float  # NEXTPP's
    test_log_likelihood: float  # NEXTPP's, at its best epoch


@dataclass(frozen=True)
class Race:
    data: str
    rival: str
    heats: tuple[Heat, ...]

    @property
    def rival_seconds(self) -> float:
        return statistics.mean(heat.rival.best.seconds for heat in self.heats)

    @property
    def seconds(self) -> float:
        return statistics.mean(heat.seconds for heat in self.heats)

    @property
    def ratio(self) -> float:
        return self.seconds / self.rival_seconds

    @property
    def met(self) -> bool:
        return self.ratio <= TARGET

    @property
    def capped(self) -> int:
        """How many of the rival's runs the time cap ended."""
        return sum(heat.rival.ending == "capped" for heat in self.heats)


def race(
    data: Path,
    name: str,
    rivals: Sequence[str] = RACERS,
    seeds: int = 3,
    threads: int = 1,
    cap_seconds: float = CAP_SECONDS,
) -> Iterator[Race]:
    """Yields each rival's race as it ends. Reading the files is outside both clocks."""
    events = nextpp.read(data / "benchmarks" / name)
    encoded = _encode(events)
    with _threads(threads):
        _warm_up(rivals)
        ours = [time_nextpp(events, seed) for seed in range(seeds)]
    for rival in rivals:
        heats = []
        for seed, (curve, test) in enumerate(ours):
            with _threads(threads):
                result = train_rival(*encoded, replace(TUNED[name][rival], seed=seed, max_seconds=cap_seconds))
            heats.append(Heat(result, time_to_reach(curve, result.best.validation_log_likelihood), curve.max(), test))
        yield Race(name, rival, tuple(heats))


def time_nextpp(events: Events, seed: int) -> tuple[pd.Series, float]:
    """Validation scores by seconds, and the test score. All of `fit` outside its epochs counts before the first."""
    began = time.monotonic()
    model = nextpp.fit(events, seed=seed, device="cpu")
    whole, history = time.monotonic() - began, model.history
    seconds = history["seconds"] + whole - history["seconds"].iloc[-1]
    return history["validation_log_likelihood"].set_axis(seconds), model.evaluate(events).log_likelihood


def time_to_reach(curve: pd.Series, score: float) -> float:
    return float(min(curve.index[curve >= score], default=math.inf))


def tune(data: Path, name: str, rival: str, threads: int = 1, cap_seconds: float = CAP_SECONDS) -> list[RivalResult]:
    """Every trial, the best on validation first. Each setting in turn is varied around the best so far."""
    encoded = _encode(nextpp.read(data / "benchmarks" / name))
    trials: dict[RivalSettings, RivalResult] = {}
    best = RivalSettings(rival, max_seconds=cap_seconds)
    with _threads(threads):
        _warm_up([rival])
        for field, values in GRID.items():
            if field == "components" and rival != "IFTPP":
                continue
            for value in values:
                if (settings := replace(best, **{field: value})) not in trials:
                    trials[settings] = train_rival(*encoded, settings)
            best = max(trials.values(), key=_validation).settings
    return sorted(trials.values(), key=_validation, reverse=True)


def _validation(trial: RivalResult) -> float:
    return trial.best.validation_log_likelihood


def _encode(events: Events) -> tuple[Sequences, Description]:
    description = describe(events)
    return description.encode(description.conform(events)), description


def _warm_up(rivals: Sequence[str]) -> None:
    """PyTorch imports parts of itself on first use, which would count against whoever ran first."""
    events = nextpp.read(pd.DataFrame({"time": [step**1.5 for step in range(60)], "mark": "a"}))
    for rival in rivals:
        train_rival(*_encode(events), RivalSettings(rival, epochs=1))
    nextpp.fit(events, epochs=1, device="cpu")


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def print_races(races: Iterable[Race]) -> None:
    _print_header(
        "Data", "Rival", "Its best validation", "Its time", "Capped", "NEXTPP's best", "NEXTPP's time to its score",
        "Ratio", f"Target ≤ {TARGET}", "Its test", "NEXTPP's test",
    )  # fmt: skip
    for each in races:
        heats, missed = each.heats, sum(math.isinf(heat.seconds) for heat in each.heats)
        _print_row(
            each.data,
            each.rival,
            _mean(heat.rival.best.validation_log_likelihood for heat in heats),
            f"{each.rival_seconds:.1f} s",
            f"{each.capped} of {len(heats)}" if each.capped else "no",
            _mean(heat.best_validation for heat in heats),
            f"never, in {missed} of {len(heats)}" if missed else f"{each.seconds:.1f} s",
            "" if missed else f"{each.ratio:.2f}",
            "met" if each.met else "missed",
            _mean(heat.rival.test_log_likelihood for heat in heats),
            _mean(heat.test_log_likelihood for heat in heats),
        )


def print_trials(searches: Iterable[tuple[str, list[RivalResult]]]) -> None:
    _print_header("Data", "Rival", *GRID, "Best validation", "Time", "Ending", "Winner")
    for name, trials in searches:
        for trial in trials:
            settings, best = trial.settings, trial.best
            cells = [name, settings.name, f"{settings.learning_rate:g}", str(settings.hidden_size)]
            cells += [str(settings.components) if settings.name == "IFTPP" else ""]
            cells += [f"{best.validation_log_likelihood:.4f}", f"{best.seconds:.1f} s", trial.ending]
            _print_row(*cells, "yes" if trial is trials[0] else "")


def _mean(scores: Iterable[float | None]) -> str:
    known = [score for score in scores if score is not None]
    return f"{statistics.mean(known):.3f}" if known else ""


def _print_header(*names: str) -> None:
    _print_row(*names)
    print("|---" * len(names) + "|")


def _print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(TUNED)))
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rival", "rivals", multiple=True, default=RACERS, type=click.Choice(RACERS), help="Only this rival.")
@click.option("--seeds", default=3, show_default=True, type=click.IntRange(1))
@click.option("--threads", default=1, show_default=True, type=click.IntRange(1))
@click.option("--cap", default=CAP_SECONDS, show_default=True, help="The most seconds for one run of a rival.")
@click.option(
    "--tune", "tuning", is_flag=True, help="Search each rival's settings, with one seed, in place of the race."
)
def main(
    names: tuple[str, ...], data: Path, rivals: tuple[str, ...], seeds: int, threads: int, cap: float, tuning: bool
) -> None:
    names = names or tuple(TUNED)
    try:
        if tuning:
            print_trials((name, tune(data, name, rival, threads, cap)) for name in names for rival in rivals)
        else:
            print_races(each for name in names for each in race(data, name, rivals, seeds, threads, cap))
    except nextpp.NextppError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
