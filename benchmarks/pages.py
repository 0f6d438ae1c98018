"""Time the dashboard in Chromium: the first paint, and how soon each page opens and answers a control.

    python benchmarks/pages.py --data FOLDER [--repeats 3]

FOLDER holds catalogs/scedc_1981-2019.csv, as docs/benchmarks.md describes. Needs a checkout that is installed with the
`dev` extra, and `chromium` on the PATH.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click

from nextpp.events.description import describe
from nextpp.events.options import ReadOptions
from nextpp.model.settings import choose_settings
from nextpp.runs.datasets import Dataset
from nextpp.runs.library import start_training
from tests.dashboard import STREAMLIT, Tab, browsing, serving, wait_until
from tests.needs import free_port

FIRST_PAINT_GOAL, RESPONSE_GOAL = 3.0, 0.5

# The select box that is tried on each page after Overview; None for its tabs.
CONTROLS = {
    "Data": "Jump to a large sequence",
    "Train": "Preset",
    "Intensity": "Events",
    "Attention": "Head",
    "Latent": "Dimension",
    "Evaluate": None,
    "Forecast": "Issue time",
}

# From a click to the last change that it causes on the page, by the browser's clock.
_WATCH = """() => {
    window.clicked = window.changed = null;
    if (window.watching) return;
    window.watching = true;
    document.addEventListener("pointerdown", () => (window.clicked = performance.now()), true);
    const note = () => (window.changed = performance.now());
    const counts = ({target}) => target.closest("[data-testid=stMain]") && !target.closest("[data-testid=stProgress]");
    new MutationObserver(all => all.some(counts) && note()).observe(document.body, {subtree: true, childList: true});
    const app = document.querySelector("[data-testid=stApp]");
    new MutationObserver(note).observe(app, {attributeFilter: ["data-test-script-state"]});
}"""
_ANSWERED = """() =>
    document.querySelector("[data-testid=stApp]").dataset.testScriptState == "notRunning"
    && performance.now() - Math.max(window.changed, window.clicked) > 800
    && {seconds: Math.max(window.changed - window.clicked, 0) / 1000}"""
_PAINTED = "() => document.querySelector('.st-key-glance .scatterlayer .trace') && performance.now() / 1000"


def response(tab: Tab, action: Callable[[], object]) -> float:
    tab.page.evaluate(_WATCH)
    action()
    return tab.page.wait_for_function(_ANSWERED, polling=100).json_value()["seconds"]


@contextmanager
def dashboard(folder: Path) -> Iterator[tuple[Tab, float]]:
    """A browser with an empty cache, and a new server with the seconds that it took to listen."""
    port = free_port()
    with browsing(port) as tab:
        began = time.monotonic()
        with serving(STREAMLIT, port, folder):
            yield tab, time.monotonic() - began


def first_paint(folder: Path) -> tuple[float, float, float]:
    """The server's start; then, from the request, the first chart and the whole Overview."""
    with dashboard(folder) as (tab, started):
        tab.page.goto(tab.url, wait_until="commit")
        painted = tab.page.wait_for_function(_PAINTED).json_value()
        tab.chart("first_attention")
        return started, painted, tab.page.evaluate("performance.now() / 1000")


def visit(tab: Tab, page: str) -> float:
    return response(tab, tab.page.get_by_test_id("stSidebarNav").get_by_role("link", name=page).click)


def choose(tab: Tab, label: str, option: int | str) -> float:
    tab.page.get_by_role("combobox", name=label).first.click()
    options = tab.page.get_by_role("option", name=option if isinstance(option, str) else None)
    options.first.wait_for()
    return response(tab, options.nth(0 if isinstance(option, str) else min(option, options.count() - 1)).click)


def control(tab: Tab, page: str, turn: int) -> float:
    """Go to the second option of the page's select box or tabs, and on the next turn back to the first."""
    if label := CONTROLS[page]:
        return choose(tab, label, 1 - turn % 2)
    return response(tab, tab.page.get_by_role("tab").nth(1 - turn % 2).click)


def page_times(tab: Tab, data: str, repeats: int) -> Iterator[tuple[str, float, float, float | None]]:
    """Each page's first visit, a later one, and its control."""
    first = {"Overview": choose(tab, "Data", data)} | {page: visit(tab, page) for page in CONTROLS}
    yield "Overview", first["Overview"], visit(tab, "Overview"), None
    for page in CONTROLS:
        yield (
            page,
            first[page],
            visit(tab, page),
            statistics.median(control(tab, page, turn) for turn in range(repeats)),
        )


def store_large(data: Path) -> Dataset:
    """The whole SCEDC catalog, with a model of it. One epoch will do, since only speed is measured."""
    path = data / "catalogs" / "scedc_1981-2019.csv"
    stored = replace(Dataset.upload([(path.name, path.read_bytes())]), options=ReadOptions(mc=2))
    run = start_training(stored, describe(stored.read()), choose_settings(epochs=1), "cpu")
    wait_until(lambda: not run.status.active, 600)
    return stored


def _cell(seconds: float | None, goal: float | None = None) -> str:
    return "" if seconds is None else f"{seconds:.2f} s{' (missed)' * bool(goal and seconds > goal)}"


def _row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


@click.command(help=__doc__)
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--repeats", default=3, show_default=True, type=click.IntRange(1), help="Each figure is their median.")
def main(data: Path, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["NEXTPP_HOME"] = str(folder / "home")
        started, painted, whole = map(
            statistics.median, zip(*(first_paint(folder) for _ in range(repeats)), strict=True)
        )
        print(f"| Server listens | First chart (goal {FIRST_PAINT_GOAL:g} s) | Whole Overview |\n|---|---|---|")
        _row(_cell(started), _cell(painted, FIRST_PAINT_GOAL), _cell(whole))

        print(f"\n| Events | Page | First visit | Later visit | A control (goal {RESPONSE_GOAL:g} s) |\n{'|---' * 5}|")
        for dataset in (Dataset("ridgecrest-2019"), store_large(data)):
            size = f"{len(dataset.read()):,}"
            with dashboard(folder) as (tab, _):
                tab.open()
                for page, first, later, answer in page_times(tab, dataset.title, repeats):
                    _row(size, page, _cell(first), _cell(later), _cell(answer, RESPONSE_GOAL))


if __name__ == "__main__":
    main()
