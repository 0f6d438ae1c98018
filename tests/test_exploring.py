"""The explorer's curves, influence and what-ifs, each against an answer that is reached another way."""

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import integrate

import nextpp
from nextpp import NextppError, figures
from nextpp.analysis import findings
from nextpp.events.times import to_days
from nextpp.sources.lineage import true_parents
from tests import samples
from tests.samples import COUNT, FIRST


@pytest.fixture(scope="module")
def etas(quakes):
    return nextpp.baseline("etas", quakes)


def total(model, events, times):
    return model.intensity(events, times).sum(axis=1).to_numpy()


def omori_terms(etas, events, time):
    """Each earlier event's term of the ETAS formula, and their sum with the background."""
    background, productivity, alpha, c, p = etas.parameters.values()
    earlier = events.times < time
    excess = events.table["magnitude"].to_numpy()[earlier] - etas.description.law.mc
    terms = productivity * np.exp(alpha * excess) * (time - events.times[earlier] + c) ** -p
    return terms, background + terms.sum()


def test_a_curve_holds_both_sides_of_each_jump(model, quakes, view):
    curve = model.explore(quakes).curve(**view, compare=False)
    rates, times = curve.totals["nextpp"], quakes.table["time"][FIRST : FIRST + COUNT]
    assert_allclose(rates, curve.rates.sum(axis=1), rtol=1e-4)
    assert_allclose(rates[~rates.index.duplicated()][times], total(model, quakes, times), rtol=1e-4)
    after = total(model, quakes, times + pd.Timedelta(microseconds=2))
    assert_allclose(rates[~rates.index.duplicated("last")][times], after, rtol=1e-3)
    assert ("backbone" in curve.totals) == (model.settings.preset == "default")


def test_the_backbone_is_the_untrained_network_and_etas_is_the_baseline(quakes, quake_model, etas, view):
    curve = quake_model.explore(quakes).curve(**view)
    smooth = curve.totals[~curve.totals.index.duplicated(False)]
    assert_allclose(smooth["etas"], total(etas, quakes, smooth.index), rtol=1e-3)
    assert_allclose(curve.correction * curve.totals["backbone"], curve.totals["nextpp"])
    assert "training events" in curve.notices[0]

    untrained = nextpp.Predictor(quake_model._trained.network(torch.device("cpu"), 0)).curve(quakes, **view)
    assert_allclose(untrained.correction, 1, rtol=1e-4)


def test_expected_counts_are_the_integral_of_the_intensity(model, quakes, view):
    explorer = model.explore(quakes)
    explorer.curve(start=quakes.table["time"][FIRST + 5], count=3)  # so that some gaps are known already
    curve = explorer.curve(**view, compare=False)
    edges = np.append(quakes.times[FIRST : FIRST + COUNT], to_days(curve.totals.index[-1:]))
    grid = (edges[:-1, None] + np.diff(edges)[:, None] * np.geomspace(1e-6, 1, 600)).ravel()
    rates = total(model, quakes, pd.to_datetime(grid, unit="D", utc=True).as_unit("us"))
    assert curve.expected["nextpp"].iloc[-1] == pytest.approx(integrate.trapezoid(rates, grid), rel=2e-3)
    assert curve.observed.iloc[[0, -1]].tolist() == [0, COUNT - 1]


def test_a_long_view_counts_every_event_and_a_zoom_brings_back_their_jumps(quake_model):
    events = nextpp.read(samples.quakes(1_500))
    explorer, times = quake_model.explore(events), events.table["time"]
    everything = explorer.curve(count=None, compare=False)
    assert everything.jumps_drawn < len(everything.events) == len(events)
    assert findings.counts(everything).startswith(f"{len(events) - 1:,} events came")
    assert np.isnan(everything.observed.iloc[-1]), "nothing is known past the last row"
    assert everything.events["magnitude"].max() in figures.intensity(everything).data[-1].y

    near = explorer.curve(count=None, zoom=(times[500], times[540]), compare=False)
    assert near.totals.index[near.totals.index.duplicated()].tolist() == times[500:540].tolist()
    quiet = times[500] + (times[501] - times[500]) * np.array([0.2, 0.8])
    between = explorer.curve(zoom=tuple(quiet), compare=False)
    assert (len(between.events), between.observed.max()) == (0, 0)
    assert len(figures.intensity(between, parts=True).data[0].y) > 100


