"""The rules that make the model a true point process, numbered as in docs/method.md."""

import math

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import integrate, stats

import nextpp
from nextpp import figures
from nextpp.events.description import describe
from nextpp.events.splits import Periods
from nextpp.events.times import to_days
from nextpp.model.loss import training_loss
from nextpp.model.process import History
from nextpp.model.sampling import Origins, Sampler
from tests import samples

CUT = 300


def history_of(model, events):
    return History(model.network, model.description.encode(events))


def with_another_future(frame):
    """The same rows up to CUT. Row CUT keeps its time but becomes an M7, and the later ones all change."""
    changed = frame.iloc[: CUT + 50].copy()
    changed.loc[CUT:, "mag"] = 7.0
    changed.loc[CUT + 1 :, "time"] += pd.Timedelta(days=900)
    return changed


@pytest.mark.parametrize("alter", [with_another_future, lambda frame: frame.iloc[:CUT]])
def test_1_nothing_at_or_after_a_time_changes_anything_at_that_time(model, quakes, alter):
    other = nextpp.read(alter(samples.quakes()))
    moment, start = quakes.table["time"][CUT], quakes.table["time"][CUT - 20]
    times = pd.date_range(start, moment, 50)
    assert_allclose(model.intensity(other, times), model.intensity(quakes, times), rtol=1e-4)

    maps = [model.attention(events, start=start, count=30) for events in (other, quakes)]
    assert_allclose(*(each.cross_attention[..., :20, :20] for each in maps), atol=1e-5)
    assert_allclose(*(each.self_attention[..., :20, :20] for each in maps), atol=1e-5)
    assert_frame_equal(model.latents(other).iloc[:CUT], model.latents(quakes).iloc[:CUT], atol=1e-5)

    forecasts = [model.forecast(events, at=moment, days=1, futures=40, max_events=50) for events in (other, quakes)]
    assert_frame_equal(forecasts[0].events, forecasts[1].events)


def test_1_an_event_does_change_the_intensity_just_after_it(model, quakes):
    after = quakes.table["time"][CUT] + pd.Timedelta(milliseconds=1)
    other = nextpp.read(with_another_future(samples.quakes()))
    assert not np.allclose(model.intensity(other, after), model.intensity(quakes, after), rtol=1e-2)


def test_2_the_next_events_density_integrates_to_one(model):
    events = nextpp.read(samples.quakes().iloc[:CUT])
    gaps = np.geomspace(1e-9, 3e4, 20_000)
    rates = model.intensity(
        events, events.table["time"].iloc[-1] + pd.to_timedelta(np.round(gaps * 86_400e6).astype("timedelta64[us]"))
    )
    total = rates.sum(axis=1).to_numpy()
    survival = np.exp(-integrate.cumulative_trapezoid(total, gaps, initial=0))
    assert integrate.trapezoid(total * survival, gaps) == pytest.approx(1, abs=1e-3)


def test_2_the_likelihood_equals_numerical_integration_of_the_reported_intensity(model):
    events = nextpp.read(samples.quakes().iloc[:40])
    times, classes = events.table["time"], model.description.law.classify(events.table["magnitude"].to_numpy())
    expected = 0.0
    for row in range(1, len(times)):
        grid = pd.DatetimeIndex(
            times[row - 1] + (times[row] - times[row - 1]) * pd.Series(np.geomspace(1e-7, 1, 1_500))
        )
        rates = model.intensity(events, grid.as_unit("us")).to_numpy()
        expected += math.log(rates[-1, classes[row]]) - integrate.trapezoid(rates.sum(1), to_days(grid))
    scores = model.evaluate(events, split="all")
    assert scores.events == 39
    assert scores.log_likelihood == pytest.approx(expected / 39, abs=1e-3)


def test_3_training_scoring_and_plotting_see_the_same_intensity(model, quakes):
    history = history_of(model, quakes)
    loss = training_loss(history, torch.arange(1, len(quakes))).likelihood + math.log(model.description.mean_gap)
    scores = model.evaluate(quakes, split="all")
    assert -float(loss) == pytest.approx(scores.log_likelihood, abs=1e-4)

    plotted = model.curve(quakes, count=100).rates.sum(axis=1)
    by_event = scores.by_event.iloc[-99:]
    at_events = plotted[~plotted.index.duplicated()][by_event.index]
    assert_allclose(np.log(at_events), by_event["time_log_likelihood"] + by_event["rescaled_gap"], atol=1e-3)


