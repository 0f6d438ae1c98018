"""The explorer's results, each against an answer that is reached another way."""

import copy

import numpy as np
import pandas as pd
import pytest
import torch
from click.testing import CliRunner
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import integrate, stats

import nextpp
from benchmarks import findings as script
from nextpp import NextppError, figures
from nextpp.analysis import attention_checks, findings, labels
from nextpp.analysis.attention import AttentionMaps
from nextpp.analysis.window import whole
from nextpp.events import figure_one
from nextpp.events.simulate import Etas
from nextpp.events.times import to_days
from nextpp.model.process import History
from nextpp.sources.lineage import true_parents
from tests import samples

FIRST, COUNT = 200, 12  # the rows of a view


@pytest.fixture(scope="module")
def view(quakes):
    return {"start": quakes.table["time"][FIRST], "count": COUNT}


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


def test_the_film_and_the_grid_show_each_snapshots_own_maps_on_one_scale(quakes, quake_model, view):
    by_epoch = quake_model.explore(quakes).attention(**view, elapsed=0.3)
    film, grid = figures.attention_film(by_epoch, epoch=0), figures.attention_grid(by_epoch)
    assert list(by_epoch) == quake_model.epochs == [0, 1, 2, 3]
    for epoch, frame in zip(by_epoch, film.frames, strict=True):
        maps = quake_model.attention(quakes, **view, epoch=epoch, elapsed=0.3)
        expected = [maps.cross_attention.mean(0), maps.self_attention[-1].mean(0)]
        assert_allclose([trace.z for trace in frame.data], expected, atol=1e-6)
        assert_allclose([trace.z for trace in grid.data[2 * epoch : 2 * epoch + 2]], expected, atol=1e-6)
    top = np.nanmax([trace.z for trace in grid.data])
    assert film.layout.coloraxis.cmax == grid.layout.coloraxis.cmax == top
    largest = quakes.table["magnitude"][FIRST : FIRST + COUNT].argmax() + 1
    assert [shape.x0 + 0.5 for shape in (*film.layout.shapes, *grid.layout.shapes)] == [largest] * 10


def test_a_map_with_fewer_heads_shows_their_mean(quakes, quake_model):
    cells = np.random.default_rng(0).uniform(size=(4, 3, 3))
    maps = AttentionMaps(cells[:1], cells[None, 1:], quake_model.explore(quakes).window(count=3), 1.0)
    assert_allclose([trace.z for trace in figures.attention(maps, head=2).data], cells[[0, 3]], rtol=1e-6)


def test_figure_ones_mainshock_is_named_and_other_logs_have_none(log_model):
    events = figure_one.table().assign(event=np.arange(1, 19))
    assert next(iter(labels.notable(events[3:], 5).items())) == (7, "M5.30 at 11.555213 (event 7)")
    assert labels.event_labels(events)[0] == "class 0 at 0"
    assert labels.magnitudes(log_model.explore(nextpp.read(samples.log()[:18])).window()) is None


def test_concentration_and_agreement_follow_from_each_events_own_maps(model):
    frame = samples.quakes()[:14].assign(case=["a"] * 10 + ["b"] * 4)
    events = nextpp.read(frame)
    explorer, spreads, correlations, reaches = model.explore(events), [], [], []
    for sequence, known in (*(("a", known) for known in range(3, 10)), ("b", 3)):
        view, reach = {"sequence": sequence, "start": "2000", "count": known}, min(known, model.process.window)
        maps = model.attention(events, **view, elapsed=0.5)
        kinds = (maps.cross_attention, *maps.self_attention)
        spreads.append([np.exp(stats.entropy(each[:, -1, -reach:], axis=1)).mean() for each in kinds])
        gap = np.diff(events.sequence(sequence).times)[known - 1]
        weights = model.attention(events, **view, elapsed=gap).cross_attention[:, -1, -reach:].mean(0)
        sizes = np.abs(np.log1p(-explorer.influence(**view, elapsed=gap).on_rate[-1, -reach:]))
        correlations.append([stats.spearmanr(guide, sizes).statistic for guide in (weights, np.arange(reach))])
        reaches.append(reach)

    measured = explorer.concentration(elapsed=0.5)
    assert measured.biased == (model.settings.recency > 0)
    assert (measured.events, measured.uniform, measured.held_out) == (8, np.mean(reaches), False)
    assert_allclose(measured.by_epoch.loc[measured.kept], np.mean(spreads, 0), rtol=1e-4)
    found = explorer.agreement().correlation["on_rate"]
    assert_allclose(found[["cross_attention", "recency"]], np.mean(correlations, 0), atol=0.02)


