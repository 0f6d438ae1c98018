"""Backtests, and the scores that they report."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import nextpp
from nextpp import NextppError
from nextpp.analysis.baselines import fit_baseline
from nextpp.analysis.forecasts.verification import crps
from nextpp.analysis.gains import paired
from tests import samples
from tests.needs import shared_data

SMALL = {"futures": 10, "max_events": 200, "mainshock_magnitude": 9}


def test_crps_has_the_closed_form_of_a_normal_forecast():
    z = 0.7
    expected = z * (2 * stats.norm.cdf(z) - 1) + 2 * stats.norm.pdf(z) - np.pi**-0.5
    assert crps(stats.norm.ppf((np.arange(5_000) + 0.5) / 5_000)[::-1], z) == pytest.approx(expected, abs=1e-3)


@pytest.fixture(scope="module")
def long_catalog():
    return nextpp.read(samples.quakes(6_000, seed=5))


def test_the_true_model_is_calibrated_and_a_constant_rate_is_not(long_catalog):
    options = {"futures": 100, "max_events": 500, "adapt": False, "mainshock_magnitude": 4.5, "split": "all"}
    etas, poisson = (
        nextpp.baseline(name, long_catalog).backtest(long_catalog, **options) for name in ("etas", "poisson")
    )
    for kind in ("after_mainshocks", "regular"):
        scores = etas.scores(kind, "etas")
        assert min(scores["coverage"], scores["number_test"], scores["magnitude_test"]) > 0.85
        assert scores["log_crps"] < poisson.scores(kind, "poisson")["log_crps"]
    assert poisson.scores("after_mainshocks", "poisson")["coverage"] < 0.5


def test_forecasts_follow_mainshocks_and_both_sides_are_cut_alike(quake_model):
    frame = samples.quakes()
    shocks = pd.DataFrame({"time": samples.dated(np.array([450, 450.5, 470, 499.5])), "mag": [5.5, 6.0, 5.6, 5.7]})
    frame = pd.concat([frame[frame["mag"] < 5.5], shocks])
    options = {"futures": 60, "dates": 3, "max_events": 400, "mainshock_magnitude": 5.5}
    results = {
        size: quake_model.backtest(nextpp.read(frame), min_magnitude=size, adapt=False, **options) for size in (2.5, 3)
    }
    for size, result in results.items():
        rows = result.by_forecast.query("model == 'nextpp'")
        assert rows["mainshock"].dropna().tolist() == [5.5, 5.6], "one is within a day, and one has no whole window"
        assert rows["issue_time"][0].round("s") == samples.dated(450 + 1 / 24).round("s")
        for start, kind, observed in rows[["issue_time", "kind", "observed"]].to_numpy():
            end = start + pd.Timedelta(days=result.windows[kind])
            assert observed == ((frame["time"] > start) & (frame["time"] <= end) & (frame["mag"] >= size)).sum()
    whole, larger = (result.by_forecast["median"].sum() for result in results.values())
    assert larger / whole == pytest.approx(10**-0.5, abs=0.1)


def test_a_backtests_forecast_is_the_one_that_would_have_been_issued(quakes, quake_model):
    result = quake_model.backtest(quakes, dates=2, futures=400, max_events=300, mainshock_magnitude=9)
    plain = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert plain["after_mainshocks"]["forecasts"] == 0
    assert list(plain["regular"]["models"]) == ["nextpp", "etas"]
    row = plain["by_forecast"][1]
    count = quake_model.forecast(quakes, at=row["issue_time"], days=7, max_events=300, compare=False).windows[0].count
    assert (row["median"], row["observed"]) == (pytest.approx(count.median, abs=1), count.observed)


def test_a_log_of_many_sequences_is_tested_within_its_test_sequences():
    events = nextpp.read(samples.cases(40))
    model = nextpp.fit(events, epochs=1)
    result = model.backtest(events, futures=20, dates=12)
    assert result.models == ("nextpp", "hawkes")
    assert set(result.by_forecast["sequence"]) <= set(model.evaluate(events).by_event["sequence"])
    table = events.table
    for name, start, observed in result.by_forecast[["sequence", "issue_time", "observed"]].to_numpy():
        times = table["time"][table["sequence"] == name]
        assert observed == ((times > start) & (times <= start + result.windows["regular"])).sum()


@pytest.fixture
def fitted_times(monkeypatch):
    """For each fit of a backtest's baseline, the times of the events that it was given."""
    fits = []

    def recording(name, description, sequences, rows):
        fits.append(sequences.times[rows])
        return fit_baseline(name, description, sequences, rows)

    monkeypatch.setattr("nextpp.analysis.forecasts.rival.fit_baseline", recording)
    return fits


