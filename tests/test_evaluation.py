"""Scores, gains, calibration and the Evaluate page, against answers that are known without them."""

import io
import json
import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import signal, stats

import nextpp
from nextpp import figures
from nextpp.analysis.calibration import OTHER_MARKS, Reliability, confusion, rescaling
from nextpp.analysis.gains import Bootstrap, Gain, Interval
from nextpp.analysis.published import published_for
from nextpp.analysis.verdict import verdict
from nextpp.events.description import describe
from nextpp.exports.spreadsheet import backtest_bytes
from nextpp.exports.tables import plain_table
from nextpp.runs.library import import_model
from tests import samples
from tests.dashboard import wait_until
from tests.test_pages import opened, store, widget

WON, TIED, LOST = Interval(0.2, 0.1, 0.3), Interval(0.01, -0.1, 0.1), Interval(-0.2, -0.3, -0.1)


@pytest.fixture(scope="module")
def log():
    return nextpp.read(samples.log(6_000))


@pytest.fixture(scope="module")
def hawkes(log):
    """The family that the log was drawn from."""
    return nextpp.baseline("hawkes", log)


@pytest.fixture(scope="module")
def scores(hawkes, log):
    return hawkes.evaluate(log)


def test_gains_match_the_true_intensity(scores):
    frame, true = samples.log(6_000), samples.HAWKES
    times, marks = frame["time"].to_numpy(), (frame["mark"] == "reset").to_numpy(int)
    excitation, terms = np.zeros(2), []
    for gap, before, mark in zip(np.diff(times), marks, marks[1:], strict=False):
        excitation += true.offspring[before]
        integral = sum(true.background) * gap - excitation.sum() * math.expm1(-true.decay * gap)
        excitation *= math.exp(-true.decay * gap)
        rates = true.background + true.decay * excitation
        terms.append((math.log(rates[mark]) - integral, math.log(rates.sum()) - integral))
    total, time = np.mean(terms[-scores.events :], 0)
    gain, poisson = scores.gains["poisson"], scores.baselines["poisson"]
    assert gain.total.value == pytest.approx(total - poisson.log_likelihood, abs=0.01)
    assert gain.time.value == pytest.approx(time - poisson.time_log_likelihood, abs=0.01)
    assert 0 < gain.total.low < gain.total.value < gain.total.high

    curve = scores.cumulative_gains["total"]["poisson"]
    assert_allclose(curve.index, times[-scores.events :])
    assert curve.iloc[-1] == pytest.approx(scores.events * (scores.log_likelihood - poisson.log_likelihood))


def test_a_baseline_is_named_once_and_can_lose(scores, log):
    assert scores.table()["Model"].tolist() == ["Hawkes", "Poisson"]
    assert scores.verdict.startswith("Hawkes beats Poisson")
    reverse = nextpp.baseline("poisson", log).evaluate(log)
    assert reverse.verdict.startswith("Poisson does not beat Hawkes")
    assert reverse.gains["hawkes"].total.high == pytest.approx(-scores.gains["poisson"].total.low)


def test_a_win_is_not_outright_unless_the_timing_beats_etas(scores):
    wins = [replace(scores, gains={"etas": Gain(WON, time)}).wins_outright for time in (WON, TIED, LOST)]
    assert wins == [True, False, False]


def test_the_true_family_is_calibrated_and_a_constant_rate_is_not(scores):
    assert scores.rescaling_table()["Time-rescaling test"].tolist() == ["passed", "failed"]
    quantiles = scores.rescaling["hawkes"].quantiles
    assert_allclose(quantiles, quantiles.index, atol=0.04)
    groups = scores.reliability["hawkes"]
    errors = np.sqrt(groups["predicted"] * (1 - groups["predicted"]) / groups["cases"])
    assert ((groups["observed"] - groups["predicted"]).abs() < 3.5 * errors).all()
    assert groups["cases"].sum() == 2 * scores.events


