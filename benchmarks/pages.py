"""Time the dashboard in Chromium: the first paint, and how soon each page opens and answers a control.

Needs `chromium` on the PATH.
"""

import os
import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

from benchmarks.cases import CASES
from benchmarks.report import Row
from nextpp.events.description import describe
from nextpp.events.options import ReadOptions
from nextpp.model.settings import choose_settings
from nextpp.runs.datasets import Dataset
from nextpp.runs.library import start_training
from tests.dashboard import STREAMLIT, Tab, browsing, serving, wait_until
from tests.needs import free_port

PAGE_GOAL, RESPONSE_GOAL = 3.0, 0.5
REPEATS = 3  # of the first paint and of each control; a figure is their median
_LONGEST_MILLISECONDS = 400_000

# The select box that is tried on each page after Overview; None for its tabs.
CONTROLS = {
    "Data": None,
    "Train": "Preset",
    "Intensity": "Show",
    "Attention": "Show",
    "Latent": None,
    "Evaluate": None,
    "Forecast": "Issue time",
    "Compare": "Study",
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
    && !document.querySelector("[data-testid=stProgress]")
    && window.changed > window.clicked && performance.now() - window.changed > 800
    && {seconds: (window.changed - window.clicked) / 1000}"""
_PAINTED = "() => document.querySelector('.st-key-glance .scatterlayer .trace') && performance.now() / 1000"


def response(tab: Tab, action: Callable[[], object]) -> float:
    tab.page.evaluate(_WATCH)
    action()
    answer = tab.page.wait_for_function(_ANSWERED, polling=100, timeout=_LONGEST_MILLISECONDS).json_value()
    failures = tab.page.locator("[data-testid=stException], [data-testid=stAlertContentError]").all_inner_texts()
    assert not failures, failures
    return answer["seconds"]


@contextmanager
def dashboard(folder: Path) -> Iterator[Tab]:
    """A browser with an empty cache, and a new server."""
    port = free_port()
    with browsing(port) as tab, serving(STREAMLIT, port, folder):
        yield tab


def first_paint(folder: Path) -> float:
    """From the request to Overview's first chart."""
    with dashboard(folder) as tab:
        tab.page.goto(tab.url, wait_until="commit")
        return tab.page.wait_for_function(_PAINTED).json_value()


def visit(tab: Tab, page: str) -> float:
    return response(tab, tab.page.get_by_test_id("stSidebarNav").get_by_role("link", name=page).click)


def choose(tab: Tab, label: str, option: int | str) -> float:
    """An option by its name, or by its place among those that are not chosen."""
    tab.page.get_by_role("combobox", name=label).first.click()
    options = tab.page.get_by_role("option", name=option if isinstance(option, str) else None, selected=False)
    options.first.wait_for()
    return response(tab, options.nth(0 if isinstance(option, str) else option % options.count()).click)


def opening_tab(tab: Tab, name: str) -> float:
    return response(tab, tab.page.get_by_role("tab", name=name).click)


def pressing(tab: Tab, button: str, until: str | None = None) -> float:
    """Until no progress bar is left, and the text `until` has come."""

    def press() -> None:
        tab.click(button)
        if until:
            tab.page.get_by_text(until).first.wait_for(timeout=_LONGEST_MILLISECONDS)

    return response(tab, press)


def uploading(tab: Tab, path: Path) -> float:
    def upload() -> None:
        tab.page.get_by_role("heading", level=1).click()  # which starts the clock
        tab.upload(path)
        tab.page.get_by_role("heading", name=path.name).wait_for()

    return response(tab, upload)


def control(tab: Tab, page: str) -> float:
    """Each turn asks for something new, while there is any, since a repeat may be answered from a cache."""
    label, tabs = CONTROLS[page], tab.page.get_by_role("tab")
    return statistics.median(
        choose(tab, label, turn) if label else response(tab, tabs.nth((1 + turn) % tabs.count()).click)
        for turn in range(REPEATS)
    )


def page_times(tab: Tab, data: str) -> Iterator[tuple[str, float, float]]:
    """Each page's first visit and its control, with the seconds that they took and their goals."""
    yield "Overview opens", choose(tab, "Data", data), PAGE_GOAL
    for page in CONTROLS:
        yield f"{page} opens", visit(tab, page), PAGE_GOAL
        yield f"{page} answers a control", control(tab, page), RESPONSE_GOAL
        if page == "Intensity":
            yield "Intensity draws all the events", choose(tab, "Events", -1), PAGE_GOAL


def store_large(data: Path) -> Dataset:
    """The whole SCEDC catalog, with a model of it. One epoch will do, since only speed is measured."""
    path = data / CASES["SCEDC"].path
    stored = replace(Dataset.upload([(path.name, path.read_bytes())]), options=ReadOptions(**CASES["SCEDC"].filters))
    run = start_training(stored, describe(stored.read()), choose_settings(epochs=1), "cpu")
    wait_until(lambda: not run.status.active, 600)
    return stored


def _row(what: str, seconds: float, goal: float) -> Row:
    return what, f"≤ {goal:g} s", f"{seconds:.2f} s", seconds <= goal


@contextmanager
def scratch_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ, NEXTPP_HOME=f"{scratch}/home"):
        yield Path(scratch)


def rows(data: Path) -> Iterator[Row]:
    """What was timed, its target, the measured figure, and whether that meets it."""
    with scratch_home() as folder:
        painted = statistics.median(first_paint(folder) for _ in range(REPEATS))
        yield _row("The first chart, from a new server", painted, PAGE_GOAL)
        dataset = store_large(data)
        with dashboard(folder) as tab:
            tab.open()
            for what, seconds, goal in page_times(tab, dataset.title):
                yield _row(f"SCEDC: {what}", seconds, goal)
