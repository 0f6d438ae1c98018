"""Forecasts as files and figures, read back by the tools that they are meant for."""

import csv
import io
import json
import re
import socket
from dataclasses import asdict, replace
from html import escape

import numpy as np
import pandas as pd
import pytest
from lxml import html

import nextpp
from nextpp import NextppError, exports, figures
from nextpp.analysis.forecasts import verification, wording
from nextpp.events.times import to_plain
from tests import samples

AT, DAYS = "2021-03-01", [1, 7]
TRAPS = ("=1+1", "</script><a href=//x.invalid>a</a><img src=y.png>")
SEISMOLOGY = "magnitude|quake|shock|b-value|complete|catalog|depth|usgs|etas|csep"


@pytest.fixture(scope="module")
def forecast(quake_model, quakes):
    return quake_model.forecast(quakes, at=AT, days=DAYS, futures=60, seed=5)


@pytest.fixture(scope="module")
def etas(quakes):
    return nextpp.baseline("etas", quakes)


@pytest.fixture(scope="module")
def log_forecast(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "=<b>.csv"
    samples.log(150, names=TRAPS).to_csv(path, index=False)
    events = nextpp.read(path)
    return nextpp.fit(events, epochs=1, device="cpu").forecast(events, at=120, days=[5, 10], futures=40)


@pytest.fixture
def in_pycsep(tmp_path, monkeypatch):
    """Exports a forecast and loads it, on a grid of one cell around a place."""
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("pyCSEP tried to use the network"))
    import csep
    from csep.core.regions import CartesianGrid2D

    def load(forecast, longitude, latitude):
        nextpp.export(forecast, tmp_path / "futures.csep.csv")
        sizes = np.arange(round(forecast.description.law.mc * 10), 91) / 10
        corners = np.array([[longitude + east, latitude + north] for east in (-0.5, 0.5) for north in (-0.5, 0.5)])
        region = CartesianGrid2D.from_origins(corners, dh=1, magnitudes=sizes)
        return csep.load_catalog_forecast(str(tmp_path / "futures.csep.csv"), region=region)

    return load


def read(forecast, name):
    return pd.read_csv(io.BytesIO(exports.forecast_bytes(forecast, name)))


def visible(forecast):
    page = html.fromstring(exports.forecast_bytes(forecast, "html"))
    return page, " ".join(page.xpath("//body//text()[not(ancestor::script)]"))


@pytest.mark.parametrize("located", [True, False], ids=["coordinates", "no coordinates"])
def test_pycsep_gives_our_number_and_magnitude_tests(in_pycsep, etas, located):
    frame = samples.quakes() if located else samples.quakes()[["time", "mag"]]
    ours = etas.forecast(nextpp.read(frame), at=AT, days=7, futures=50, **samples.PLAIN)
    mainshock, mc = ours.setting.mainshock, ours.description.law.mc
    place = (mainshock.longitude, mainshock.latitude) if located else (0, 0)
    theirs = in_pycsep(ours, *place)
    from csep.core import catalog_evaluations, catalogs

    start = pd.Timestamp(AT, tz="UTC")
    sizes = frame["mag"][frame["time"].between(start, start + pd.Timedelta(days=7)) & (frame["mag"] >= mc)].to_numpy()
    assert len(sizes) == ours.windows[0].count.observed > 0
    observed = catalogs.CSEPCatalog(data=[("", 0, *place[::-1], 0, size) for size in sizes], region=theirs.region)
    histograms = np.zeros((50, 100), int)
    np.add.at(histograms, (ours.events["future"], verification.magnitude_bins(ours.events["magnitude"], mc)), 1)

    number = verification.number_test(histograms.sum(1), len(sizes))
    magnitude = verification.magnitude_test(
        histograms, np.bincount(verification.magnitude_bins(sizes, mc), minlength=100)
    )
    assert 0 < min(number) < 1 and 0 < magnitude < 1
    assert catalog_evaluations.number_test(theirs, observed, verbose=False).quantile == pytest.approx(number)
    assert catalog_evaluations.magnitude_test(theirs, observed).quantile[0] == pytest.approx(magnitude)
    times = np.concatenate([each.get_epoch_times() for each in theirs])
    assert np.abs(times - ours.events["time"].dt.as_unit("ms").astype(int)).max() <= 1
    assert ("no coordinates" in wording.scope(ours)) != located


