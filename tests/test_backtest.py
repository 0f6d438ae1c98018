"""Backtests, and the scores that they report."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nextpp
from nextpp import NextppError
from nextpp.analysis.forecasts.verification import crps
from tests import samples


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


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"days": 1_000, "mainshock_magnitude": 9}, "no room"),
        ({"min_magnitude": 2}, "from M2.5"),
        ({"futures": 100_000, "days": 1}, "limit of 1,000,000 futures"),
        ({"split": "later"}, "Unknown split"),
    ],
)
def test_a_wrong_backtest_is_refused(quakes, quake_model, asked, message):
    with pytest.raises(NextppError, match=message):
        quake_model.backtest(quakes, **asked)
