"""How long NEXTPP takes to reach the best validation score of each tuned rival from easy-tpp, on one thread.

Run as a command, this file searches the rivals' settings, with one seed: python -m benchmarks.race --data FOLDER
"""

import math
import statistics
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
import pandas as pd

import nextpp
from benchmarks.report import Row, print_header, print_row
from nextpp.analysis.rivals import RIVALS, TUNED, RivalResult, RivalSettings, train_rival
from nextpp.events.catalog import Events
from nextpp.events.description import Description, describe
from nextpp.events.sequences import Sequences
from nextpp.model.devices import threads

TARGET = 0.5
CAP_SECONDS = 60.0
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
    cap_seconds: float = CAP_SECONDS,
) -> Iterator[Race]:
    """Yields each rival's race as it ends. Reading the files is outside both clocks."""
    events = nextpp.read(data / "benchmarks" / name)
    encoded = _encode(events)
    with threads(1):
        _warm_up(rivals)
        ours = [time_nextpp(events, seed) for seed in range(seeds)]
    for rival in rivals:
        heats = []
        for seed, curve in enumerate(ours):
            with threads(1):
                result = train_rival(*encoded, replace(TUNED[name][rival], seed=seed, max_seconds=cap_seconds))
            heats.append(Heat(result, time_to_reach(curve, result.best.validation_log_likelihood)))
        yield Race(name, rival, tuple(heats))


def time_nextpp(events: Events, seed: int) -> pd.Series:
    """Validation scores by seconds. All of `fit` outside its epochs counts before the first."""
    began = time.monotonic()
    model = nextpp.fit(events, seed=seed, device="cpu")
    whole, history = time.monotonic() - began, model.history
    seconds = history["seconds"] + whole - history["seconds"].iloc[-1]
    return history["validation_log_likelihood"].set_axis(seconds)


def time_to_reach(curve: pd.Series, score: float) -> float:
    return float(min(curve.index[curve >= score], default=math.inf))


def tune(data: Path, name: str, rival: str, cap_seconds: float = CAP_SECONDS) -> list[RivalResult]:
    """Every trial, the best on validation first. Each setting in turn is varied around the best so far."""
    encoded = _encode(nextpp.read(data / "benchmarks" / name))
    trials: dict[RivalSettings, RivalResult] = {}
    best = RivalSettings(rival, max_seconds=cap_seconds)
    with threads(1):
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


def rows(data: Path, seeds: int, cap_seconds: float) -> Iterator[Row]:
    for each in (each for name in TUNED for each in race(data, name, seeds=seeds, cap_seconds=cap_seconds)):
        heats, missed = each.heats, sum(math.isinf(heat.seconds) for heat in each.heats)
        score = statistics.mean(heat.rival.best.validation_log_likelihood for heat in heats)
        what = f"{each.data.title()}, time to {each.rival}'s best ({score:.3f})"
        measured = f"{each.ratio:.2f} ({each.seconds:.1f} s against {each.rival_seconds:.1f} s)"
        measured = f"never, with {missed} of {len(heats)} seeds" if missed else measured
        capped = f"; {each.capped} of its {len(heats)} runs capped at {cap_seconds:g} s" if each.capped else ""
        yield what, f"≤ {TARGET} of its time", measured + capped, each.met


def print_trials(searches: Iterable[tuple[str, list[RivalResult]]]) -> None:
    print_header("Data", "Rival", *GRID, "Best validation", "Time", "Ending", "Winner")
    for name, trials in searches:
        for trial in trials:
            settings, best = trial.settings, trial.best
            cells = [name, settings.name, f"{settings.learning_rate:g}", str(settings.hidden_size)]
            cells += [str(settings.components) if settings.name == "IFTPP" else ""]
            cells += [f"{best.validation_log_likelihood:.4f}", f"{best.seconds:.1f} s", trial.ending]
            print_row(*cells, "yes" if trial is trials[0] else "")


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(TUNED)))
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rival", "rivals", multiple=True, default=RACERS, type=click.Choice(RIVALS), help="Only this rival.")
@click.option("--cap", default=CAP_SECONDS, show_default=True, help="The most seconds for one trial.")
def main(names: tuple[str, ...], data: Path, rivals: tuple[str, ...], cap: float) -> None:
    print_trials((name, tune(data, name, rival, cap_seconds=cap)) for name in names or TUNED for rival in rivals)


if __name__ == "__main__":
    main()
