"""Forecasts of short catalogs, and of catalogs that the model was not trained on."""

import numpy as np
import pandas as pd
import pytest
import torch
from pandas.testing import assert_frame_equal
from scipy import stats

import nextpp
from nextpp.analysis.forecasts.adaptation import adapt
from nextpp.analysis.forecasts.evidence import Evidence, Likelihood
from nextpp.analysis.posterior import Posterior
from nextpp.events.simulate import Etas
from nextpp.model.process import History
from tests import samples
from tests.needs import shared_data

QUICK = {"futures": 100, "max_events": 1_000, "compare": False}


def omori_sequence(size=300, days=60):
    """An M6.5 and its aftershocks, at a rate of size / (10 · (t + 0.01)), with no background.

    Each falls in its own unit of the rate's integral, so that chance does not flatten or steepen the decay.
    """
    rng = np.random.default_rng(0)
    times = 0.01 * np.expm1((np.arange(size) + rng.uniform(size=size)) * 10 / size)
    times = times[times < days]
    magnitudes = np.floor(250 + 100 * rng.exponential(1 / np.log(10), len(times))) / 100
    return pd.DataFrame({"time": samples.dated(np.append(0, times)), "mag": np.append(6.5, magnitudes)})


def test_the_posterior_of_a_poisson_rate_has_its_closed_form():
    def terms(log_rates):
        return np.repeat(log_rates, 4, 1), 2 * np.exp(log_rates[:, 0])

    posterior = Posterior(terms, np.zeros(1), np.full(1, 30.0))
    mode, root = posterior.laplace(tolerance=1e-4)
    assert (mode[0], root[0, 0]) == pytest.approx((np.log(2), 0.5), abs=0.02)
    rates = np.exp(np.concatenate([posterior.sample(200, np.random.default_rng(seed))[1] for seed in range(20)]))
    assert np.quantile(rates, [0.1, 0.5, 0.9]) == pytest.approx(
        stats.gamma(4, scale=0.5).ppf([0.1, 0.5, 0.9]), rel=0.07
    )


@pytest.mark.parametrize("options", [{}, {"start": "2020-02-01", "region": "-118.9,-117,35,37"}])
def test_removing_every_later_row_from_the_file_changes_no_forecast(tmp_path, options):
    frame, at = samples.quakes(), "2021-03-15"
    frame.loc[len(frame) - 3, "mag"] = 7.9
    for name, rows in {"whole": frame, "cut": frame[frame["time"] < at]}.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    model = nextpp.fit(nextpp.read(tmp_path / "whole.csv", **options), epochs=1)
    whole, cut = (
        model.forecast(model.read(tmp_path / f"{name}.csv"), at=at, days=7, futures=30, max_events=200)
        for name in ("whole", "cut")
    )
    assert whole.summary == cut.summary
    for first, second in zip(whole.side_by_side, cut.side_by_side, strict=True):
        assert first.parameters == second.parameters
        assert_frame_equal(first.events, second.events, check_exact=True)


def test_the_forecast_jumps_when_a_mainshock_is_the_last_row(quakes, quake_model):
    frame = samples.quakes()
    mainshock = pd.DataFrame({"time": [frame["time"].iloc[-1] + pd.Timedelta(days=1)], "mag": 7.0})
    before, after = (
        quake_model.forecast(events, days=1, futures=50, max_events=200)
        for events in (quakes, nextpp.read(pd.concat([frame, mainshock])))
    )
    for quiet, shaken in zip(before.side_by_side, after.side_by_side, strict=True):
        assert shaken.windows[0].count.median > 10 * max(quiet.windows[0].count.median, 1)
    assert after.setting.mainshock.magnitude == 7


def test_a_file_of_the_mainshock_alone_gets_a_wide_forecast(quake_model):
    result = quake_model.forecast(nextpp.read(omori_sequence().iloc[:1]), days=0.1, futures=100, max_events=1_000)
    for each in result.side_by_side:
        count = each.windows[0].count
        assert count.high > 10 * count.low > 0