@pytest.mark.parametrize("known", [1, 3, 100])
@pytest.mark.parametrize("method", ["inversion", "thinning"])
def test_3_the_cached_sampler_agrees_with_a_full_recomputation(model, known, method, monkeypatch):
    frame, description = samples.quakes().iloc[:known], model.description
    history = history_of(model, nextpp.read(frame))
    origins = Origins(torch.tensor([known - 1]), *torch.tensor([[0.5], [60.0]], dtype=torch.float64))
    monkeypatch.setattr(Sampler, "pool_size", 6)
    steps = [step for step, _ in Sampler(history, origins, 12, 300, method, torch.Generator().manual_seed(1)).steps()]
    drafted = any(len(step.futures.unique()) < len(step.futures) for step in steps)
    assert drafted == (method == "inversion")

    future = steps[-1].futures[0] if len(steps[-1].futures) else 11
    times, magnitudes, cached = (
        torch.cat([getattr(step, name)[step.futures == future] for step in steps])
        for name in ("times", "magnitudes", "log_rates")
    )
    assert len(times) > 20, "the ring must have turned"
    elapsed = pd.to_timedelta((times.numpy() + 0.5) * description.mean_gap, "D")
    sampled = pd.DataFrame({"time": frame["time"].iloc[-1] + elapsed, "mag": magnitudes.numpy() + description.law.mc})
    whole = history_of(model, nextpp.read(pd.concat([frame, sampled])))
    recomputed = whole.outlook(torch.arange(known - 1, known - 1 + len(times))).curves.log_rates
    assert_allclose(cached, recomputed, atol=2e-3)


def test_4_an_event_scores_the_same_in_any_batch(model, quakes):
    history = history_of(model, quakes)
    together = history.outlook(torch.arange(len(quakes))).curves.log_rates
    for rows in ([0], [5], [400], [3, 4, 90, 100, 130, 131, 450], range(250, 300)):
        rows = torch.tensor(rows)
        assert_allclose(history.outlook(rows).curves.log_rates, together[rows], atol=1e-4)


def test_5_every_statistic_and_the_untrained_network_come_from_training_rows_alone():
    frame = samples.quakes()
    periods = {"val_start": frame["time"][CUT], "test_start": frame["time"][CUT + 25]}
    other = with_another_future(frame)
    other.loc[CUT + 1 :, ["time", "mag"]] = frame.loc[CUT + 1 : CUT + 49, ["time", "mag"]].assign(mag=2.5)
    first, second = (nextpp.fit(nextpp.read(each), epochs=2, device="cpu", **periods) for each in (frame, other))

    for name in ("law", "marks", "mean_gap", "mark_counts", "ticks"):
        assert getattr(first.description, name) == getattr(second.description, name)
    assert first.network.grid == second.network.grid
    assert_allclose(first.history["loss"], second.history["loss"], atol=1e-6)
    assert first.record.best.validation_log_likelihood != second.record.best.validation_log_likelihood


def test_5_a_mark_that_training_lacks_is_not_learned_from_later_rows():
    frame = samples.log()
    frame.loc[len(frame) - 3, "mark"] = "flood"
    events = nextpp.read(frame)
    model = nextpp.fit(events, epochs=1)
    assert model.description.marks == ("alarm", "reset")
    assert "'flood'" in model.description.notices[0]
    scores = model.evaluate(events)
    assert scores.by_event["mark_log_likelihood"].isna().sum() == 1
    assert math.isfinite(scores.log_likelihood)


def test_6_milliseconds_survive_decades_into_a_catalog():
    frame = samples.quakes()
    close = frame["time"].iloc[-1] + pd.Timedelta(days=15_000) + pd.to_timedelta([0, 1, 3], "ms")
    events = nextpp.read(pd.concat([frame, pd.DataFrame({"time": close, "mag": 3.0})]))
    model = nextpp.fit(events, epochs=1, device="cpu")
    gaps = history_of(model, events).inputs.gaps[-2:] * model.description.mean_gap * 86_400_000
    assert_allclose(gaps, [1, 2], rtol=2e-3)


@pytest.mark.parametrize(("tick", "per_day", "words"), [("D", 2.0, "1 day"), ("min", 500.0, "1 minute")])
def test_7_coarse_timestamps_score_no_better_than_the_true_process(tick, per_day, words):
    days = np.random.default_rng(0).exponential(1 / per_day, 3_000).cumsum()
    events = nextpp.read(pd.DataFrame({"time": samples.dated(days).floor(tick), "mark": "a"}))
    model = nextpp.fit(events, epochs=4)
    assert words in model.description.notices[0]

    scores = model.evaluate(events)
    gaps = scores.by_event["gap"]
    assert gaps.min() > 0
    truth = math.log(per_day) - per_day * gaps.mean()
    assert scores.time_log_likelihood == pytest.approx(truth, abs=0.03)
    assert scores.baselines["poisson"].time_log_likelihood == pytest.approx(truth, abs=0.01)


def test_7_whole_days_without_ties_are_spread_too():
    days = np.random.default_rng(0).geometric(0.6, 500).cumsum()
    events = nextpp.read(pd.DataFrame({"time": samples.dated(days), "mark": "a"}))
    assert describe(events).ticks.resolution == 1


