"""The lecturer's path in Chromium, as docs/lesson.md tells it. One server serves every test here."""

import struct

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import nextpp
from tests import samples
from tests.dashboard import STREAMLIT, browsing, serving, wait_until
from tests.fdsn_server import FdsnServer
from tests.needs import free_port
from tests.test_browser import assert_clean_logs


@pytest.fixture(scope="module")
def usgs():
    """In place of the USGS: simulated events in the Olancha box, with the M5.2 at its true time."""
    events = samples.quakes(70)
    events = events.assign(time=events["time"] - (samples.START - pd.Timestamp("2009-08-20T00Z")))
    mainshock = pd.DataFrame({"time": [pd.Timestamp("2009-10-03T01:16Z")], "mag": [5.2]})
    with FdsnServer() as server:
        server.events = pd.concat([events[events["mag"] < 5], mainshock], ignore_index=True)
        server.events = server.events.assign(latitude=36.4, longitude=-117.85)
        yield server


@pytest.fixture(scope="module")
def browser(usgs, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("lesson"), free_port()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEXTPP_USGS_URL", usgs.url)
        patch.setenv("no_proxy", "127.0.0.1")
        with (
            browsing(port, permissions=["clipboard-read", "clipboard-write"]) as first,
            serving(STREAMLIT, port, folder),
        ):
            yield first
    assert_clean_logs(folder)


@pytest.fixture
def tab(browser):
    yield browser
    assert browser.outside_requests == []


def saved(tab, chart, button):
    with tab.page.expect_download() as download:
        tab.page.locator(f".st-key-saves-{chart}").get_by_role("button", name=button).click()
    return download.value.path()


def cells(events, model):
    """In an attention map."""
    return np.minimum(np.arange(events) + 1, nextpp.load(model).settings.window).sum()


def test_every_page_teaches_from_figure_one_offline(tab, usgs):
    asked = len(usgs.requests)
    tab.open()
    magnitudes, rates, *futures, _, counted = tab.chart("glance")
    assert (len(magnitudes), max(magnitudes), counted[-1]) == (18, 5.3, 18)
    assert min(rates) > 0 and [future[0] for future in futures] == [18] * 10
    rows = pd.read_csv(saved(tab, "glance", "Data"))
    assert rows.query("series == 'Intensity'")["y"].tolist() == pytest.approx(rates)
    image = saved(tab, "glance", "Image").read_bytes()
    assert image.startswith(b"\x89PNG") and struct.unpack(">I", image[16:20])[0] > 2_000
    tab.page.get_by_text("Equations").click()
    expect(tab.page.locator(".katex-display").first).to_be_visible()

    tab.page.get_by_role("link", name="Ask what if").click()
    assert min(tab.chart("intensity")[0]) > 0
    tab.page.get_by_role("tab", name="What if").click()
    before, after, *_ = tab.chart("what_if")
    assert before[-len(after)] == pytest.approx(after[0], rel=1e-3) and before[-1] != after[-1]

    tab.go("Attention")
    cross, own, *_ = tab.chart("attention")
    assert len(cross) == len(own) == cells(18, "earthquake")
    tab.page.get_by_role("tab", name="Over training").click()
    assert len(tab.chart("attention_grid")) >= 8

    tab.go("Latent")
    assert min(tab.chart("tau")[-1]) > 0
    tab.go("Forecast")
    assert max(map(max, tab.chart("preview"))) > 0
    tab.go("Evaluate")
    assert tab.chart("cumulative_gain")[0]
    assert len(usgs.requests) == asked


def test_olancha_is_one_click_away_and_disturbs_no_other_tab(tab, usgs):
    other = tab.beside()
    other.open()
    tab.open()
    tab.click("Olancha")
    hours = (usgs.events["time"] - pd.Timestamp("2009-10-03T02:16Z")) / pd.Timedelta(hours=1)
    tab.sees(f"; {hours.between(0, 7 * 24).sum()} really came")
    tab.sees("Out of sample")
    tab.settle()
    rows = pd.read_csv(saved(tab, "glance", "Data"))
    assert rows.query("series == 'Future 1'")["x"].iloc[0].startswith("2009-10-03T02:16:00")
    assert rows.query("series == 'What happened'")["x"].iloc[-1].startswith("2009-10-10T02:16:00")
    wait_until(lambda: [len(each) for each in tab.chart("first_attention")[:2]] == [cells(24, "california")] * 2)

    other.go("Data")
    other.sees("Read 18 rows")
    assert other.outside_requests == []
    other.page.close()


def test_a_link_reproduces_a_view(tab):
    tab.open("latent?data=ridgecrest-2019")
    tab.page.get_by_role("tab", name="At events").click()
    tab.choose("Dimension", "2")
    tab.choose("Events", "20")
    wait_until(lambda: len(tab.chart("latents")[0]) == 20)
    view = tab.chart("latents")
    tab.go("Train")
    tab.go("Latent")
    tab.page.get_by_role("tab", name="At events").click()
    assert tab.chart("latents") == view
    tab.settle()
    tab.page.get_by_role("button", name="Copy a link").click()
    tab.sees("Copied")

    tab.open(tab.page.evaluate("navigator.clipboard.readText()"))
    assert tab.chart("latents") == view
