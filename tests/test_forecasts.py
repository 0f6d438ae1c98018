"""What a forecast says, against its own sampled events and against closed forms."""

import json

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from scipy import stats

import nextpp
from nextpp import NextppError
from nextpp.model import draws
from nextpp.model.process import History
from tests import samples
from tests.samples import PLAIN

ONE_EVENT = nextpp.read(pd.DataFrame({"time": [0.0], "mark": "a"}))


@pytest.fixture(scope="module")
def forecast(quakes, quake_model):
    return quake_model.forecast(quakes, at="2021-01-01", days=[7, 1], futures=200, max_events=500)


@pytest.fixture(scope="module")
def steady():
    """A Poisson process of earthquakes, and its catalog."""
    events = nextpp.read(samples.quakes(2_000))
    return nextpp.baseline("poisson", events), events


def test_a_forecasts_figures_are_those_of_its_sampled_events(forecast, quakes):
    start = pd.Timestamp("2021-01-01", tz="UTC")
    for each in forecast.side_by_side:
        for window in each.windows:
            end = start + pd.Timedelta(days=window.days)
            sizes = {2.5: window.count, **window.bins, each.setting.mainshock.magnitude: window.above_mainshock}
            for size, count in sizes.items():
                inside = each.events[(each.events["time"] <= end) & (each.events["magnitude"] >= size)]
                counts = np.sort(np.bincount(inside["future"], minlength=200))
                assert (count.low, count.median, count.high) == (counts[4], counts[99], counts[194])
                assert count.probability == pytest.approx((counts > 0).mean(), abs=0 if size == 2.5 else 0.08)
                real = quakes.table["time"].between(start, end) & (quakes.table["magnitude"] >= size)
                assert count.observed == real.sum()
    assert forecast.fan["observed"].iloc[-1] == forecast.windows[-1].count.observed > 0


def test_it_stands_beside_etas_with_a_sentence_and_a_region(forecast):
    assert [each.model for each in forecast.side_by_side] == ["nextpp", "etas"]
    assert forecast.setting.region.endswith("35°N to 37°N and 119°W to 117°W")
    assert forecast.summary.startswith("Within 1 week of 2021-01-01")
    assert "ETAS" in forecast.summary
    plain = json.loads(json.dumps(forecast.to_dict(), allow_nan=False))
    assert [each["magnitude"] for each in plain["baselines"]["etas"]["windows"][0]["bins"]] == [3, 4, 5, 6, 7]


def test_rare_magnitudes_get_the_probability_of_their_rate_from_few_futures(steady):
    poisson, events = steady
    law, rate = poisson.description.law, poisson.parameters["rate"]
    top = poisson.intensity(events, "2030").iloc[0, -1] / rate
    tail = 10 ** (-law.b_value * np.array([6, 7, law.edges[-1], law.max_magnitude]))
    expected = 1 - np.exp(-rate * 30 * top * (tail[:2] - tail[3]) / (tail[2] - tail[3]))
    assert expected[1] < 0.002, "counting 200 futures would mostly give 0"
    for seed in range(3):
        bins = poisson.forecast(events, days=30, futures=200, seed=seed, adapt=False).windows[0].bins
        assert_allclose([bins[6].probability, bins[7].probability], expected, rtol=0.06)


def test_probabilities_in_a_cascade_agree_with_counting_many_futures(quakes):
    etas = nextpp.baseline("etas", quakes)
    result = etas.forecast(quakes, days=20, futures=6_000, max_events=400, adapt=False)
    largest = result.events.groupby("future")["magnitude"].max()
    for size in (3, 4, 5):
        test = stats.binomtest(int((largest >= size).sum()), 6_000, result.windows[0].bins[size].probability)
        assert test.pvalue > 0.01


def test_the_next_events_of_a_constant_rate_have_gamma_waits():
    result = samples.constant_rate_model(2).forecast(ONE_EVENT, next_events=5, futures=4_000, **PLAIN)
    assert (result.events.groupby("future").size() == 5).sum() == 4_000
    assert (result.capped_futures, result.windows[0].days) == (0, None)
    for number in (1, 5):
        levels = np.array([0.025, 0.5, 0.975])
        reached = stats.gamma(number, scale=0.5).cdf(result.arrivals.loc[number, ["low", "median", "high"]])
        assert (np.abs(reached - levels) < 4 * np.sqrt(levels * (1 - levels) / 4_000)).all()
    assert_allclose(stats.expon(scale=0.5).cdf(result.next_event.waits), result.next_event.waits.index, atol=0.03)


def test_the_next_events_mark_follows_the_history():
    hawkes = nextpp.baseline("hawkes", nextpp.read(samples.log(8_000)))
    alarms = nextpp.read(pd.DataFrame({"time": np.arange(30) * 1e-4, "mark": "alarm"}))
    soon, late = (hawkes.forecast(alarms, at=at, days=1, adapt=False).next_event.marks["reset"] for at in (0.01, 50))
    assert (soon, late) == pytest.approx((0.4 / 0.6, 0.1 / 0.4), abs=0.05)


