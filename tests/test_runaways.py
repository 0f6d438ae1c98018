"""A network's correction may not make a future's own events feed on each other without end."""

import copy

import numpy as np
import pytest
import torch

from nextpp.analysis.forecasts.adaptation import adapt
from nextpp.model.process import History
from nextpp.model.sampling import Origins, Sampler

FUTURES, CAP = 24, 1_500


@torch.no_grad()
def forced(network, rate=1.0, top=1.0):
    """A copy that multiplies the backbone's rate, and the odds of the top class, whatever has happened."""
    network = copy.deepcopy(network)
    head, norm = network.head, network.cross_attention.norm
    for parameter in (norm.weight, norm.bias, head.rate, head.marks.weight):
        parameter.zero_()
    norm.bias[0], head.marks.weight[-1, 0], head.rate[0, 0] = 1, np.log(top), np.log(rate)
    head.smoothing.copy_(torch.eye(len(head.smoothing)))
    head.backbone.quietest.fill_(-100)
    return network


@pytest.fixture(scope="module")
def tuning(quakes, quake_model):
    """With full trust in the network, and fitted to the true one, so that the refit does not undo what is forced."""
    history = History(quake_model.network, quake_model.description.encode(quakes))
    tuning = adapt(history, len(quakes) - 1, 0.0, FUTURES, True, np.random.default_rng(0)).tuning
    return tuning._replace(trust=torch.ones(FUTURES))


def counts(network, quakes, tuning):
    history = History(network, network.description.encode(quakes))
    origins = Origins(torch.tensor([len(quakes) - 1]), torch.zeros(1).double(), torch.tensor([30.0]).double())
    sampler = Sampler(history, origins, FUTURES, CAP, "inversion", torch.Generator().manual_seed(0), tuning)
    return torch.cat([step.futures for step, _ in sampler.steps()]).bincount(minlength=FUTURES).numpy()


@torch.no_grad()
def corrections(network, quakes, tuning):
    """After the last event: each future's rate over its backbone's at short gaps, and the marks' shares."""
    history, last = History(network, network.description.encode(quakes)), torch.tensor([len(quakes) - 1])
    band, rows = history.band(last), []
    for future in range(FUTURES):
        own, inputs = tuning.take(torch.tensor([future])), history.inputs.take(band.context)
        inputs.sums[band.asked(torch.arange(len(inputs.sums)))] += own.hidden
        outlook = network(inputs, band, own)
        backbone = network.excitation.log_rates(band.asked(inputs.sums), own)
        rows.append((outlook.curves.log_rates - backbone)[0, :10].exp())
    return torch.stack(rows).numpy(), outlook.mark_log_shares(torch.zeros(1, 1).double())[0, 0].exp().numpy()


def all_sampled(tuning):
    return tuning._replace(known=0 * tuning.known, background=0 * tuning.background)


@pytest.mark.parametrize("force", [{"rate": 8}, {"top": 300}], ids=["more events", "larger events"])
def test_a_correction_that_would_explode_is_held(quakes, quake_model, tuning, force):
    network = forced(quake_model.network, **force)
    assert np.median(counts(network, quakes, tuning._replace(loads=0 * tuning.loads))) == CAP
    assert counts(network, quakes, tuning).max() < CAP


def test_at_the_ceiling_a_sampled_event_has_the_most_aftershocks_allowed(quakes, quake_model, tuning):
    network, description = forced(quake_model.network, rate=8, top=20), quake_model.description
    factors, shares = corrections(network, quakes, all_sampled(tuning))
    law, backbone, levels = description.law, network.excitation, (np.arange(4_000) + 0.5) / 4_000
    sizes = np.stack([law.quantile(np.full(len(levels), each), levels) for each in range(len(shares))]) - law.mc
    memory = backbone.event_weights(torch.tensor(sizes))[..., None]
    within = -torch.expm1(-30 / description.mean_gap / backbone.scales)
    for future, factor in enumerate(factors):
        children = (backbone.offspring(memory, tuning.take(torch.tensor([future]))) @ within).mean(1).detach().numpy()
        assert factor * (children @ shares) == pytest.approx(0.8, rel=0.05)


def test_the_aftershocks_of_known_events_are_corrected_in_full(quakes, quake_model, tuning):
    factors, _ = corrections(forced(quake_model.network, rate=8, top=20), quakes, tuning)
    assert factors == pytest.approx(8, rel=1e-3)


def test_the_backbone_alone_is_never_lowered(quakes, quake_model, tuning):
    factors, _ = corrections(forced(quake_model.network), quakes, all_sampled(tuning))
    assert factors == pytest.approx(1, rel=1e-3)
