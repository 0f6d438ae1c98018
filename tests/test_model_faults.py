"""Faults that similar tools have had, as scenarios with known answers."""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import nextpp
from tests import samples


def log_at(*times, mark="a"):
    return nextpp.read(pd.DataFrame({"time": times, "mark": mark}))


def test_a_constant_rate_has_its_closed_form_scores():
    scores = samples.constant_rate_model(2).evaluate(log_at(0, 1, 3), split="all")
    assert scores.events * scores.log_likelihood == pytest.approx(2 * math.log(2) - 6, abs=1e-5)
    assert scores.rmse == pytest.approx(math.sqrt((0.5**2 + 1.5**2) / 2), abs=1e-4)


@pytest.mark.parametrize("method", ["inversion", "thinning"])
def test_a_constant_rate_gives_poisson_counts(method):
    model = samples.constant_rate_model(2)
    counts = [
        model.forecast(log_at(0), days=10, seed=seed, method=method, **samples.PLAIN).events.groupby("future").size()
        for seed in (0, 1)
    ]
    counts = np.concatenate(counts)
    assert len(counts) == 2_000
    assert counts.mean() == pytest.approx(20, abs=0.35)
    assert counts.var() == pytest.approx(20, abs=2.2)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_time_unit_changes_only_a_constant(preset):
    results = []
    for unit, factor in (("days", 1), ("seconds", 86_400)):
        events = nextpp.read(samples.log(300).assign(time=lambda frame, by=factor: frame["time"] * by), time_unit=unit)
        model = nextpp.fit(events, preset=preset, epochs=1, window=8, device="cpu")
        results.append((model.evaluate(events), model.forecast(events, days=[2, 5], futures=100)))
    (in_days, by_days), (in_seconds, by_seconds) = results
    assert in_days.log_likelihood - in_seconds.log_likelihood == pytest.approx(math.log(86_400), abs=1e-4)
    assert by_days.windows == by_seconds.windows
    assert_allclose(by_days.events["time"] * 86_400, by_seconds.events["time"], rtol=1e-5)


def test_an_m7_just_before_the_test_period_conditions_it_and_is_not_scored(quakes, quake_model):
    begins = pd.Timestamp(quake_model.description.split.test_start, unit="D", tz="UTC")
    mainshock = pd.DataFrame({"time": [begins - pd.Timedelta(minutes=1)], "mag": 7.0})
    plain = quake_model.evaluate(quakes)
    shaken = quake_model.evaluate(nextpp.read(pd.concat([samples.quakes(), mainshock])))
    assert shaken.by_event.index.equals(plain.by_event.index)
    assert shaken.by_event["expected_gap"].iloc[0] < plain.by_event["expected_gap"].iloc[0] / 10


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_extreme_gaps_and_ties_give_finite_losses(preset):
    gaps = np.random.default_rng(0).exponential(1, 400)
    gaps[[20, 40, 60, 300, 310, 320, 370, 380, 390]] = [0, 1e-6, 1e6] * 3
    events = log_at(*gaps.cumsum())
    model = nextpp.fit(events, preset=preset, epochs=2, window=8)
    assert model.record.ending == "finished"
    assert np.isfinite(model.history.to_numpy()).all()
    assert np.isfinite(model.evaluate(events, split="all").by_event["time_log_likelihood"]).all()

    tied = model.evaluate(log_at(0, 1, 1, 2), split="all")
    assert tied.by_event["gap"].tolist() == [1, 0, 1]
    assert math.isfinite(tied.log_likelihood)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_learning_rate_of_ten_ends_plainly_with_the_last_good_weights(quakes, tmp_path, preset):
    with pytest.warns(RuntimeWarning, match="diverged.*lower learning rate"):
        nextpp.fit(quakes, preset=preset, learning_rate=10, epochs=3, window=8, out=tmp_path / "run")
    saved = nextpp.load(tmp_path / "run")
    assert all(value.isfinite().all() for value in saved.network.state_dict().values())
    kept = saved.evaluate(quakes, split="validation").log_likelihood
    assert kept == pytest.approx(saved.history["validation_log_likelihood"].max(), abs=1e-5)


def test_a_short_sequence_scores_the_same_beside_a_very_long_one(log_model):
    short, long = samples.log(8, seed=5).assign(case="short"), samples.log(4_000, seed=6).assign(case="long")
    alone = log_model.evaluate(nextpp.read(short), split="all").by_event
    together = log_model.evaluate(nextpp.read(pd.concat([long, short])), split="all").by_event
    scores = ["time_log_likelihood", "mark_log_likelihood", "expected_gap"]
    assert_allclose(together[together["sequence"] == "short"][scores], alone[scores], atol=1e-5)
