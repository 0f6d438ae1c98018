"""The ablations and blocks: each is a true point process, and lacks just what its name says."""

import copy

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose

import nextpp
from nextpp.model.process import History
from nextpp.runs.studies.design import ABLATIONS, BLOCKS
from tests import samples
from tests import test_exploring as exploring
from tests import test_must_hold as rules

VARIANTS = {name: each.changes for name, each in ABLATIONS.items() if each.changes}
VARIANTS |= {f"blocks of {size}": {"block": size, "window": 2 * size - 1} for size in BLOCKS[1:]}
VARIANTS["all at once"] = {"preset": "paper", "width": 8, "cross_width": 8, "block": 3, "cross_attention": False}


@pytest.fixture(scope="module")
def variants(quakes):
    """Their weights are shaken, so that every part has a strong say."""
    models, generator = {}, torch.Generator().manual_seed(0)
    for name, changes in VARIANTS.items():
        models[name] = nextpp.fit(quakes, epochs=1, batch_events=500, device="cpu", **changes)
        for parameter in models[name].network.parameters():
            parameter += torch.randn(parameter.shape, generator=generator) * 0.1
    return models


def outlook(model, events, rows):
    return History(model.network, model.description.encode(events)).outlook(torch.tensor(rows))


@pytest.mark.parametrize("name", VARIANTS)
def test_no_variant_looks_ahead(variants, name):
    """The future changes at each place in a block in turn."""
    model, frame = variants[name], samples.quakes().iloc[:60]
    rows = np.arange(50)
    whole = outlook(model, nextpp.read(frame), rows)
    for cut in range(40, 41 + model.settings.block):
        other = frame.copy()
        other.loc[cut:, "mag"] = 7.0
        other.loc[cut:, "time"] += pd.Timedelta(days=9)
        changed = outlook(model, nextpp.read(other), rows)
        assert_allclose(changed.curves.log_rates[:cut], whole.curves.log_rates[:cut], atol=1e-5)
        assert_allclose(changed.context[:cut], whole.context[:cut], atol=1e-5)
        assert not np.allclose(changed.context[cut], whole.context[cut], atol=1e-3)


@pytest.mark.parametrize("name", VARIANTS)
def test_each_variant_scores_in_any_batch_and_saves(variants, quakes, name, tmp_path):
    model = variants[name]
    rules.test_4_an_event_scores_the_same_in_any_batch(model, quakes)
    assert_allclose(model.attention(quakes, start="1900", count=3).cross_attention[:, 0, 0], 1, rtol=1e-5)
    model.save(tmp_path / "model")
    loaded = nextpp.load(tmp_path / "model", device="cpu")
    assert loaded.settings == model.settings
    unshaken = nextpp.Model(model._trained, "cpu")
    assert_allclose(*(outlook(each, quakes, [5, 90]).curves.log_rates for each in (loaded, unshaken)))


@pytest.mark.parametrize("name", VARIANTS)
def test_each_variant_samples_what_it_scores(variants, name, monkeypatch):
    rules.test_3_the_cached_sampler_agrees_with_a_full_recomputation(variants[name], 3, "inversion", monkeypatch)


def test_a_block_starts_from_the_mean_of_its_events_and_evolves_until_the_next_ends(variants, quakes):
    model = variants["blocks of 4"]
    seen = outlook(model, quakes, np.arange(12))
    for row, members in {0: [0], 3: [0], 4: [1, 2, 3, 4], 7: [1, 2, 3, 4], 8: [5, 6, 7, 8]}.items():
        gamma, _ = model.network.evolution.encode(seen.sources[members].mean(0))
        assert_allclose(seen.gamma[row], gamma, atol=1e-5)
    waited = torch.full((12, 1), (quakes.times[7] - quakes.times[4]) / model.description.mean_gap, dtype=torch.float64)
    assert_allclose(seen.states[7, 0], seen.state(waited)[4, 0], atol=1e-5)
    assert not np.allclose(seen.states[7, 0], seen.states[4, 0], atol=1e-3)


def test_without_cross_attention_the_explorer_finds_all_weight_on_the_event_itself(variants, quakes):
    found = variants["no-cross-attention"].explore(quakes).concentration(sample=10)
    assert_allclose([*found.by_epoch["cross_attention"], found.bias_alone["cross_attention"]], 1)


def test_influence_in_blocks_is_what_deleting_the_row_does(variants, quakes):
    exploring.test_influence_is_what_deleting_the_row_from_the_file_does(variants["blocks of 4"], quakes, 101)


@pytest.mark.parametrize(("name", "moves"), [("no-evolution", False), ("gru", True), ("lstm", True)])
def test_the_state_moves_between_events_unless_evolution_is_removed(variants, quakes, name, moves):
    states = outlook(variants[name], quakes, [9]).states[0]
    assert bool(states.diff(dim=0).abs().amax(1).min() > 1e-4) == moves
    assert not any("field" in weight for weight in variants[name].network.state_dict())


@pytest.mark.parametrize(
    ("name", "embedded", "rated"),
    [("no-memory", False, True), ("no-backbone", True, True), ("no-memory-or-backbone", False, False)],
)
def test_which_parts_read_the_long_memory(variants, quakes, name, embedded, rated):
    model = variants[name]
    history = History(model.network, model.description.encode(quakes))
    doubled = copy.copy(history)
    doubled.inputs = history.inputs._replace(sums=2 * history.inputs.sums)
    first, second = (each.outlook(torch.tensor([50])) for each in (history, doubled))
    assert torch.equal(first.context, second.context) != embedded
    assert torch.equal(first.curves.log_rates, second.curves.log_rates) != rated
    assert (model.network.excitation is None) == ("backbone" in name)


def test_a_block_must_fit_the_window(quakes):
    with pytest.raises(nextpp.NextppError, match="need a window of at least 15"):
        nextpp.fit(quakes, block=8, window=14)
