"""The Forecast and Evaluate pages in Chromium: what only a browser can do, such as Stop and downloads."""

import json

import pandas as pd

from tests import samples
from tests.dashboard import browsing, serving
from tests.needs import free_port
from tests.test_browser import STREAMLIT, assert_clean_logs
from tests.test_forecast_page import keep
from tests.test_pages import store


def downloaded(tab, button):
    with tab.page.expect_download() as download:
        tab.click(button)
    return download.value.path()


def stop_then_run(tab, field, button):
    """Start far more futures than could end in the meantime, stop them, and run a few."""
    tab.fill(field, "100000")
    tab.click(button)
    tab.click("Stop")
    tab.sees("Stopped.")
    tab.fill(field, "20")
    tab.click(button)


def test_a_forecast_and_a_backtest_are_stopped_run_again_and_exported(tmp_path, quake_model):
    dataset, port = store(samples.quakes()), free_port()
    events, chosen = dataset.read(), f"?data={dataset.id}&model={keep(quake_model)}"
    with browsing(port) as tab, serving(STREAMLIT, port, tmp_path):
        tab.open(f"forecast{chosen}")
        stop_then_run(tab, "Futures", "Sample futures")
        tab.sees("20 futures from")
        forecast = quake_model.forecast(events, futures=20)
        month = forecast.windows[-1]
        table = pd.read_csv(downloaded(tab, "Table (CSV)")).query("model == 'nextpp' and window == 30")
        assert table["median"].iloc[0] == month.count.median
        usgs = json.loads(downloaded(tab, "USGS-style").read_text())
        assert usgs["forecast"][-1]["bins"][0]["median"] == month.bins[3].median
        assert pd.read_csv(downloaded(tab, "CSEP"))["mag"].dropna().tolist() == forecast.events["magnitude"].tolist()

        tab.go("Evaluate")
        tab.page.get_by_role("tab", name="Backtest").click()
        tab.fill("Regular forecasts", "5")
        stop_then_run(tab, "Futures for each", "Run the backtest")
        *_, observed = tab.chart("backtest_regular")
        rows = pd.read_csv(downloaded(tab, "Download every forecast")).query("kind == 'regular' and model == 'etas'")
        starts = pd.to_datetime(rows["issue_time"])
        counts = [events.table["time"].between(start, start + pd.Timedelta(days=7), "right").sum() for start in starts]
        assert [height - 1 for height in observed] == rows["observed"].tolist() == counts
        assert tab.outside_requests == []
    assert_clean_logs(tmp_path)
