"""The dashboard in Chromium, as an analyst uses it. The tests share one server, save the one that kills its own."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import nextpp
from nextpp.runs.datasets import Dataset
from nextpp.runs.library import all_runs
from tests import samples
from tests.dashboard import STREAMLIT, Tab, assert_clean_logs, serving, wait_until
from tests.needs import free_port, shared_data
from tests.test_forecast_page import keep
from tests.test_pages import store


def test_from_a_usgs_catalog_to_sampled_futures(tab):
    catalog = shared_data("catalogs/california_1995-2025.csv")
    tab.open("data")
    tab.upload(catalog)
    tab.sees("45,304")
    tab.sees("covered throughout is")
    tab.fill("Region: west, east, south, north", "-124.5,-114,32.5,42")
    tab.sees("40,127")
    tab.settle()
    *outlines, latitudes = tab.chart("map")
    assert 32.5 <= min(latitudes) < max(latitudes) <= 42
    assert min(map(len, outlines)) > 100

    tab.go("Train")
    tab.fill("Epochs", "3")
    tab.click("Train")
    tab.sees("Finished after epoch 3")
    model = nextpp.load(tab.saved("Download the model"))
    assert str(model.description.source.options.region) == "-124.5,-114,32.5,42"
    assert tab.chart("validation")[0] == pytest.approx(model.history["validation_log_likelihood"].tolist())

    tab.go("Intensity")
    rates, *_, magnitudes = tab.chart("intensity")
    assert max(magnitudes) == 7.1
    assert max(rates) > 100 * min(rates) > 0

    tab.go("Attention")
    cross, own, *_ = tab.chart("attention")
    assert [sum(each[-model.settings.window :]) for each in (cross, own)] == pytest.approx([1, 1], abs=1e-3)

    tab.go("Latent")
    assert tab.chart("tau")[-1] == pytest.approx(model.history["tau"].tolist())

    tab.go("Forecast")
    tab.page.get_by_role("button", name="Remove 1 month").click()
    tab.page.get_by_role("combobox", name="Windows").fill("12 hours")
    tab.page.get_by_role("option", name="12 hours").click()
    tab.page.keyboard.press("Escape")
    tab.fill("Futures", "100")
    tab.click("Sample futures")
    tab.sees("100 futures from 2025-02-16")
    week = model.forecast(model.read(catalog), days=[0.5, 1, 7], futures=100).windows[2].count
    assert tab.chart("fan")[-1][-1] == week.median
    assert len(np.concatenate(tab.chart("futures"))) > 8
    tab.sees("Within 12 hours")
    report = tab.saved("Report")
    tab.page.route(f"{tab.url}report", lambda route: route.fulfill(path=report, content_type="text/html"))
    tab.page.goto(f"{tab.url}report")
    expect(tab.page.locator(".js-plotly-plot:has(.trace)")).to_have_count(4)


def test_training_outlives_a_reload_and_the_server_and_can_be_stopped_and_resumed(dashboard, tmp_path):
    port = free_port()
    tab = Tab(dashboard[0].page.context.new_page(), port)
    try:
        with serving(STREAMLIT, port, tmp_path):
            tab.open("train?data=synthetic-aftershocks")
            tab.choose("Preset", "paper")  # slow enough to be caught at work
            tab.click("Train")
            tab.sees("of 150, about")
            address = tab.page.url
            tab.page.reload()
            tab.sees("of 150, about")
        [run] = all_runs().values()
        done = len(run.record.epochs)
        wait_until(lambda: len(run.record.epochs) > done)

        with serving(STREAMLIT, port, tmp_path):
            tab.open(address)
            tab.sees("of 150, about")
            assert len(tab.chart("validation")[0]) > done
            tab.click("Stop")
            tab.sees("Stopped after epoch")
            tab.click("Resume")
            tab.sees("of 150, about")
            tab.click("Stop")
            tab.sees("Stopped after epoch")
    finally:
        tab.page.close()
        for run in all_runs().values():
            run.request_stop()
    assert len(all_runs()) == 1
    assert_clean_logs(tmp_path)


TRAPS = [
    "![x](trap.png)",
    "<img src=trap.png>",
    "<a href='trap'>y</a>",
    ":red[z] **trap** $c$",
    ":material/home: :smile:",
    "%{x} <extra>",
    "=1+1",
    "../trap www.trap.invalid &lt;",
]
SPRUNG = """() => [...document.querySelectorAll("img, a, strong, span, .katex")].filter(each =>
    /trap/.test(each.getAttribute("src") ?? each.href?.baseVal ?? each.href ?? "")
    || each.tagName == "STRONG" && each.textContent == "trap"
    || /^(z|c|home|😄)$/.test(each.textContent) && !each.closest("details, [data-testid=stSidebarNav]")
).map(each => each.outerHTML)"""


def test_names_from_a_file_stay_text_on_every_page(tab):
    trap = " ".join(TRAPS[:6])
    frame = samples.cases(12)
    frame["mark"] = np.resize(TRAPS, len(frame))
    frame["case"] = trap + frame["case"]
    content = frame.rename(columns={"time": f"time {trap}", "mark": trap}).to_csv(index=False).encode()
    requests = []
    tab.page.on("request", lambda request: requests.append(request.url.partition("?")[0]))

    def shown(*names):
        """Where nothing has become markup, and each name stands as it was written."""
        tab.settle()
        for name in names:
            script = "name => document.body.textContent.replaceAll('\\u2060', '').includes(name)"
            tab.page.wait_for_function(script, arg=name)
        assert tab.page.evaluate(SPRUNG) == []

    def cells(path):
        found = set(pd.read_csv(path, header=None, dtype=str).stack())
        assert "=1+1" not in found
        return found

    tab.open("data")
    tab.upload({"name": f"{trap}.csv", "mimeType": "text/csv", "buffer": content})
    shown(f"{trap}.csv", f"mark from {trap!r}", *TRAPS[:4])
    assert cells(tab.saved("Export CSV")) & cells(tab.saved("Data", "marks")) >= {"'=1+1", *TRAPS[:6]}
    tab.page.locator(".st-key-marks .bars .point").first.hover(force=True)
    expect(tab.page.locator(".hovertext")).to_contain_text(TRAPS[0])
    tab.fill("From", trap)
    shown(f"Cannot read {trap!r}", f"start: {trap}")
    tab.go("Overview")
    shown(f"{trap}.csv cannot be shown")

    data = Dataset.stored()[1]
    model = nextpp.fit(data.read(), epochs=1)
    tab.open(f"train?data={data.id}&model={keep(model)}")
    shown(f"{trap}.csv")
    tab.saved("Download the model")
    tab.go("Overview")
    shown(*TRAPS[:4])
    tab.go("Intensity")
    tab.page.get_by_text("Marks", exact=True).click()
    tab.choose("Marks", TRAPS[5])
    tab.page.keyboard.press("Escape")
    expect(tab.page.locator(".st-key-intensity .legendtext")).to_have_text(["All events", TRAPS[5]])
    shown(*TRAPS[:4])
    for page, name in (("Intensity", "What if"), ("Latent", "At events"), ("Evaluate", "Marks")):
        tab.go(page)
        tab.page.get_by_role("tab", name=name).click()
        shown(*TRAPS[:4])
    tab.go("Attention")
    tab.page.locator(".st-key-attention .nsewdrag").first.hover(position={"x": 5, "y": 5}, force=True)
    expect(tab.page.locator(".hovertext")).to_contain_text(re.compile("|".join(map(re.escape, TRAPS))))
    shown()
    tab.go("Compare")
    shown(f"{trap}.csv: ")
    tab.go("Forecast")
    tab.fill("Futures", "20")
    tab.click("Sample futures")
    shown("20 futures from", *TRAPS)
    assert cells(tab.saved("Table (CSV)")) & cells(tab.saved("Data", "next_mark")) >= {"'=1+1", *TRAPS[:6]}
    report = tab.saved("Report")
    tab.page.route(f"{tab.url}report", lambda route: route.fulfill(path=report, content_type="text/html"))
    tab.page.goto(f"{tab.url}report")
    expect(tab.page.locator(".js-plotly-plot:has(.trace)")).to_have_count(4)
    assert tab.page.evaluate(SPRUNG) == [] and all(name in tab.page.inner_text("body") for name in TRAPS)
    assert [url for url in requests if "trap" in url] == []


def test_a_catalog_is_downloaded_looked_into_and_exported(tab, usgs):
    usgs.events = samples.quakes(2_000).assign(latitude=36.4, longitude=-117.8)
    tab.open("data")
    tab.page.get_by_role("tab", name="Download").click()
    tab.fill("Start (UTC)", "2030")
    tab.sees("The start must come before the end")
    tab.fill("Start (UTC)", "2019")
    tab.sees(f"Read {len(usgs.events):,} rows")
    tab.settle()
    assert tab.chart("frequencies")[0][0] == len(usgs.events)
    assert nextpp.read(tab.saved("Export QuakeML")).table["magnitude"].tolist() == usgs.events["mag"].tolist()
    tab.choose("Jump to a large sequence", f"M{usgs.events['mag'].max():.1f}")
    wait_until(lambda: len(tab.chart("timeline")[0]) < len(usgs.events) / 2)
    assert max(tab.chart("timeline")[0]) == usgs.events["mag"].max()


def stop_then_run(tab, field, button):
    """Start far more futures than could end in the meantime, stop them, and run a few."""
    tab.fill(field, "100000")
    tab.click(button)
    tab.click("Stop")
    tab.sees("Stopped.")
    tab.fill(field, "20")
    tab.click(button)


def test_a_forecast_and_a_backtest_are_stopped_run_again_and_exported(tab, quake_model):
    dataset = store(samples.quakes())
    events, chosen = dataset.read(), f"?data={dataset.id}&model={keep(quake_model)}"
    tab.open(f"forecast{chosen}")
    stop_then_run(tab, "Futures", "Sample futures")
    tab.sees("20 futures from")
    forecast = quake_model.forecast(events, futures=20)
    month = forecast.windows[-1]
    table = pd.read_csv(tab.saved("Table (CSV)")).query("model == 'nextpp' and window == 30")
    assert table["median"].iloc[0] == month.count.median
    usgs = json.loads(tab.saved("USGS-style").read_text())
    assert usgs["forecast"][-1]["bins"][0]["median"] == month.bins[3].median
    assert pd.read_csv(tab.saved("CSEP"))["mag"].dropna().tolist() == forecast.events["magnitude"].tolist()
    medians = tab.chart("fan")[-1]
    tab.page.reload()
    assert tab.chart("fan")[-1] == medians, "the link reproduces the forecast"

    tab.go("Evaluate")
    tab.page.get_by_role("tab", name="Backtest").click()
    tab.fill("Regular forecasts", "5")
    stop_then_run(tab, "Futures for each", "Run the backtest")
    *_, observed = tab.chart("backtest_regular")
    rows = pd.read_csv(tab.saved("Download every forecast")).query("kind == 'regular' and model == 'etas'")
    starts = pd.to_datetime(rows["issue_time"])
    counts = [events.table["time"].between(start, start + pd.Timedelta(days=7), "right").sum() for start in starts]
    assert [height - 1 for height in observed] == rows["observed"].tolist() == counts