@pytest.mark.parametrize("first_day", [0, 2], ids=["with its mainshock", "from its third day"])
@pytest.mark.parametrize("trained", ["elsewhere", "on it"])
def test_one_aftershock_sequence_is_not_taken_for_a_background(quake_model, first_day, trained):
    frame = omori_sequence(600)
    events = nextpp.read(frame[frame["time"] >= samples.dated(first_day)], end="2020-01-09")
    model = quake_model if trained == "elsewhere" else nextpp.fit(events, epochs=2)
    count = model.forecast(events, days=30, **QUICK).windows[0].count
    expected = 60 * np.log(38 / 8)
    assert count.low < expected < count.high
    assert expected / 2 < count.median < expected * 2, "a background of the last day's rate would give 240"


@pytest.mark.parametrize("per_day", [0.02, 20])
def test_a_model_adapts_to_the_rate_of_another_region(quake_model, per_day):
    frame = Etas(per_day, productivity=0.02).simulate(300 / per_day, seed=0)
    elsewhere = frame.assign(time=samples.dated(frame["time"].to_numpy()), latitude=-40, longitude=175)
    model = nextpp.fit(nextpp.read(samples.quakes(), region="-119,-117,35,37"), epochs=1)
    result = model.forecast(nextpp.read(elsewhere), days=40 / per_day, **QUICK)
    assert result.windows[0].count.median == pytest.approx(44, rel=0.3)
    assert "°S" in result.setting.region
    assert "adapted" in " ".join(result.notices)


@pytest.mark.parametrize(("shift", "options"), [(1.5, {}), (-2.0, {}), (-0.5, {"mc": 2})])
def test_a_model_adapts_to_another_completeness(quakes, quake_model, shift, options):
    frame = samples.quakes().assign(mag=lambda frame: frame["mag"] + shift)
    usual, moved = (
        quake_model.forecast(events, days=30, **QUICK) for events in (quakes, nextpp.read(frame, **options))
    )
    assert moved.description.law.mc == moved.events["magnitude"].min() == 2.5 + shift
    assert moved.windows[0].count.median == pytest.approx(usual.windows[0].count.median, rel=0.25)
    assert f"counts from M{2.5 + shift:g}" in moved.notices[0]


def test_small_events_that_a_mainshock_hides_do_not_raise_the_completeness(quake_model):
    frame = omori_sequence(1_500)
    days = (frame["time"] - frame["time"][0]) / pd.Timedelta(days=1)
    hidden = frame[frame["mag"] >= 6.5 - 4.5 - 0.75 * np.log10(days.clip(lower=1e-6))][:30]
    assert hidden["mag"].min() > 2.8
    spread_out = hidden.assign(time=samples.dated(np.arange(30.0)))
    after, usual = (
        quake_model.forecast(nextpp.read(rows, mc=2.5), days=1e-4, futures=5, compare=False).description.law.mc
        for rows in (hidden, spread_out)
    )
    assert after == 2.5 < usual


@pytest.mark.parametrize("name", ["nextpp", "etas"])
def test_a_swarm_that_speeds_up_is_not_fitted_as_an_explosion(name):
    rng = np.random.default_rng(0)
    magnitudes = np.floor(250 + 100 * rng.exponential(1 / np.log(10), 150)) / 100
    events = nextpp.read(pd.DataFrame({"time": samples.dated(np.log(np.arange(1, 151))), "mag": magnitudes}))
    model = nextpp.fit(events, epochs=1) if name == "nextpp" else nextpp.baseline(name, events)
    description = model.description
    assert model.process.excitation.branching(description.law, 30 / description.mean_gap) < 1
    result = model.forecast(events, days=7, **QUICK | {"futures": 40, "max_events": 4_000})
    assert result.parameters["branching_ratio"] < 1
    assert result.windows[0].count.median < 2_000