@pytest.mark.parametrize("count", [1, 40, 20_000])
def test_time_rescaling_is_scipys_test_and_the_thinned_curve_shows_it(count):
    gaps = np.random.default_rng(count).exponential(1.02, count)
    test, expected = rescaling(gaps), stats.kstest(gaps, "expon")
    assert (test.statistic, test.p_value) == pytest.approx((expected.statistic, expected.pvalue))
    assert test.curve.abs().max() == pytest.approx(expected.statistic)
    assert test.passed == (test.statistic < test.band)
    assert len(test.curve) < 700


def test_reliability_exposes_overconfidence():
    marks, tally = (np.random.default_rng(0).random(4_000) < 0.4).astype(int), Reliability()
    for chunk in np.split(np.append(marks, [-1] * 4_000), 4):
        tally.add(np.tile([0.85, 0.15], (len(chunk), 1)), chunk)
    assert_allclose(tally.frame(), [[0.15, marks.mean(), 4_000], [0.85, 1 - marks.mean(), 4_000]])


@pytest.mark.parametrize("sequences", [1, 15])
def test_the_interval_covers_the_mean_of_dependent_scores(sequences):
    rng, count, covered = np.random.default_rng(0), 6_000, []
    ids = np.arange(count) * sequences // count
    for seed in range(300):
        values = signal.lfilter([1], [1, -0.95], rng.normal(size=count))
        values += rng.normal(0, 3, sequences)[ids] * (sequences > 1)
        interval = Bootstrap(ids, np.ones(len(ids)), seed).mean(values)
        covered.append((interval.low < 0 < interval.high, abs(values.mean()) < 1.96 * stats.sem(values)))
    blocked, naive = np.mean(covered, 0)
    assert 0.91 < blocked < 0.985
    assert naive < 0.4


