"""The explorer's attention and latent state, each against an answer that is reached another way."""

import copy

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from scipy import stats

import nextpp
from nextpp import figures
from nextpp.analysis import attention_checks, findings, labels
from nextpp.analysis.attention import AttentionMaps
from nextpp.analysis.window import whole
from nextpp.events import figure_one
from nextpp.events.simulate import Etas
from nextpp.model.process import History
from nextpp.sources.lineage import true_parents
from tests import samples
from tests.samples import COUNT, FIRST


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