def test_one_event_in_100_futures_is_1_percent_and_100_catalogs(in_pycsep, etas, quakes):
    ask = {"at": AT, "futures": 100, **samples.PLAIN}
    first, second = np.sort(etas.forecast(quakes, days=1, **ask).events["time"].astype(int))[:2] / 86_400e6
    ours = etas.forecast(quakes, days=(first + second) / 2 - pd.Timestamp(AT).timestamp() / 86_400, **ask)
    [lucky] = ours.events["future"]
    assert read(ours, "csv")["probability"][0] == 0.01
    assert ours.table()["ETAS chance"][0] == "1%"
    counts = [each.event_count for each in in_pycsep(ours, -118, 36)]
    assert counts == [int(future == lucky) for future in range(100)]


def test_futures_without_any_event_are_still_written_and_drawn(in_pycsep, etas, quakes):
    empty = etas.forecast(quakes, at=AT, days=1e-7, futures=3, **samples.PLAIN)
    assert [each.event_count for each in in_pycsep(empty, -118, 36)] == [0, 0, 0]
    assert b"None of these futures has an event" in exports.forecast_bytes(empty, "html")


def test_without_a_mainshock_events_lie_in_the_middle_of_the_area(forecast):
    box = forecast.setting.box._replace(west=178, east=186, south=-20, north=-10)
    quiet = replace(forecast, setting=replace(forecast.setting, mainshock=None, box=box))
    assert read(quiet, "csep")[["lon", "lat"]].dropna().drop_duplicates().to_numpy().tolist() == [[-178, -15]]
    usgs = json.loads(exports.forecast_bytes(quiet, "json"))
    assert usgs["observations"] == [] and "aboveMainshockMag" not in usgs["forecast"][0]


def test_the_csv_holds_both_models_figures_as_numbers(forecast):
    table = read(forecast, "csv")
    assert len(table) == 2 * len(forecast.table())
    rows = table.drop_duplicates(["model", "window", "min_magnitude"]).set_index(["model", "window", "min_magnitude"])
    for each in forecast.side_by_side:
        for window in each.windows:
            for size, count in window.bins.items():
                found = rows.loc[each.model, window.days, size][["probability", "median", "low", "high", "observed"]]
                assert found.tolist() == pytest.approx(
                    [count.probability, count.median, count.low, count.high, count.observed]
                )


def test_the_json_has_the_layout_of_the_usgs_and_is_marked_unofficial(forecast):
    usgs, start = json.loads(exports.forecast_bytes(forecast, "json")), 1_614_556_800_000
    assert (usgs["creationTime"], usgs["expireTime"]) == (start, start + 7 * 86_400_000)
    assert (usgs["advisoryTimeFrame"], usgs["official"]) == ("1 Week", False)
    assert "not an official forecast" in usgs["injectableText"]
    assert usgs["observations"][0] == {"magnitude": 3, "count": forecast.setting.aftershocks[3]}
    for written, each in zip([usgs, *usgs["baselines"]], forecast.side_by_side, strict=True):
        day, count = written["forecast"][0], each.windows[0].bins[3]
        assert (day["label"], day["timeStart"], day["timeEnd"]) == ("1 Day", start, start + 86_400_000)
        figures = {"p95minimum": count.low, "p95maximum": count.high, "median": count.median}
        assert day["bins"][0] == {"magnitude": 3, "probability": count.probability, **figures}
        assert day["aboveMainshockMag"]["probability"] == each.windows[0].above_mainshock.probability


def test_the_report_sets_the_models_side_by_side_and_links_to_nothing(forecast):
    page, text = visible(forecast)
    table = forecast.table()
    chances, numbers = (each.xpath(".//tr[th='M≥4']/td") for each in page.find_class("nextpp-part"))
    rows = table[table["Events"] == "M≥4"]
    assert [cell.text for cell in chances] == rows[["NEXTPP chance", "ETAS chance"]].to_numpy().ravel().tolist()
    assert [cell.text for cell in numbers] == rows[
        ["NEXTPP median", "ETAS median", "Observed"]
    ].to_numpy().ravel().tolist()
    for words in (wording.headline(forecast), forecast.setting.region, "not an official", "Omori p", *forecast.notices):
        assert words in text
    assert len(page.find_class("plotly-graph-div")) == 4
    assert not page.xpath("//*[@src or @href]")