def test_on_other_data_the_baseline_knows_only_what_precedes_the_view(quake_model, log_model):
    frame = samples.quakes(seed=5)
    view = {"start": frame["time"][100], "count": 30}
    whole_file, cut = (quake_model.explore(nextpp.read(each)).curve(**view) for each in (frame, frame[:131]))
    assert_frame_equal(whole_file.totals, cut.totals, rtol=1e-4)
    assert cut.notices == ("ETAS is fitted to the 99 events before this view.",)
    assert "generic parameters" in quake_model.explore(nextpp.read(frame[:10])).curve().notices[0]
    assert "hawkes" not in log_model.explore(nextpp.read(samples.log(seed=5)[:10])).curve().totals


@pytest.mark.parametrize("first", [0, FIRST])
def test_influence_is_what_deleting_the_row_from_the_file_does(model, quakes, first):
    frame, times = samples.quakes(), quakes.table["time"]
    measured = model.explore(quakes).influence(start=times[first], count=COUNT, elapsed=0.25).on_rate
    assert (np.isnan(measured) == np.triu(np.ones((COUNT, COUNT), bool), 1)).all()
    for row, column in ((0, 0), (5, 5), (5, 4), (7, 0), (11, 2)):
        known, moment = frame[: first + row + 1], times[first + row] + pd.Timedelta(hours=6)
        rest = known.drop(index=first + column)
        without = total(model, nextpp.read(rest), moment) if len(rest) else 1 / model.description.mean_gap
        assert_allclose(measured[row, column], 1 - without / total(model, nextpp.read(known), moment), atol=2e-4)


def test_under_etas_influence_is_each_events_share_of_the_omori_sum(quakes, etas, view):
    measured = etas.explore(quakes).influence(**view, elapsed=1e-7)
    terms, rate = omori_terms(etas, quakes, quakes.times[FIRST + COUNT - 1] + 1e-7)
    assert_allclose(measured.on_rate[-1], terms[FIRST:] / rate, atol=0.01)
    assert measured.on_correction is None


def test_influence_on_the_correction_leaves_the_backbones_part(quakes, quake_model, view):
    measured = quake_model.explore(quakes).influence(**view, elapsed=0.1)
    moment, known = quakes.table["time"][FIRST + 8] + pd.Timedelta(days=0.1), samples.quakes()[: FIRST + 9]
    factors = [
        quake_model.explore(nextpp.read(each)).curve(zoom=(moment, "2030"), compare=False).correction.iloc[0]
        for each in (known.drop(index=FIRST + 6), known)
    ]
    assert measured.on_correction[8, 6] == pytest.approx(1 - factors[0] / factors[1], abs=1e-4)


def test_a_what_if_equals_the_same_edits_made_in_the_file(model, quakes, view):
    frame = samples.quakes()
    moment = (frame["time"][FIRST + 6] + pd.Timedelta(seconds=1)).floor("ms")
    scenario = model.explore(quakes).what_if(remove=[FIRST + 3], change={FIRST + 5: 6.5}, add=[(moment, 4.0)], **view)
    frame.loc[FIRST + 4, "mag"] = 6.5
    added = pd.DataFrame({"time": [moment], "mag": 4.0})
    edited = nextpp.read(pd.concat([frame.drop(index=FIRST + 2), added]))

    contrast = scenario.intensity()
    smooth = contrast.rates[~contrast.rates.index.duplicated(False)]
    assert_allclose(smooth["before"], total(model, quakes, smooth.index), rtol=1e-3)
    assert_allclose(smooth["after"], total(model, edited, smooth.index), rtol=1e-3)
    earlier = contrast.rates[contrast.rates.index < frame["time"][FIRST + 2]]
    assert_allclose(earlier["after"], earlier["before"], rtol=1e-4)
    assert contrast.taken["event"].tolist() == [FIRST + 3, FIRST + 5]
    assert contrast.given["magnitude"].tolist() == [6.5, 4.0]
    assert quakes.table["magnitude"][FIRST + 4] != 6.5, "the user's own events stay as they are"

    asked = {"days": 0.01, "futures": 10, "max_events": 20}
    for forecast, events in zip(scenario.futures(**asked), (quakes, edited), strict=True):
        direct = model.forecast(events, at=moment + pd.Timedelta(milliseconds=1), **asked, **samples.PLAIN)
        assert_frame_equal(forecast.events, direct.events)