def test_blocks_are_sequences_only_when_those_are_many_and_alike():
    assert Bootstrap(np.arange(500_000) // 5, np.ones(500_000)).blocks == 1_000
    assert not Bootstrap(np.append(np.zeros(5_000, int), np.arange(1, 50)), np.ones(5_049)).by_sequence
    assert Bootstrap(np.zeros(35, int), np.ones(35)).mean(np.ones(35)) == Interval(1, None, None)


@pytest.mark.parametrize(
    ("gains", "start", "end"),
    [
        ({"etas": Gain(WON, TIED)}, "NEXTPP beats ETAS", "on timing alone it cannot be told apart from ETAS."),
        ({"etas": Gain(LOST, LOST)}, "NEXTPP does not beat ETAS", "on timing alone it does not beat ETAS."),
        (
            {"etas": Gain(WON, LOST), "hawkes": Gain(TIED, WON)},
            "NEXTPP cannot be told apart from Hawkes",
            "overall it beats ETAS; on timing alone it does not beat ETAS.",
        ),
        ({"hawkes": Gain(Interval(0.5, None, None), WON)}, "NEXTPP cannot be told", "too few events for an interval)."),
    ],
)
def test_the_verdict_is_about_the_strongest_baseline_and_etas(gains, start, end):
    sentence = verdict("nextpp", {"poisson": Gain(Interval(1, 0.9, 1.1), WON)} | gains)
    assert sentence.startswith(start)
    assert sentence.endswith(end)


def test_the_two_error_rates_are_told_apart():
    rng = np.random.default_rng(0)
    quick = rng.random(2_500) < 0.7
    gaps = np.where(quick, rng.uniform(0.01, 0.02, len(quick)), rng.uniform(5, 10, len(quick)))
    events = nextpp.read(pd.DataFrame({"time": gaps.cumsum(), "mark": np.where(quick, "A", "B")}))
    scores = nextpp.fit(events, epochs=4).evaluate(events)
    a, b = quick[-scores.events :].sum(), (~quick[-scores.events :]).sum()
    assert scores.mark_log_likelihood > -0.15, "given the time, the mark is all but certain"
    assert (scores.error_rate, scores.error_rate_given_time) == pytest.approx((b / (a + b), 0), abs=0.02)
    row = scores.table().iloc[0]
    assert (row["Error, time unknown"], row["Error, time given"]) == (f"{scores.error_rate:.1%}", "0.0%")
    assert_allclose(scores.confusion(), [[a, 0], [b, 0]], atol=5)
    assert_allclose(scores.confusion(given_time=True), [[a, 0], [0, b]])


def test_a_thousand_marks_give_a_small_confusion_matrix():
    rng, names = np.random.default_rng(0), [f"m{index}" for index in range(1_000)]
    true, guess = (pd.Series(pd.Categorical.from_codes(rng.zipf(1.5, 50_000) % 1_001 - 1, names)) for _ in range(2))
    counts = confusion(true, guess.fillna("m0"))
    assert (counts.shape, counts.index[-1], counts.to_numpy().sum()) == ((16, 16), OTHER_MARKS, 50_000)
    assert counts.loc["m1", "m2"] == ((true == "m1") & (guess == "m2")).sum()
    assert counts.loc[OTHER_MARKS].sum() == 50_000 - true.value_counts().iloc[:15].sum()


@pytest.mark.parametrize("fitted_on", ["train", "earlier", "scored"])
def test_baselines_fall_back_when_the_data_lacks_training_rows(hawkes, fitted_on):
    split, frame = hawkes.description.split, samples.log(6_000, seed=1)
    start, end = {
        "train": (0, split.val_start),
        "earlier": (split.val_start, split.test_start),
        "scored": (split.test_start, math.inf),
    }[fitted_on]
    frame = frame[frame["time"] >= start]
    scores = hawkes.evaluate(nextpp.read(frame))
    rate = 1 / frame.loc[frame["time"] < end, "time"].diff().mean()
    expected = math.log(rate) - rate * scores.by_event["gap"].mean()
    assert scores.baselines["poisson"].time_log_likelihood == pytest.approx(expected, abs=1e-9)
    assert scores.baselines_fitted_on == fitted_on
    assert ("favours the baselines" in " ".join(scores.notices)) == (fitted_on == "scored")


def test_json_is_strict_and_figures_draw_for_a_single_event(hawkes):
    scores = hawkes.evaluate(nextpp.read(pd.DataFrame({"time": [0, 1], "mark": "alarm"})), split="all")
    plain = json.loads(json.dumps(replace(scores, rmse=math.inf).to_dict(), allow_nan=False))
    assert (plain["rmse"], plain["gains"]["poisson"]["total"]["low"], plain["outcome"]) == (None, None, "unclear")
    for name in ("gains", "cumulative_gain", "rescaling", "gap_calibration", "mark_calibration", "confusion"):
        assert all(len(trace.x) for trace in getattr(figures, name)(scores).data)


def test_a_long_cumulative_gain_is_thinned_around_its_extremes(scores):
    rng = np.random.default_rng(0)
    sums = pd.DataFrame({"poisson": rng.normal(size=125_000).cumsum()}, rng.pareto(1, 125_000).cumsum())
    drawn = figures.cumulative_gain(replace(scores, cumulative_gains={"total": sums})).data[0].y
    assert len(drawn) < 2_000
    assert (drawn.min(), drawn.max(), drawn[-1]) == (*sums["poisson"].agg(["min", "max"]), sums["poisson"].iloc[-1])


def taxi(folder, **tokens):
    """Random events in the layout of the Taxi benchmark."""
    rng = np.random.default_rng(0)
    folder.mkdir()
    for part, count in ({"train": 51_854, "dev": 7_404, "test": 14_820} | tokens).items():
        sequences = [
            {"time_since_start": gaps.cumsum().tolist(), "type_event": rng.integers(10, size=len(gaps)).tolist()}
            for gaps in np.array_split(rng.exponential(size=count), 40)
        ]
        (folder / f"{part}.json").write_text(json.dumps(sequences))
    return nextpp.read(folder)


def test_published_figures_need_the_papers_token_counts(tmp_path, hawkes, log):
    same, other = taxi(tmp_path / "same"), taxi(tmp_path / "other", train=5_000, test=900)
    model = nextpp.baseline("poisson", same)
    lone = model.evaluate(nextpp.read(tmp_path / "same" / "test.json"))
    table = lone.published_table().set_index("Model")
    assert table.loc["NHP"].tolist() == ["the paper", "0.440", "0.373", "10.0%"]
    assert "sees the next time" in table.loc["NEXTPP", "Source"]
    assert "not a fair target" in lone.notices[-1]

    scores = model.evaluate(other)
    assert scores.published_table() is None
    assert scores.to_dict()["published"] == {"benchmark": "Taxi", "comparable": False, "figures": {}}
    assert re.search("not comparable.*900 test events where the paper has 14,820", scores.notices[-1])

    assert published_for(model.description, same).comparable
    assert not published_for(model.description, same, "validation").comparable
    assert "trained on 5,000 events" in published_for(describe(other), same).notice
    assert published_for(hawkes.description, log) is None


def test_a_backtest_is_drawn_and_exported_as_it_is():
    events = nextpp.read(samples.cases(20).replace({"case": {"^case": "=<b>"}}, regex=True))
    result = nextpp.baseline("poisson", events).backtest(events, dates=4, futures=20)
    rows, (forecast, observed) = result.by_forecast, figures.backtest(result).data
    assert_allclose(observed.y - 1, rows["observed"])
    assert_allclose(forecast.y + forecast.error_y.array - 1, rows["high"])
    assert_allclose(forecast.y - forecast.error_y.arrayminus - 1, rows["low"])
    assert "=&lt;b&gt;" in observed.text[0]
    exported = pd.read_csv(io.BytesIO(backtest_bytes(result)))
    assert exported["sequence"].tolist() == ["'" + name for name in rows["sequence"]]
    assert "mainshock" not in exported


@pytest.mark.parametrize("seismic", [True, False], ids=["earthquakes", "log"])
def test_the_page_shows_the_librarys_answers(seismic, tmp_path):
    events = store(samples.quakes(150) if seismic else samples.log(300, names=("<a>", "b"))).read()
    model = nextpp.fit(events, epochs=1)
    model.save(tmp_path / "model")
    run = import_model((tmp_path / "model").read_bytes())
    app, shown = opened(), []
    app.session_state.run = run.path.name
    app.switch_page("../pages/evaluate.py").run()

    def show(tab):
        app.session_state["evaluate-tab"] = tab
        app.run()
        assert not (app.exception or app.error)
        shown.extend(str(getattr(each, "proto", "")) for each in app.main if not hasattr(each, "children"))
        return [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]

    assert len(show("Scores")) == 2
    scores = model.evaluate(events)
    assert scores.outcome != "better", "one epoch on so few events gains nothing"
    assert app.warning[0].value.replace("\\", "") == scores.verdict
    assert plain_table(scores.table()) in app.tabs[0].get("html")[0].proto.body
    assert len(show("Times")) == 2
    assert "<a>" not in str(show("Magnitudes" if seismic else "Marks")[1])

    assert not show("Backtest")
    widget(app.number_input, "Regular").set_value(3)
    widget(app.number_input, "Futures").set_value(20)
    widget(app.button, "Run the backtest").click()
    wait_until(lambda: show("Backtest"))
    rows = re.findall("</th><td>(.*?)<", "".join(each.proto.body for each in app.tabs[-1].get("html")))
    assert rows[:2] == ["NEXTPP", "ETAS" if seismic else "Hawkes"]
    assert bool(re.search("magnitude|quake|shock|etas|catalog", " ".join(shown).lower())) == seismic

    app.button_group[0].set_value("Training")
    assert not show("Backtest"), "a result must not stay beside a split that it does not answer"
    assert "flatters" in app.info[-1].value


def test_a_gain_that_one_burst_brought_is_not_called_clear():
    burst = (np.arange(6_000) >= 2_000) & (np.arange(6_000) < 5_000)
    gains, ids = np.where(burst, 0.2, -0.02) + np.random.default_rng(0).normal(0, 0.3, 6_000), np.zeros(6_000, int)
    assert Bootstrap(ids, np.where(burst, 1e-4, 1.0)).mean(gains).outcome == "unclear"
    assert Bootstrap(ids, np.ones(6_000)).mean(gains).outcome == "better"
