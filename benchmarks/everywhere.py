"""Every feature, timed through the library, the command line and the page, on small and large simulated inputs."""

import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.parse import parse_qs, urlsplit

import pandas as pd

import nextpp
from benchmarks import pages
from benchmarks.inputs import INPUTS, catalog
from benchmarks.report import print_header, print_row, seconds
from nextpp import figures
from tests.dashboard import Tab

T = TypeVar("T")

DATES, FUTURES = 8, 100  # of a backtest, which takes time in proportion to both


class Timing(NamedTuple):
    feature: str
    way: str
    seconds: float
    goal: float | None = None

    def __str__(self) -> str:
        figure = f"{self.seconds:.2f}" if self.seconds < 1 else f"{self.seconds:.1f}"
        return f"**{figure}**" if self.goal and self.seconds > self.goal else figure


def through_library(path: Path) -> Iterator[Timing]:
    """With its imports done. A view includes drawing it, and the first also prepares the events for the rest."""
    timings = []

    def timed(feature: str, work: Callable[[], T]) -> T:
        results: list[T] = []
        timings.append(Timing(feature, "library", seconds(lambda: results.append(work()), 1)))
        return results[0]

    events = timed("Read and inspect", lambda: nextpp.inspect(nextpp.read(path))).events
    timed("Export the events", lambda: nextpp.export(events, path.with_name("library.csv")))
    model = timed("Train", lambda: nextpp.fit(events, out=path.with_name("library-run")))
    explorer = model.explore(events)
    timed("Intensity", lambda: figures.intensity(explorer.curve()))
    first = explorer.window()["event"].iloc[0]
    timed("What if", lambda: explorer.what_if(remove=[first]).intensity())
    timed("Attention", lambda: (explorer.attention(), explorer.concentration()))
    timed("Latent", lambda: (explorer.latents(), explorer.paths()))
    timed("Evaluate", lambda: model.evaluate(events))
    timed("Forecast", lambda: nextpp.export(model.forecast(events), path.with_name("library.html")))
    timed("Backtest", lambda: model.backtest(events, dates=DATES, futures=FUTURES))
    timed("Study", lambda: nextpp.study(events, path.with_name("library-study"), models="nextpp", seeds=1, epochs=1))
    return iter(timings)


def through_commands(path: Path) -> Iterator[Timing]:
    """Each starts Python and reads the file."""
    commands = {
        "Read and inspect": "inspect DATA",
        "Export the events": "clean DATA --out command.csv",
        "Train": "train DATA --out run",
        "Evaluate": "evaluate run DATA",
        "Forecast": "forecast run DATA --out command.html",
        "Backtest": f"backtest run DATA --dates {DATES} --futures {FUTURES}",
        "Study": "study DATA --out study --models nextpp --seeds 1 --epochs 1",
    }
    for feature, command in commands.items():
        arguments = [sys.executable, "-m", "nextpp", *command.replace("DATA", path.name).split()]
        run = partial(subprocess.run, arguments, cwd=path.parent, check=True, capture_output=True)
        yield Timing(feature, "command", seconds(run, 1))


def through_pages(path: Path) -> Iterator[Timing]:
    """On a new server, in the order in which an analyst would go."""
    with pages.dashboard(path.parent) as tab:
        tab.open("data")
        yield Timing("Read and inspect", "page", pages.uploading(tab, path), pages.PAGE_GOAL)
        yield Timing("Export the events", "page", seconds(lambda: tab.saved("CSV"), 1))
        tab.go("Train")
        yield Timing("Train", "page", pages.pressing(tab, "Train", until="Download the model"))
        for page in ("Overview", *pages.CONTROLS):
            feature = _FEATURES.get(page, page)
            yield Timing(feature, "page opens", pages.visit(tab, page), pages.PAGE_GOAL)
            if page in pages.CONTROLS:
                yield Timing(feature, "a control", pages.control(tab, page), pages.RESPONSE_GOAL)
        yield from _long_work(tab)


_FEATURES = {"Data": "Read and inspect", "Compare": "Study"}


def _long_work(tab: Tab) -> Iterator[Timing]:
    chosen = parse_qs(urlsplit(tab.page.url).query)
    tab.open(f"intensity?data={chosen['data'][0]}&model={chosen['model'][0]}")  # with the controls as they began
    yield Timing("What if", "page opens", pages.opening_tab(tab, "What if"), pages.PAGE_GOAL)
    tab.go("Forecast")
    yield Timing("Forecast", "page", pages.pressing(tab, "Sample futures"))
    tab.go("Evaluate")
    tab.page.get_by_role("tab", name="Backtest").click()
    tab.settle()
    tab.fill("Regular forecasts", str(DATES))
    tab.fill("Futures for each", str(FUTURES))
    yield Timing("Backtest", "page", pages.pressing(tab, "Run the backtest"))
    tab.go("Compare")
    tab.page.get_by_text("Run a study on the chosen data").click()
    tab.fill("Seeds", "1")
    tab.fill("Epochs", "1")
    tab.choose("Models", "NEXTPP")
    tab.page.keyboard.press("Escape")
    yield Timing("Study", "page", pages.pressing(tab, "Start the study"))


def report(inputs: Sequence[str] = tuple(INPUTS)) -> None:
    """Print the seconds, a column an input. Bold marks a page that misses its goal."""
    small = nextpp.read(catalog(300))
    figures.intensity(nextpp.fit(small, epochs=1).curve(small))  # so that no feature pays for imports
    columns = {}
    for name in inputs:
        with pages.scratch_home() as folder:
            INPUTS[name]().to_csv(path := folder / "events.csv", index=False)
            ways = (through_library, through_commands, through_pages)
            columns[name] = {(each.feature, each.way): str(each) for way in ways for each in way(path)}
    table = pd.DataFrame(columns)
    print_header("Feature", "Through", *table)
    for feature in table.index.unique(0):
        for place, (way, cells) in enumerate(table.loc[[feature]].droplevel(0).iterrows()):
            print_row("" if place else feature, way, *cells)