def test_the_bias_alone_is_what_attention_does_without_keys(quakes, quake_model):
    keyless = copy.deepcopy(quake_model)
    for name, weights in keyless.network.named_parameters():
        weights *= "key_value" not in name
    measured = keyless.explore(quakes).concentration(sample=40)
    assert_allclose(measured.by_epoch.loc[measured.kept], measured.bias_alone, rtol=1e-4)
    assert f"recency bias alone {measured.bias_alone.iloc[0]:.1f}" in findings.concentration(measured)[0]
    assert figures.concentration(measured).data[-2].y[0] == measured.bias_alone["cross_attention"] < measured.uniform


def test_the_sample_is_held_out_when_it_can_be(quakes, quake_model):
    data = whole(quake_model.network, quakes)
    few, many = (attention_checks.take_sample(data, size) for size in (40, 10_000))
    assert few.held_out
    assert 30 <= len(few.rows) <= 100
    assert (data.history.sequences.parts[few.rows] > 0).all()
    assert (many.held_out, len(many.rows)) == (False, len(quakes) - 3)


def test_true_parents_are_counted_where_they_lie(log_model):
    reach = log_model.process.window
    times = np.arange(reach + 10.0)
    parents = pd.Series(times - 1, times)  # each event's parent is the one before, but for these
    parents.iloc[[0, 4, 5, 6, -1]] = [np.nan, np.nan, 2.5, 3.0, 0.0]
    explorer = log_model.explore(nextpp.read(pd.DataFrame({"time": times, "mark": "alarm"})))
    measured, reached = explorer.agreement(parents=parents).parents, len(times) - 6
    assert measured.origins.to_dict() == {"in_reach": reached, "out_of_reach": 1, "unrecorded": 1, "background": 1}
    assert measured.found["recency"] == pytest.approx(1 - 1 / reached)

    view = {"start": 3, "count": 5}
    among = explorer.parents(parents, **view)
    assert among.to_dict() == {7: 4, 8: 7}
    maps = explorer.attention(**view)[0]
    dots = figures.attention_influence(maps, explorer.influence(**view), parents=among).data[-1]
    assert (dots.x.tolist(), dots.y.tolist()) == ([1, 4], [3, 4])


def test_simulated_parents_give_the_processs_own_delays_and_offspring():
    hawkes = samples.HAWKES.families(10_000, seed=0)
    assert (hawkes["time"] - hawkes["parent_time"]).mean() == pytest.approx(1 / samples.HAWKES.decay, rel=0.05)
    assert hawkes["parent_time"].isna().sum() == pytest.approx(10_000 * sum(samples.HAWKES.background), rel=0.05)
    process = Etas(alpha=1.0, productivity=0.3, p=2.0)
    quakes = process.families(20_000, seed=0)
    children = quakes["time"].map(quakes["parent_time"].value_counts()).fillna(0)
    for large in (quakes["magnitude"] < 3, quakes["magnitude"] > 3.5):
        expected = process.productivity * np.exp(quakes["magnitude"][large] - process.mc).mean()
        assert children[large].mean() == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize("example", ["synthetic-aftershocks", "synthetic-log"])
def test_every_event_of_a_simulated_example_has_its_parent_on_record(example):
    parents, times = true_parents(example), nextpp.read(example).table["time"]
    assert times.isin(parents.index).all()
    assert 0.2 < parents.notna().mean() < 0.9
    assert parents.dropna().isin(parents.index).all()


def test_latent_paths_start_at_gamma_end_at_the_next_event_and_lie_in_their_principal_plane(model, quakes, view):
    paths = model.explore(quakes).paths(**view)
    assert_allclose(paths.states[:, 0], model.latents(quakes, **view).filter(like="gamma"), atol=1e-5)
    history, rows = History(model.network, model.description.encode(quakes)), torch.arange(FIRST, FIRST + COUNT - 1)
    ends = history.outlook(rows).state(history.inputs.gaps[rows + 1, None])[:, 0].numpy()
    assert_allclose(paths.jumps, np.linalg.norm(paths.states[1:, 0] - ends, axis=1), atol=1e-4)
    assert_allclose(
        paths.elapsed[:, -1], np.diff(quakes.times[FIRST : FIRST + COUNT], append=quakes.times[rows[-1] + 1])
    )

    points = paths.states.reshape(-1, model.settings.latent)
    left, sizes, _ = np.linalg.svd(points - points.mean(0), full_matrices=False)
    assert_allclose(np.abs(paths.plane.reshape(-1, 2)), np.abs(left * sizes)[:, :2], atol=1e-6)
    assert_allclose(paths.explained, sizes[:2] ** 2 / np.square(sizes).sum())