def test_a_rejected_draft_is_replaced_so_that_the_draw_is_exact(quakes, model):
    history, generator = History(model.network, model.description.encode(quakes)), torch.Generator().manual_seed(0)
    outlook = history.outlook(torch.arange(len(quakes)))
    order = outlook.curves.mean_gap().argsort()
    true, guess = (outlook.take(order[row].expand(6_000)) for row in (60, -1))
    drafts = draws.independent(guess, 1, generator)
    ratios = drafts.seen_by(true).log_density(true.curves) - drafts.log_density(guess.curves)
    rejected = torch.rand(6_000, generator=generator).log() > ratios[:, 0]
    assert rejected.sum() > 200
    gaps = torch.where(rejected[:, None], draws.after_rejection(true, guess, rejected, generator).gaps, drafts.gaps)
    assert stats.kstest(true.curves.integral(gaps)[:, 0], "expon").pvalue > 0.01
    assert stats.kstest(true.curves.integral(drafts.gaps)[:, 0], "expon").pvalue < 1e-3


def test_drafted_futures_have_the_intensity_that_scoring_finds(model, quakes):
    frame = samples.quakes().iloc[:200]
    events = model.forecast(nextpp.read(frame), next_events=400, futures=6, **PLAIN).events
    sampled = events.rename(columns={"magnitude": "mag", "future": "sequence"})[["time", "mag", "sequence"]]
    whole = pd.concat([*(frame[["time", "mag"]].assign(sequence=future) for future in range(6)), sampled])
    scores = model.evaluate(nextpp.read(whole), split="all").by_event
    rescaled = scores["rescaled_gap"][scores.index > frame["time"].iloc[-1]]
    assert len(rescaled) == 2_400
    assert stats.kstest(rescaled, "expon").pvalue > 0.01


def test_futures_that_wait_for_room_are_all_counted(monkeypatch):
    monkeypatch.setattr("nextpp.model.sampling.Sampler.pool_size", 70)
    fractions = []
    result = samples.constant_rate_model(2).forecast(ONE_EVENT, days=10, futures=200, progress=fractions.append)
    assert result.events.groupby("future")["time"].first().nunique() == 200
    assert fractions == sorted(fractions)
    assert 0.99 < fractions[-1] <= 1


def test_past_the_limit_on_events_whole_futures_are_left_out_of_the_list_but_still_counted(monkeypatch):
    model = samples.constant_rate_model(2)
    whole = model.forecast(ONE_EVENT, days=10, futures=200, **PLAIN)
    monkeypatch.setattr("nextpp.analysis.forecasts.tally.MAX_EVENTS", 1_500)
    cut = model.forecast(ONE_EVENT, days=10, futures=200, **PLAIN)
    assert (cut.kept_futures, cut.windows) == (50, whole.windows)
    assert cut.events.equals(whole.events[whole.events["future"] < 50])


def test_the_default_issue_time_is_the_files_end_however_it_is_filtered(quakes, quake_model):
    last = samples.quakes().iloc[-1]
    elsewhere = "-119,-117,35,36" if last["latitude"] > 36 else "-119,-117,36,37"
    times = [
        quake_model.forecast(events, days=1, futures=5, **PLAIN).to_dict()["issue_time"]
        for events in (quakes, quakes.filter(region=elsewhere), quakes.filter(end="2021-01-01"))
    ]
    assert [pd.Timestamp(time) for time in times] == [last["time"], last["time"], pd.Timestamp("2021", tz="UTC")]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"days": 1, "next_events": 3}, "not both"),
        ({"next_events": 0}, "at least one"),
        ({"next_events": 10_000}, "limit of 5,000,000 sampled events"),
    ],
)
def test_a_wrong_request_is_refused(quakes, quake_model, asked, message):
    with pytest.raises(NextppError, match=message):
        quake_model.forecast(quakes, **asked)


def test_a_bundled_model_forecasts_all_of_a_wider_catalog_and_a_users_own_keeps_its_area():
    frame = samples.quakes(1_000)
    wide = nextpp.read(frame.assign(latitude=36.0, longitude=np.where(frame.index % 10, 140.0, -117.0)))
    options = {"days": 1, "futures": 5, "compare": False}
    assert "region" not in nextpp.load("california").forecast(wide, **options).provenance.filters
    own = nextpp.baseline("etas", wide.filter(region="-118,-116,35,37"))
    later = nextpp.read(wide.table[["time", "magnitude", "latitude", "longitude"]].iloc[100:])
    assert "region" in own.forecast(later, **options).provenance.filters


@pytest.mark.parametrize(
    ("gap_days", "kind", "windows"),
    [
        (1, {"mark": "a"}, ["1 day", "1 week", "1 month"]),
        (0.004, {"mark": "a"}, ["15 minutes", "1 hour", "3 hours"]),
        (100, {"magnitude": 5.0}, ["1 day", "1 week", "1 month"]),
        (1_000, {"magnitude": 5.0}, ["10 years", "30 years", "100 years"]),
    ],
)
def test_the_usual_windows_are_round_and_suit_the_data(gap_days, kind, windows):
    times = pd.Timestamp("1800", tz="UTC") + pd.to_timedelta(np.arange(60) * gap_days, "D")
    events = nextpp.read(pd.DataFrame({"time": times, **kind}))
    result = nextpp.baseline("poisson", events).forecast(events, futures=5, adapt=False)
    assert result.table()["Within"].unique().tolist() == windows
