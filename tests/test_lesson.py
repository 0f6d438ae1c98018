"""The lecturer's path in Chromium, as docs/lesson.md tells it. One server serves every test here."""

import struct

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import nextpp
from tests import samples
from tests.dashboard import wait_until


@pytest.fixture(scope="module", autouse=True)
def olancha(usgs):
    """Simulated events in the Olancha box, with the M5.2 at its true time."""
    events = samples.quakes(70)
    events = events.assign(time=events["time"] - (samples.START - pd.Timestamp("2009-08-20T00Z")))
    mainshock = pd.DataFrame({"time": [pd.Timestamp("2009-10-03T01:16Z")], "mag": [5.2]})
    events = pd.concat([events[events["mag"] < 5], mainshock], ignore_index=True)
    usgs.events = events.assign(latitude=36.4, longitude=-117.85)


def cells(events, model):
    """In an attention map."""
    return np.minimum(np.arange(events) + 1, nextpp.load(model).settings.window).sum()


def test_every_page_teaches_from_figure_one_offline(tab, usgs):
    asked = len(usgs.requests)
    tab.open()
    magnitudes, rates, *futures, _, counted = tab.chart("glance")
    assert (len(magnitudes), max(magnitudes), counted[-1]) == (18, 5.3, 18)
    assert min(rates) > 0 and [future[0] for future in futures] == [18] * 10
    rows = pd.read_csv(tab.saved("Data", "glance"))
    assert rows.query("series == 'Intensity'")["y"].tolist() == pytest.approx(rates)
    image = tab.saved("Image", "glance").read_bytes()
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
    rows = pd.read_csv(tab.saved("Data", "glance"))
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


def test_a_zoom_is_recomputed_the_epochs_play_and_the_link_keeps_both(tab):
    tab.open("intensity?data=ridgecrest-2019")
    shown = len(tab.chart("intensity")[-1])
    area = tab.page.locator(".st-key-intensity .nsewdrag").first
    area.drag_to(area, source_position={"x": 300, "y": 50}, target_position={"x": 600, "y": 50}, force=True)
    wait_until(lambda: len(tab.chart("intensity")[-1]) < shown and "zoom=" in tab.page.evaluate("location.href"))
    assert len(tab.chart("intensity")[0]) >= 600

    tab.go("Attention")
    kept, last = tab.chart("attention"), nextpp.load("california").epochs[-1]
    tab.page.locator(".updatemenu-button", has_text="Play").click()
    wait_until(lambda: f"epoch={last}" in tab.page.evaluate("location.href"))
    tab.page.locator(".slider-rail-touch-rect").click(position={"x": 5, "y": 10}, force=True)
    wait_until(lambda: "epoch=0" in tab.page.evaluate("location.href"))
    untrained = tab.chart("attention")
    tab.page.reload()
    tab.sees("After epoch 0")
    assert tab.chart("attention") == untrained != kept