def test_under_etas_an_added_earthquake_adds_its_omori_term_and_its_aftershocks(quakes, etas, view):
    moment = quakes.table["time"][FIRST + COUNT + 20] + pd.Timedelta(seconds=1)  # past the view, which then grows
    scenario = etas.explore(quakes).what_if(add=[(moment, 6.0)], **view)
    _, productivity, alpha, c, p = etas.parameters.values()
    contrast = scenario.intensity()
    before, after = contrast.rates.iloc[-len(contrast.expected)]
    assert after - before == pytest.approx(
        productivity * np.exp(alpha * (6 - etas.description.law.mc)) / c**p, rel=0.01
    )
    assert f"rate is {after:,.0f} events per day" in findings.edit(contrast)
    was, now = (each.windows[0].count for each in scenario.futures(days=1, futures=50))
    assert now.low > was.median


def test_futures_can_start_while_a_mainshock_still_hides_the_small_events(quake_model):
    frame = samples.quakes()[:60]
    frame.loc[:39, "mag"] += 1
    scenario = quake_model.explore(nextpp.read(frame)).what_if(remove=[35], count=30)
    assert [each.futures for each in scenario.futures(futures=3, max_events=10)] == [3, 3]


def test_with_coarse_timestamps_the_rates_are_compared_once_both_versions_of_an_event_have_come():
    events = nextpp.read(samples.log().round({"time": 0}))
    explorer = nextpp.baseline("hawkes", events).explore(events)
    for number in (100, 101, 102):
        other = "alarm" if explorer.window(count=None)["mark"][number - 1] == "reset" else "reset"
        contrast = explorer.what_if(change={number: other}, count=None).intensity()
        assert contrast.taken["time"][0] != contrast.given["time"][0]
        assert contrast.expected.index[0] > max(contrast.taken["time"][0], contrast.given["time"][0])


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize("change", [{"remove": [1]}, {"change": {1: "reset"}}, {"add": [(0.0, "reset")]}])
def test_an_edit_at_the_very_start_of_a_log_still_gives_both_pictures(log_model, change, count):
    scenario = log_model.explore(nextpp.read(samples.log()[:5])).what_if(**change, start=0, count=count)
    contrast = scenario.intensity()
    assert np.isfinite(
        figures.table(figures.what_if(contrast)).query("series == 'With the change'")["y"].tolist()
    ).all()
    assert len(contrast.expected) > 10
    assert len(figures.what_if_futures(*scenario.futures(futures=4)).data) >= 14


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda explorer: explorer.what_if(), "at least one event"),
        (lambda explorer: explorer.what_if(remove=[0]), "no event 0"),
        (lambda explorer: explorer.what_if(remove=[3], change={3: 4.0}), "both removed and changed"),
        (lambda explorer: explorer.what_if(change={3: 1.0}), "magnitude from"),
        (lambda explorer: explorer.what_if(add=[("2020-02-01", float("nan"))]), "magnitude from"),
        (lambda explorer: explorer.what_if(add=[("soon", 4.0)]), "Cannot read 'soon'"),
        (lambda explorer: explorer.curve(zoom=("2020-03-01", "2020-02-01")), "must end after"),
        (lambda explorer: explorer.influence(elapsed=-1), "zero or more"),
        (lambda explorer: explorer.agreement(parents=true_parents("synthetic-log")), "for every event"),
        (lambda explorer: figures.attention_film(explorer.attention(), epoch=99), "no snapshot of epoch 99"),
        (lambda explorer: figures.latents(explorer.latents(), dimension=0), "Choose a dimension"),
    ],
)
def test_a_wrong_request_is_refused(quakes, quake_model, call, message):
    with pytest.raises(NextppError, match=message):
        call(quake_model.explore(quakes))


def test_a_log_refuses_an_unknown_mark_and_too_short_a_sample(log_model):
    explorer = log_model.explore(nextpp.read(samples.log()[:3]))
    with pytest.raises(NextppError, match="does not know the mark 'other'"):
        explorer.what_if(change={2: "other"})
    with pytest.raises(NextppError, match="at least 4 events"):
        explorer.concentration()


def test_no_view_depends_on_a_later_event(model, quakes, view):
    cut = nextpp.read(samples.quakes()[: FIRST + COUNT])
    for read in (lambda each: each.paths(**view).plane, lambda each: each.influence(**view).on_rate):
        assert_allclose(read(model.explore(cut)), read(model.explore(quakes)), atol=1e-5)
    zoom = tuple(quakes.table["time"][[FIRST, FIRST + COUNT]])
    first, second = (model.explore(events).curve(zoom=zoom, compare=False) for events in (cut, quakes))
    assert_frame_equal(first.totals, second.totals, rtol=1e-4)
    assert_frame_equal(first.expected, second.expected, rtol=1e-4)
