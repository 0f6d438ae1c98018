"""A real server on loopback, and a browser that can reach nothing else."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest import mock

from playwright.sync_api import Page, Route, expect, sync_playwright
from playwright.sync_api import TimeoutError as TimedOut

from nextpp.runs.library import all_runs
from tests.needs import ROOT, chromium, free_port

STREAMLIT = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app" / "main.py")]
QUIET_FLAGS = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def wait_until(condition: Callable[[], object], seconds: float = 90) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


def is_listening(address: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


@contextmanager
def serving(command: list[str], port: int, folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command that starts the dashboard, from `folder`. Its output goes to server.log there."""
    settings = {
        "NEXTPP_HOME": str(folder / "home"),
        "STREAMLIT_SERVER_PORT": str(port),
        "STREAMLIT_SERVER_HEADLESS": "true",
    }
    with (folder / "server.log").open("a") as log:
        server = subprocess.Popen(command, cwd=folder, env=os.environ | settings, stdout=log, stderr=log)
    try:
        wait_until(lambda: server.poll() is not None or is_listening("127.0.0.1", port))
        assert server.poll() is None, (folder / "server.log").read_text()
        yield server
    finally:
        server.kill()
        server.wait()


def assert_clean_logs(folder: Path) -> None:
    lines = (folder / "server.log").read_text().splitlines()
    usual = ["server started on 127.0.0.1", "You can now view", "URL: http://127.0.0.1"]
    usual += ["Couldn't find fragment"]  # a progress bar's poll that arrived just after the bar had gone
    assert [line for line in lines if line.strip() and not any(words in line for words in usual)] == []
    assert all(run.log_path.read_text() == "" for run in all_runs().values() if run.log_path.exists())


class Tab:
    def __init__(self, page: Page, port: int) -> None:
        self.page, self.port, self.url = page, port, f"http://127.0.0.1:{port}/"
        self.outside_requests: list[str] = []
        page.route(lambda url: not url.startswith(self.url), self._refuse)

    def _refuse(self, route: Route) -> None:
        self.outside_requests.append(route.request.url)
        route.abort()

    def beside(self) -> "Tab":
        """Another tab of the same browser."""
        return Tab(self.page.context.new_page(), self.port)

    def open(self, path: str = "") -> None:
        self.page.goto(self.url + path.removeprefix(self.url))
        self.page.get_by_role("heading", level=1).wait_for()
        self.settle()

    def settle(self) -> None:
        self.page.wait_for_timeout(300)
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")

    def go(self, title: str) -> None:
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        self.page.get_by_role("heading", name=title, level=1).wait_for()
        self.settle()

    def click(self, name: str) -> None:
        buttons = self.page.get_by_test_id("stMain").locator("button[data-testid^=stBaseButton]:visible")
        buttons.filter(has_text=name).click()

    def saved(self, button: str, chart: str | None = None) -> Path:
        """What a button of the page, or one under a chart, downloads."""
        with self.page.expect_download() as download:
            if chart:
                self.page.locator(f".st-key-saves-{chart}").get_by_role("button", name=button).click()
            else:
                self.click(button)
        assert re.fullmatch(r"\w[\w.-]*", download.value.suggested_filename), "no name is made of a user's text"
        return download.value.path()

    def upload(self, files: Any) -> None:
        self.page.locator("input[type=file]").set_input_files(files)

    def fill(self, label: str, value: str) -> None:
        field = self.page.get_by_label(label, exact=True)
        field.fill(value)
        field.press("Enter")
        self.settle()

    def choose(self, label: str, option: str) -> None:
        def chosen() -> bool:
            with suppress(TimedOut):  # the list closes if the page scrolls, as when a chart above it is drawn
                self.page.get_by_role("combobox", name=label).click()
                self.page.get_by_role("option", name=option).first.click(timeout=5_000)
                return True
            self.page.keyboard.press("Escape")
            return False

        wait_until(chosen)
        self.settle()

    def sees(self, text: str) -> None:
        expect(self.page.get_by_text(text).first).to_be_visible()

    def chart(self, key: str) -> list[list[float]]:
        """For each trace that a chart has drawn, its finite values."""
        # Found and read in one step, because a rerun may replace the chart at any moment.
        script = """key => {
            const plot = document.querySelector(`.st-key-${key} .js-plotly-plot`);
            return plot?.querySelector(".scatterlayer .trace, .heatmaplayer image") && plot._fullData?.map(trace =>
                (trace.z ? trace.z.flatMap(row => Array.from(row)) : Array.from(trace.y)).filter(Number.isFinite));
        }"""
        return self.page.wait_for_function(script, arg=key).json_value()


@contextmanager
def browsing(port: int, **options: Any) -> Iterator[Tab]:
    executable = chromium()
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=QUIET_FLAGS)
        options.setdefault("viewport", {"width": 1440, "height": 1000})
        context = browser.new_context(**options)
        context.set_default_timeout(60_000)
        yield Tab(context.new_page(), port)
        browser.close()


@contextmanager
def visiting(folder: Path, usgs_url: str) -> Iterator[Tab]:
    """A server and a browser for several tests to share, since each takes seconds to start."""
    port = free_port()
    with mock.patch.dict(os.environ, NEXTPP_USGS_URL=usgs_url, no_proxy="127.0.0.1"):
        permissions = ["clipboard-read", "clipboard-write"]
        with browsing(port, permissions=permissions) as tab, serving(STREAMLIT, port, folder):
            yield tab