def test_on_another_catalog_the_baseline_learns_from_the_events_before_each_forecast(quake_model, fitted_times):
    events = nextpp.read(samples.quakes(400, seed=9))
    result = quake_model.backtest(events, split="all", dates=3, **SMALL)
    issued = [time.timestamp() / 86_400 for time in result.by_forecast.query("model == 'etas'")["issue_time"]]
    for times, issue in zip(fitted_times, issued, strict=True):
        assert times.tolist() == events.times[events.times <= issue + 1e-9][1:].tolist()
    assert f"({len(fitted_times[0])} to {len(fitted_times[-1])} events)" in result.notices[0]


@pytest.mark.parametrize("split", ["all", "test"])
def test_on_the_training_catalog_the_baseline_gets_the_rows_that_the_model_got(
    quakes, quake_model, fitted_times, split
):
    quake_model.backtest(quakes, split=split, dates=2, adapt=False, **SMALL)
    [times] = fitted_times
    test_start = quake_model.description.split.test_start
    assert times[times < test_start].tolist() == quakes.times[quakes.times < test_start][1:].tolist()
    assert times.max() <= test_start


def test_on_another_log_the_baseline_has_enough_events_from_the_start(log_model, fitted_times):
    result = log_model.backtest(nextpp.read(samples.log(300, seed=4)), split="all", dates=3, **SMALL)
    assert len(fitted_times[0]) == 100 < len(fitted_times[-1])
    assert "favours Hawkes" in result.notices[0]


@pytest.fixture(scope="module")
def capped(quakes, quake_model):
    return quake_model.backtest(quakes, dates=8, adapt=False, **SMALL | {"max_events": 3})


def test_one_notice_counts_both_models_capped_futures(capped):
    ours, theirs = capped.by_forecast.groupby("model", sort=False)["capped_futures"].sum()
    assert min(ours, theirs) > 0 and capped.by_forecast["high"].max() == 3
    [notice] = capped.notices
    assert notice.startswith(f"{ours} of 80 NEXTPP futures and {theirs} of 80 ETAS futures stopped at the cap of 3 ")


@pytest.mark.parametrize(
    ("lead", "count", "words"),
    [(0.1, 8, "beats"), (0.01, 8, "cannot be told apart from"), (-0.1, 8, "does not beat"), (0.1, 4, "cannot be")],
)
def test_the_verdict_follows_a_paired_t_interval(capped, lead, count, words):
    ours = np.arange(1.0, count + 1)  # forecasts differ from each other far more than the models do
    theirs = ours + lead + 0.05 * (-1) ** ours
    rows = capped.by_forecast.groupby("model").head(count).assign(log_crps=np.append(ours, theirs))
    result = replace(capped, by_forecast=rows)
    assert result.verdict.startswith(f"At regular dates, NEXTPP {words} ")
    expected = stats.ttest_rel(theirs, ours).confidence_interval() if count > 4 else (None, None)
    assert list(result.to_dict()["regular"]["gain"].values()) == pytest.approx([lead, *expected])


def test_californias_test_period_has_15_forecasts_after_mainshocks():
    events = nextpp.read(shared_data("catalogs/california_1995-2025.csv"), mc=2.5, region="-124.5,-114,32.5,42")
    poisson = nextpp.baseline("poisson", events, val_start="2006", test_start="2009", test_end="2025-02-01")
    result = poisson.backtest(events, dates=0, futures=1, adapt=False)
    assert (result.mainshock_magnitude, result.count("after_mainshocks")) == (5.5, 15)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"days": 1_000, "mainshock_magnitude": 9}, "no room"),
        ({"min_magnitude": 2}, "from M2.5"),
        ({"futures": 100_000, "days": 1}, "limit of 1,000,000 futures"),
        ({"mainshock_magnitude": np.nan}, "finite number"),
        ({"split": "later"}, "Unknown split"),
    ],
)
def test_a_wrong_backtest_is_refused(quakes, quake_model, asked, message):
    with pytest.raises(NextppError, match=message):
        quake_model.backtest(quakes, **asked)


def test_the_interval_of_a_gain_holds_the_truth_when_neighbouring_forecasts_are_alike():
    noise = np.random.default_rng(0).normal(size=(400, 80))
    intervals = [paired(differences) for differences in signal.lfilter([1], [1, -0.7], noise)]
    assert 0.9 < np.mean([each.outcome == "unclear" for each in intervals]) < 0.99