def test_every_format_records_its_origin_and_flags_capped_futures(etas):
    events = nextpp.read(samples.quakes(), region="-119,-117,35,36.9")
    capped = etas.forecast(events, at=AT, days=30, futures=10, seed=7, max_events=3, **samples.PLAIN)
    expected = asdict(capped.provenance) | {"capped_futures": 10, "issue_time": to_plain(capped.issue_time, True)}
    assert expected["filters"]["region"] == "-119,-117,35,36.9" and expected["catalog_sha256"] == events.source.sha256
    usgs, row, (page, text) = (
        json.loads(exports.forecast_bytes(capped, "json")),
        read(capped, "csv").iloc[0],
        visible(capped),
    )
    in_table = row.to_dict() | {"filters": dict(each.split("=") for each in row["filters"].split("; "))}
    embedded = (read(capped, "csep")["record"][0], page.get_element_by_id("record").text)
    for record in (usgs["record"], in_table, *map(json.loads, embedded)):
        assert {name: record[name] for name in expected} == expected
        assert "stopped at the cap" in str(record["notices"])
    assert "high" in row["lower_bounds"] and "p95maximum" in usgs["forecast"][0]["bins"][0]["lowerBounds"]
    assert "≥3" in text and events.source.sha256 in text


def test_marks_stay_text_and_a_log_has_no_seismology_words(log_forecast):
    cells = [
        cell for row in csv.reader(io.StringIO(exports.forecast_bytes(log_forecast, "csv").decode())) for cell in row
    ]
    assert {"'=1+1", "'=<b>.csv", TRAPS[1]} <= set(cells)
    assert not [cell for cell in cells if cell.startswith("=")]
    page, text = visible(log_forecast)
    assert all(trap in text for trap in (*TRAPS, "=<b>.csv"))
    assert not page.xpath("//a | //img | //b")
    assert not re.search(SEISMOLOGY, text.lower())
    for figure in (figures.futures(log_forecast), figures.next_mark(log_forecast)):
        drawn = json.dumps(json.loads(figure.to_json()))
        assert escape(TRAPS[1]) in drawn and not re.search("<a|<img|</script", drawn)


def test_figures_draw_both_models_and_what_happened(forecast, log_forecast):
    def traces(figure):
        return {trace.name: trace for trace in figure.data}

    for source, mark in ((forecast, None), (log_forecast, TRAPS[0])):
        fan = traces(figures.fan(source, days=source.windows[0].days, mark=mark))
        ours, theirs = (each.windows[0].marks[mark] if mark else each.windows[0].count for each in source.side_by_side)
        other = "Hawkes" if mark else "ETAS"
        names = ("NEXTPP median", "95% range", "Observed", f"{other} median", f"{other} 95% range")
        assert [fan[name].y[-1] for name in names] == [
            ours.median,
            ours.high,
            ours.observed,
            theirs.median,
            theirs.high,
        ]
    _, waits, seen = figures.next_time(forecast).data
    assert (waits.x[99], waits.y[99]) == (forecast.baseline.next_event.waits[0.5], 0.5)
    assert seen.x[0] == forecast.next_event.observed_wait
    marks = traces(figures.next_mark(forecast))
    assert marks["NEXTPP"].customdata[marks["Observed"].y[0]] == forecast.next_event.observed_mark
    assert sum(marks["ETAS"].x) == pytest.approx(1)


def test_a_forecast_of_the_next_events_gives_its_waits(etas, quakes):
    ahead = etas.forecast(quakes, at=AT, next_events=3, futures=20, **samples.PLAIN)
    assert exports.forecast_formats(ahead) == ["html", "csv"]
    assert "needs a window of time" in exports.refusal(ahead, "json")
    assert read(ahead, "csv")["wait_median"][0] == pytest.approx(ahead.arrivals["median"][3])
    assert "Among the next 3 events" in visible(ahead)[1]