@pytest.mark.parametrize(
    ("per_day", "stamp"),
    [
        (0.15, lambda days: samples.dated(days).tz_localize(None).to_period("M").to_timestamp()),
        (5.0, lambda days: samples.dated(np.where(np.arange(len(days)) % 5 < 2, np.floor(days), days)).floor("s")),
        (2.0, lambda days: (np.floor(days) / 365.25).round(4)),
    ],
    ids=["months", "some bare dates", "rounded years"],
)
def test_7_uneven_and_mixed_ticks_do_not_inflate_scores(per_day, stamp):
    days = np.random.default_rng(0).exponential(1 / per_day, 3_000).cumsum()
    events = nextpp.read(pd.DataFrame({"time": stamp(days), "mark": "a"}))
    scores = nextpp.fit(events, epochs=4).evaluate(events)
    assert scores.time_log_likelihood == pytest.approx(scores.baselines["poisson"].time_log_likelihood, abs=0.03)


def test_1_a_forecast_within_a_coarse_tick_is_issued_from_the_ticks_end():
    events = nextpp.read(samples.quakes().assign(time=lambda frame: frame["time"].dt.floor("D")))
    model, day = nextpp.fit(events, epochs=1), events.table["time"][CUT]
    within, after = (
        model.forecast(events, at=day + pd.Timedelta(hours=hours), days=3, futures=30) for hours in (1, 24)
    )
    assert within.issue_time == after.issue_time
    assert_frame_equal(within.fan, after.fan)
    assert ["is moved" in " ".join(each.notices) for each in (within, after)] == [True, False]


def test_7_a_times_draw_depends_on_that_event_alone():
    frame = samples.quakes().assign(time=lambda frame: frame["time"].dt.floor("D"))
    events = nextpp.read(frame)
    description = describe(events, Periods())
    spread = description.encode(events).times
    assert stats.kstest(spread % 1, "uniform").pvalue > 0.01
    some = description.encode(nextpp.read(frame[frame["mag"] >= 2.7].iloc[::-1])).times
    assert 0 < len(some) < len(spread)
    assert np.isin(some, spread).all()


def test_8_pictures_repeat_and_so_does_a_seed(quakes, quake_model):
    times = quakes.table["time"][100:120]
    assert_frame_equal(quake_model.intensity(quakes, times), quake_model.intensity(quakes, times), check_exact=True)
    again, other = (nextpp.fit(quakes, epochs=3, seed=seed, device="cpu") for seed in (0, 1))
    assert again.history["loss"].tolist() == quake_model.history["loss"].tolist() != other.history["loss"].tolist()

    first, same, different = (quake_model.forecast(quakes, days=2, futures=30, seed=seed).events for seed in (5, 5, 6))
    assert first.equals(same)
    assert not first.equals(different)


@pytest.mark.parametrize("method", ["inversion", "thinning"])
def test_9_a_forecast_conditions_on_the_quiet_before_its_issue_time(model, method):
    frame = samples.quakes().iloc[:CUT].copy()
    frame.loc[CUT - 1, "mag"] = 5.0
    events, issue = nextpp.read(frame), frame["time"].iloc[-1] + pd.Timedelta(hours=12)
    forecast = model.forecast(events, at=issue, days=2_000, futures=1_000, max_events=1, method=method, **samples.PLAIN)

    waits = np.geomspace(1e-6, 2_000, 4_000)
    rates = model.intensity(events, issue + pd.to_timedelta(waits, "D"))
    expected = integrate.cumulative_trapezoid(rates.sum(axis=1), waits, initial=0)
    drawn = (forecast.events["time"] - issue) / pd.Timedelta(days=1)
    assert len(drawn) == 1_000
    assert stats.kstest(np.interp(drawn, waits, expected), "expon").pvalue > 0.01

    smallest = integrate.trapezoid(rates.iloc[:, 0] * np.exp(-expected), waits)
    assert stats.binomtest(int((forecast.events["mark"] == rates.columns[0]).sum()), 1_000, smallest).pvalue > 0.001


def test_9_capped_futures_are_counted_and_their_quantiles_are_lower_bounds():
    model, events = samples.constant_rate_model(2), nextpp.read(pd.DataFrame({"time": [0.0], "mark": "a"}))
    forecast = model.forecast(events, days=[1, 10], futures=2_000, max_events=25, **samples.PLAIN)
    assert forecast.capped_futures / 2_000 == pytest.approx(stats.poisson(20).sf(25), abs=0.025)
    assert f"{forecast.capped_futures} of 2,000 NEXTPP futures" in forecast.notices[0]

    day, ten_days = (window.count for window in forecast.windows)
    assert day.lower_bounds == ()
    assert (ten_days.median, ten_days.high, ten_days.lower_bounds) == (20, 25, ("high",))
    assert forecast.table()["NEXTPP 95% range"].iloc[-1].endswith("to ≥25")
    assert "capped" in figures.fan(forecast).layout.shapes[0].label.text