def test_doubt_about_a_logs_rate_does_not_make_hawkes_explode(log_model):
    few = nextpp.read(samples.log()[:2])
    assert log_model.forecast(few, days=20, futures=200, max_events=1_000).baseline.capped_futures == 0


def test_the_branching_ratio_of_etas_is_the_integral_of_its_kernel(quakes):
    etas = nextpp.baseline("etas", quakes)
    law, (_, productivity, alpha, c, p) = etas.description.law, etas.parameters.values()
    sizes = law.quantile(
        np.repeat(np.arange(len(law.edges)), 10_000), np.tile(np.arange(10_000) / 10_000, len(law.edges))
    )
    mean = np.exp(alpha * (sizes - law.mc)).reshape(len(law.edges), -1).mean(1) @ law.shares
    expected = productivity * mean * (c ** (1 - p) - (30 + c) ** (1 - p)) / (p - 1)
    assert etas.process.excitation.branching(law, 30 / etas.description.mean_gap) == pytest.approx(expected, rel=0.03)


@torch.no_grad()
def test_the_refit_scores_a_tuning_as_the_sampler_would_follow_it(quakes, quake_model):
    network, last = quake_model.network, len(quakes) - 1
    history = History(network, quake_model.description.encode(quakes))
    evidence = Evidence.gather(history, last, 0.3)
    tuning = adapt(history, last, 0.3, 1, False, np.random.default_rng(0)).tuning
    tuning = tuning._replace(gains=tuning.gains + 0.5, trust=torch.full((1,), 0.6))
    log_rates, integral = Likelihood(history, network.excitation, evidence).terms(history.inputs.sums[None], tuning)
    band = history.band(evidence.rows)
    curves = network(history.inputs.take(band.context), band, tuning.take(0 * evidence.rows)).curves
    assert np.abs(log_rates[0] - curves.log_rate(evidence.waits[:, None])[:-1, 0].numpy()).mean() < 0.01
    assert integral[0] == pytest.approx(float(curves.integral(evidence.waits[:, None]).sum()), rel=0.01)
    assert integral[0] != pytest.approx(float(evidence.integrals.sum()), rel=0.1)


def test_less_data_gives_wider_ranges(quake_model):
    frame = pd.DataFrame({"time": samples.dated(np.random.default_rng(0).exponential(1, 1_000).cumsum())})
    frame["mag"] = np.floor(250 + 100 * np.random.default_rng(1).exponential(1 / np.log(10), 1_000)) / 100
    few, many = (
        quake_model.forecast(nextpp.read(frame[-size:]), days=100, **QUICK).windows[0].count for size in (8, 1_000)
    )
    assert few.high / max(few.low, 1) > 2 * many.high / many.low
    assert many.low < 100 < many.high


def test_a_log_model_of_few_events_gives_wider_ranges_than_chance_alone():
    events = nextpp.read(pd.DataFrame({"time": np.random.default_rng(0).exponential(1, 100).cumsum(), "mark": "a"}))
    poisson = nextpp.baseline("poisson", events)
    counts = poisson.forecast(events, days=300, futures=500).events.groupby("future").size()
    assert counts.var() == pytest.approx(counts.mean() + counts.mean() ** 2 / 99, rel=0.2)


@pytest.mark.parametrize(
    ("file", "mc", "at", "days"),
    [("ridgecrest_2019.csv", 3.5, "2019-07-07", 7), ("olancha_2009.csv", 2.5, "2009-10-03 02:16", 7)],
)
def test_a_model_of_a_real_sequence_holds_what_followed(file, mc, at, days):
    events = nextpp.read(shared_data(f"catalogs/{file}"), mc=mc)
    count = nextpp.fit(events.filter(end=at)).forecast(events, at=at, days=days, **QUICK).windows[0].count
    assert count.low <= count.observed <= count.high
