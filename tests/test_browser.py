"""The dashboard in Chromium, served as a user would serve it."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import nextpp
from nextpp.runs.library import all_runs
from tests import samples
from tests.dashboard import STREAMLIT, browsing, serving, wait_until
from tests.needs import free_port, shared_data


@pytest.fixture(autouse=True)
def workers_stopped(home):
    yield
    for run in all_runs().values():
        run.request_stop()


def assert_clean_logs(folder):
    lines = (folder / "server.log").read_text().splitlines()
    usual = ("server started on 127.0.0.1", "You can now view", "URL: http://127.0.0.1")
    usual += ("Couldn't find fragment",)  # a progress bar's poll that arrived just after the bar had gone
    assert [line for line in lines if line.strip() and not any(words in line for words in usual)] == []
    assert all(run.log_path.read_text() == "" for run in all_runs().values() if run.log_path.exists())


def test_from_a_usgs_catalog_to_sampled_futures(tmp_path):
    catalog, port = shared_data("catalogs/california_1995-2025.csv"), free_port()
    with browsing(port) as tab, serving(STREAMLIT, port, tmp_path):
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
        with tab.page.expect_download() as download:
            tab.click("Download the model")
        model = nextpp.load(download.value.path())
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
        with tab.page.expect_download() as download:
            tab.click("Report")
        tab.page.route(
            f"{tab.url}report", lambda route: route.fulfill(path=download.value.path(), content_type="text/html")
        )
        tab.page.goto(f"{tab.url}report")
        expect(tab.page.locator(".js-plotly-plot:has(.trace)")).to_have_count(4)
        assert tab.outside_requests == []
    assert_clean_logs(tmp_path)


def test_training_outlives_a_reload_and_the_server_and_can_be_stopped_and_resumed(tmp_path):
    port = free_port()
    with browsing(port) as tab:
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
    assert len(all_runs()) == 1
    assert_clean_logs(tmp_path)


def test_names_from_a_file_stay_text(tmp_path):
    trap, port = "![x](x.png) <img src=y.png> :red[z] www.invalid **b** $c$", free_port()
    content = samples.log(50).rename(columns={"mark": trap}).to_csv(index=False).encode()
    with browsing(port) as tab, serving(STREAMLIT, port, tmp_path):
        tab.open("data")
        tab.upload({"name": f"{trap}.csv", "mimeType": "text/csv", "buffer": content})
        tab.sees(f"Read {len(samples.log(50))} rows")
        for page, count in (("Data", 2), ("Overview", 1)):
            tab.go(page)
            main = tab.page.get_by_test_id("stMain")
            assert main.inner_text().replace("\u2060", "").count(trap) == count
            expect(main.locator("img, strong:text-is('b'), .katex:visible, a[href*=invalid]")).to_have_count(0)


def test_a_catalog_is_downloaded_looked_into_and_exported(tmp_path, service):
    service.events = samples.quakes(2_000).assign(latitude=36.4, longitude=-117.8)
    service.events["time"] -= pd.Timedelta(days=4_500)
    expected, port = service.events[service.events["time"].between("2009-08-15T00Z", "2009-11-01T00Z")], free_port()
    with browsing(port) as tab, serving(STREAMLIT, port, tmp_path):
        tab.open("data")
        tab.page.get_by_role("tab", name="Examples").click()
        tab.click("Olancha")
        tab.sees(f"Read {len(expected)} rows")
        tab.settle()
        assert tab.chart("frequencies")[0][0] == len(expected)
        with tab.page.expect_download() as download:
            tab.click("Export QuakeML")
        assert nextpp.read(download.value.path()).table["magnitude"].tolist() == expected["mag"].tolist()

        tab.page.get_by_role("tab", name="Download").click()
        tab.fill("Start (UTC)", "2030")
        tab.sees("The start must come before the end")
        tab.fill("Start (UTC)", "2007")
        tab.sees(f"Read {len(service.events):,} rows")
        tab.settle()
        tab.choose("Jump to a large sequence", f"M{service.events['mag'].max():.1f}")
        wait_until(lambda: len(tab.chart("timeline")[0]) < len(service.events) / 2)
        assert max(tab.chart("timeline")[0]) == service.events["mag"].max()
        assert tab.outside_requests == []
    assert_clean_logs(tmp_path)