def test_no_view_depends_on_a_later_event(model, quakes, view):
    cut = nextpp.read(samples.quakes()[: FIRST + COUNT])
    for read in (lambda each: each.paths(**view).plane, lambda each: each.influence(**view).on_rate):
        assert_allclose(read(model.explore(cut)), read(model.explore(quakes)), atol=1e-5)
    zoom = tuple(quakes.table["time"][[FIRST, FIRST + COUNT]])
    first, second = (model.explore(events).curve(zoom=zoom, compare=False) for events in (cut, quakes))
    assert_frame_equal(first.totals, second.totals, rtol=1e-4)
    assert_frame_equal(first.expected, second.expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("cross", "bias", "words"),
    [
        (3.0, 10.0, ["more concentrated, as the paper says", "Training sharpens"]),
        (3.0, 5.0, ["only through its stronger built-in bias", "Training sharpens"]),
        (6.2, 10.0, ["about equally", "hardly changes"]),
        (9.0, 10.0, ["Self-attention is the more", "spreads cross-attention out"]),
    ],
)
def test_the_verdict_on_concentration_follows_the_figures(cross, bias, words):
    frame = pd.DataFrame({"cross_attention": [6.0, cross, 1.0], "self_attention_1": [8.0, 6.0, 9.0]})
    alone = pd.Series([bias, 10.0], frame.columns)
    sentences = findings.concentration(attention_checks.Concentration(frame, 10.0, alone, 1, 300, True))
    assert [each in sentence for each, sentence in zip(words, sentences, strict=True)] == [True, True]


@pytest.mark.parametrize(
    ("cross", "on_influence", "on_parents"),
    [
        (0.8, "a good guide to which events move the rate, and better", "traces true parents, as the paper"),
        (0.4, "a rough guide to which events move the rate, and no better", "no better than the latest"),
        (0.1, "no guide", "does not trace"),
    ],
)
def test_the_verdicts_on_influence_and_parents_follow_the_figures(cross, on_influence, on_parents):
    guides = pd.Series({"cross_attention": cross, "self_attention": 0.3, "recency": 0.5})
    frame = pd.DataFrame({"on_rate": guides, "on_correction": np.nan})
    first, second = findings.agreement(attention_checks.Agreement(frame, frame, None, 300, True))
    assert on_influence in first
    assert "does not correct its backbone" in second
    found = pd.concat([guides, pd.Series({"influence": 0.6, "chance": 0.08})])
    origins = pd.Series(5, ["in_reach", "out_of_reach", "unrecorded", "background"])
    assert on_parents in findings.parents(attention_checks.Parentage(found, found, origins))[0]


@pytest.mark.parametrize(
    ("taus", "words"),
    [([1, 0.6, 0.5], "falls, as in the paper"), ([0.5, 0.2, 0.9], "rises"), ([1, 0.4, 1], "by way of 0.40 at epoch 1")],
)
def test_the_verdict_on_tau_follows_the_history(taus, words):
    assert words in findings.tau(pd.DataFrame({"tau": taus, "tau_1": taus, "validation_log_likelihood": 0}))[0]


def test_the_findings_script_prints_the_models_own_figures(log_model, tmp_path):
    log_model.save(tmp_path / "model")
    samples.log().to_csv(tmp_path / "log.csv", index=False)
    printed = CliRunner().invoke(script.main, ["--case", f"{tmp_path}/model", f"{tmp_path}/log.csv", "--sample", "20"])
    measured = log_model.explore(nextpp.read(samples.log())).agreement(sample=20)
    cross, own, recency = measured.correlation["on_rate"]
    assert f"| {cross:.2f} / {own:.2f} / {recency:.2f} |" in printed.output
    assert f"influence better than recency does | {'Yes' if cross > recency + 0.05 else 'No'} |" in printed.output