@pytest.mark.parametrize(
    ("name", "given", "begins"),
    [
        ("a.CSV", None, "\ufeffmodel,"),
        ("a.json", None, "{"),
        ("a.htm", None, "<!doctype"),
        ("a_csep.csv", None, "lon,"),
        ("a.json", "csep", "lon,"),
    ],
)
def test_the_format_or_else_the_name_decides_and_nothing_is_overwritten(forecast, tmp_path, name, given, begins):
    (tmp_path / name).write_text("mine")
    with pytest.raises(NextppError, match="already exists"):
        nextpp.export(forecast, tmp_path / name, format=given)
    assert (tmp_path / name).read_text() == "mine"
    nextpp.export(forecast, tmp_path / name, format=given, overwrite=True)
    assert (tmp_path / name).read_text("utf-8").startswith(begins)
    chosen = exports.check_forecast_target(tmp_path / name, format=given, overwrite=True)
    assert (tmp_path / name).read_bytes() == exports.forecast_bytes(forecast, chosen)


def test_what_cannot_be_written_is_refused(forecast, log_forecast, quakes, tmp_path):
    undated = replace(forecast, description=replace(forecast.description, dated=False))
    for value, name, given, reason in (
        (log_forecast, "a.json", None, "needs magnitudes"),
        (undated, "a.csep", None, "needs dates"),
        (replace(forecast, kept_futures=30), "a.csep", None, "only 30 of 60"),
        (forecast, "a.xlsx", None, "does not tell the format"),
        (forecast, "a.csv", "quakeml", "not written as 'quakeml'"),
        (quakes, "a.csv", "csep", "not written as 'csep'"),
        (forecast.table(), "a.csv", None, "Only events and forecasts"),
    ):
        with pytest.raises(NextppError, match=reason):
            nextpp.export(value, tmp_path / name, format=given)
    assert not list(tmp_path.iterdir())

    (tmp_path / "file").touch()
    assert exports.check_forecast_target(tmp_path / "new" / "a.csep.csv", description=forecast.description) == "csep"
    for path, options, reason in (
        (tmp_path, {"format": "csv", "overwrite": True}, "is a folder"),
        (tmp_path / "file" / "a.csv", {}, "Cannot write in"),
        (tmp_path / "a.json", {"description": log_forecast.description}, "needs magnitudes"),
        (tmp_path / "a.json", {"next_events": 5}, "needs a window"),
    ):
        with pytest.raises(NextppError, match=reason):
            exports.check_forecast_target(path, **options)


def test_window_lengths_are_read_as_they_are_typed():
    typed = {"1 year": [365], "12 Hours": [0.5], "2w": [14], "36 h": [1.5], "1,000 days": [1_000], "1,7": [1, 7]}
    assert {text: wording.parse_lengths(text, "seconds") for text in typed} == typed
    assert wording.parse_lengths(wording.format_length(3_000, "time units"), "time units") == [3_000]
    for text, unit in (("3 m", "days"), ("3 ms", "days"), ("soon", "days"), ("1 week", "time units")):
        with pytest.raises(NextppError, match="Cannot read the window"):
            wording.parse_lengths(text, unit)


def test_few_futures_give_no_chance_that_their_own_range_contradicts(quakes):
    poisson = nextpp.baseline("poisson", quakes)
    for seed in range(12):
        result = poisson.forecast(quakes, days=[1, 2, 3, 5, 8, 13, 21], futures=8, seed=seed, adapt=False)
        for count in (count for window in result.windows for count in window.bins.values()):
            assert count.probability >= 0.975 if count.low else count.probability <= 0.975
            assert count.probability >= 0.5 if count.median else count.probability <= 0.5
    assert result.table()["Poisson chance"].iloc[-7] == ">87%", "eight futures cannot tell 99% from 90%"


def test_both_models_capped_futures_share_one_notice(quake_model, quakes):
    result = quake_model.forecast(quakes, days=60, futures=5, max_events=2, adapt=False)
    [notice] = result.notices
    assert notice.startswith("5 of 5 NEXTPP futures and 5 of 5 ETAS futures stopped at the cap of 2 events.")
    assert result.baseline.notices[0].startswith("5 of 5 ETAS futures stopped")
