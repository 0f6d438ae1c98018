"""The classical models, against the processes that made the data and against their textbook formulas."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import nextpp
from nextpp import NextppError, figures
from nextpp.events.simulate import Etas
from tests import samples
from tests.needs import shared_data

TRUE = Etas(background_per_day=0.4, productivity=0.22, alpha=1.4, c_days=0.02, p=1.25)


@pytest.fixture(scope="module")
def simulated():
    frame = TRUE.simulate(30_000, seed=4)
    events = nextpp.read(frame, time_unit="d", mc=2.5)
    return frame, events, nextpp.baseline("etas", events)


def test_etas_recovers_simulated_parameters(simulated):
    fitted = simulated[2].parameters
    expected = {
        "background_per_day": pytest.approx(0.4, rel=0.08),
        "productivity": pytest.approx(0.22 * 0.25 * 0.02**0.25, rel=0.12),  # the simulator's counts children
        "alpha": pytest.approx(1.4, abs=0.06),
        "c_days": pytest.approx(0.02, rel=0.2),
        "p": pytest.approx(1.25, abs=0.04),
    }
    assert fitted == expected


def test_etas_has_the_intensity_and_likelihood_of_the_sum_over_all_pairs(simulated):
    frame, _, etas = simulated
    frame = frame.iloc[:1_500]
    background, productivity, alpha, c, p = etas.parameters.values()
    times, sizes = frame["time"].to_numpy(), productivity * np.exp(alpha * (frame["magnitude"].to_numpy() - 2.5))
    lags = times[:, None] - times
    rates = background + np.where(lags > 0, sizes * (lags.clip(min=0) + c) ** -p, 0).sum(1)
    expected = background * lags[-1, 0] + sizes @ (c ** (1 - p) - (lags[-1] + c) ** (1 - p)) / (p - 1)

    events = nextpp.read(frame, time_unit="d")
    assert_allclose(etas.intensity(events, times[1:]).sum(axis=1), rates[1:], rtol=0.015)
    exact = (np.log(rates[1:]).sum() - expected) / 1_499
    assert etas.evaluate(events, split="all").time_log_likelihood == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize(
    ("file", "mc", "years", "published"),
    [
        ("scedc_1981-2019.csv", 2, ("1985", "2005", "2014", "2020"), 2.489),
        ("san_jacinto_2008-2017.csv", 1, ("2009", "2014", "2016", "2018"), 1.132),
    ],
)
def test_etas_reaches_its_published_scores(file, mc, years, published):
    events = nextpp.read(shared_data(f"catalogs/{file}"), mc=mc)
    periods = dict(zip(("train_start", "val_start", "test_start", "test_end"), years, strict=True))
    score = nextpp.baseline("etas", events, **periods).evaluate(events).time_log_likelihood
    assert score == pytest.approx(published, abs=0.01)


def test_hawkes_recovers_simulated_parameters():
    hawkes = nextpp.baseline("hawkes", nextpp.read(samples.log(30_000, seed=2)))
    radius = np.abs(np.linalg.eigvals(samples.HAWKES.offspring)).max()
    assert hawkes.parameters == pytest.approx({"background": 0.4, "decay": 3, "branching_ratio": radius}, rel=0.05)
    alone = nextpp.read(pd.DataFrame({"time": [0.0], "mark": "alarm"}))
    true_rates = np.add((0.3, 0.1), 3 * np.exp(-3 * np.array([[0.1], [5]])) * (0.2, 0.4))
    assert_allclose(hawkes.intensity(alone, [0.1, 5]), true_rates, rtol=0.08)


def test_etas_futures_follow_the_law_of_an_independent_branching_simulation():
    process = Etas(background_per_day=1, productivity=0.3, alpha=1.0, c_days=0.02, p=1.3, max_magnitude=8)
    etas = nextpp.baseline("etas", nextpp.read(process.simulate(9_000, seed=1), time_unit="d", mc=2.5))
    background, productivity, alpha, c, p = etas.parameters.values()
    b_value = etas.description.law.b_value
    fitted = Etas(background, productivity * c ** (1 - p) / (p - 1), alpha, c, p, b_value, 2.5, 8)
    expected = [len(fitted.simulate(15, seed)) for seed in range(400)]

    long_ago = nextpp.read(pd.DataFrame({"time": [0.0], "mag": 2.5}), time_unit="d")
    forecasts = [etas.forecast(long_ago, at=2_000, days=15, futures=40, seed=seed, adapt=False) for seed in range(15)]
    counts = np.concatenate([np.bincount(each.events["future"], minlength=40) for each in forecasts])
    assert stats.ks_2samp(counts, expected).pvalue > 0.01


@pytest.mark.parametrize("name", ["etas", "hawkes", "poisson"])
def test_every_curve_score_and_forecast_works_for_a_baseline(name, quakes):
    baseline = nextpp.baseline(name, quakes)
    assert figures.intensity(baseline.curve(quakes), by_mark=True).data
    assert np.isfinite(baseline.evaluate(quakes).log_likelihood)
    forecast = baseline.forecast(quakes, days=30, futures=50, max_events=300)
    assert (forecast.model, forecast.baseline) == (name, None)
    assert 10 < forecast.windows[0].count.median < 60
    assert baseline.backtest(quakes, dates=2, futures=10, max_events=100, mainshock_magnitude=9).models == (name,)


def test_a_baseline_that_does_not_suit_the_data_is_refused():
    events = nextpp.read(samples.log())
    with pytest.raises(NextppError, match="ETAS needs magnitudes"):
        nextpp.baseline("etas", events)
    with pytest.raises(NextppError, match="Unknown baseline"):
        nextpp.baseline("omori", events)


def test_etas_is_the_same_when_fitted_in_small_chunks_and_from_a_trial_fit(quakes, monkeypatch):
    whole = nextpp.baseline("etas", quakes).parameters
    monkeypatch.setattr("nextpp.model.memory._CHUNK", 37)
    monkeypatch.setattr("nextpp.analysis.baselines.etas._TRIAL_EVENTS", 30)
    assert nextpp.baseline("etas", quakes).parameters == pytest.approx(whole, rel=0.05)
