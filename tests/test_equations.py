"""Each part of the network, against the formula or another library."""

import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import integrate
from torch.distributions import Normal, kl_divergence

from nextpp.model import memory
from nextpp.model.attention import Attention
from nextpp.model.backbone import Backbone
from nextpp.model.band import Band
from nextpp.model.embedding import PositionEncoding
from nextpp.model.evolution import Evolution
from nextpp.model.heads import HawkesHead, SoftplusHead
from nextpp.model.inputs import Inputs
from nextpp.model.intensity import Clock, Curves
from nextpp.model.loss import training_loss
from nextpp.model.process import History
from nextpp.model.settings import choose_settings

CLOCK = Clock(0.01, (0.0, 0.5, 2.0, 3.0, 6.0))
NODES = tuple(np.linspace(0, 9, 16).tolist())
LOG_RATES = st.lists(st.floats(-3, 3), min_size=5, max_size=5)


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def column(*values):
    return torch.tensor([values], dtype=torch.float64)


def test_position_encoding_is_equation_3():
    encoded = PositionEncoding(4)(Inputs(*[torch.tensor([50.0], dtype=torch.float64)] * 6))
    assert_allclose(encoded[0], [math.cos(50), math.sin(0.5), math.cos(0.5), math.sin(0.005)], atol=1e-6)


def test_the_softplus_head_is_equation_11():
    head, context = SoftplusHead(4, 3, CLOCK).requires_grad_(False), torch.randn(1, 5, 4)
    for parameter in head.parameters():
        parameter.normal_(std=0.5)
    scale, gaps = head.log_scale.exp(), 0.01 * torch.expm1(CLOCK.knots)[:, None]
    inner = head.alpha * gaps + context[0] @ head.history.weight.T + head.history.bias + head.beta
    rates = scale * torch.log(1 + torch.exp(inner / scale))
    assert_allclose(head.log_rates(context)[0].exp(), rates.sum(1), rtol=1e-5)


def test_the_memory_is_the_sum_over_the_whole_sequence(monkeypatch):
    monkeypatch.setattr(memory, "_CHUNK", 300)
    gaps, magnitudes = torch.rand(2, 700, dtype=torch.float64)
    scales, times, rows = column(0.1, 300)[0], gaps.cumsum(0), torch.arange(700)
    sums = memory.accumulate(gaps, rows % 350 == 0, torch.exp(magnitudes[:, None] * torch.arange(3)), scales)
    for row, first in ((0, 0), (290, 0), (349, 0), (350, 350), (599, 350), (699, 350)):
        fade = torch.exp(-(times[row] - times[first : row + 1, None]) / scales)
        expected = [(torch.exp(power * magnitudes[first : row + 1, None]) * fade).sum(0) for power in range(3)]
        assert_allclose(sums[row], torch.stack(expected), rtol=1e-6)


@pytest.mark.parametrize("recency", [0.0, 0.4])
def test_attention_matches_pytorchs_under_a_banded_causal_mask(recency):
    ours, theirs = Attention(0, 8, 8, 2, recency, 0.0, cross=False), torch.nn.MultiheadAttention(8, 2)
    rows, events, weights = np.arange(48), torch.randn(48, 8), []
    with torch.no_grad():
        theirs.in_proj_weight.copy_(torch.cat([ours.query.weight, ours.key_value.weight]))
        theirs.in_proj_bias[:8] = ours.query.bias
        theirs.out_proj.load_state_dict(ours.output.state_dict())
        lags = torch.tensor(rows[:, None] - rows)
        mask = torch.stack([-recency * lags, -recency / 4 * lags]).masked_fill((lags < 0) | (lags >= 4), -math.inf)
        mixed, expected = theirs(events, events, events, attn_mask=mask)
        result = ours(events[:, None], events, Band(rows, rows, 4, 1, torch.device("cpu")), weights)
    assert_allclose(result[:, 0], torch.nn.functional.layer_norm(events + mixed, [8]), atol=1e-5)
    assert_allclose(weights[0][17].mean(0)[0, :4], expected[17, [17, 16, 15, 14]], atol=1e-6)


def test_the_hawkes_head_reads_the_state_interpolated_at_each_knot():
    knots, context, log_rates = CLOCK.knots.numpy()[:4], torch.randn(1, 2, 3), torch.randn(1, 5)
    head = HawkesHead(3, 2, Backbone(CLOCK, (1.0, 2.0), (0.0,), 0.0), knots, knots[[0, 3]]).requires_grad_(False)
    assert not head.correction(context, log_rates).any()
    head.rate.normal_()
    w, v = head.rate @ head.smoothing
    states = torch.stack([torch.lerp(*context[0], knot / 3) for knot in knots.tolist()], 1)
    expected = (w * states).sum(0) + 0.2 * (v * states).sum(0) * log_rates[0, :4]
    assert_allclose(head.correction(context, log_rates)[0], [*expected, 0], atol=1e-5)


def test_the_latent_path_solves_the_ode():
    evolution = Evolution(choose_settings(solver="rk4", latent=8), NODES).requires_grad_(False)
    start, times = torch.randn(1, 8), evolution.times.numpy()

    def field(time, state):
        return evolution.field(torch.tensor(time).float(), torch.tensor(state).float()).numpy()

    exact = integrate.solve_ivp(field, (0, times[-1]), start[0].numpy(), t_eval=times, rtol=1e-6, atol=1e-7)
    assert_allclose(evolution(start)[0], exact.y.T, atol=1e-3)


def test_the_adjoint_gives_the_gradients_of_backpropagation():
    gradients = []
    for adjoint in (False, True):
        torch.manual_seed(0)
        evolution = Evolution(choose_settings(solver="rk4", latent=8, adjoint=adjoint), NODES)
        start = torch.randn(5, 8, requires_grad=True)
        parts = torch.autograd.grad(evolution(start).square().mean(), [start, *evolution.field.parameters()])
        gradients.append(torch.cat([part.flatten() for part in parts]))
    assert (gradients[0] - gradients[1]).norm() < 1e-3 * gradients[0].norm()


def test_the_loss_is_equation_15(model, quakes):
    network, rows = model.network, torch.arange(1, 60)
    history = History(network, model.description.encode(quakes))
    loss, outlook = training_loss(history, rows), history.outlook(torch.arange(60))
    assert_allclose(loss.kl, kl_divergence(Normal(outlook.gamma, outlook.tau), Normal(0, 1))[:-1].sum(1).mean(), 1e-5)

    arrivals = np.log1p(history.inputs.gaps[rows].numpy() / network.grid.offset)
    evolved = [
        [np.interp(arrival, network.nodes.knots, path) for path in states.T]
        for arrival, states in zip(arrivals, outlook.states[:-1].numpy(), strict=True)
    ]
    assert_allclose(loss.continuity, np.square(evolved - outlook.gamma[1:].numpy()).sum(1).mean(), 1e-4)
    weighted = model.settings.kl_weight * loss.kl + model.settings.continuity_weight * loss.continuity
    assert_allclose(loss.total, loss.likelihood + weighted, 1e-6)


def test_training_draws_the_latent_state_around_its_mean():
    evolution = Evolution(choose_settings(), NODES)
    spread, mean = torch.std_mean(evolution.draw(torch.full((20_000,), 3.0), torch.full((20_000,), 0.5)))
    assert (float(mean), float(spread)) == pytest.approx((3, 0.5), abs=0.02)


def test_omoris_law_is_exact_between_knots():
    gaps = column(0, 0.003, 0.7, 3.9)
    curves = Curves(CLOCK, -torch.log(CLOCK.gaps(CLOCK.knots) + 0.01)[None])
    assert_allclose(curves.log_rate(gaps).exp(), 1 / (gaps + 0.01), rtol=1e-9)
    assert_allclose(curves.integral(gaps), torch.log1p(gaps / 0.01), rtol=1e-9)


@given(LOG_RATES, st.floats(0, 20))
def test_the_integral_matches_quadrature_and_inverts(log_rates, gap):
    curves = Curves(CLOCK, column(*log_rates))
    knots = [knot for knot in CLOCK.gaps(CLOCK.knots).tolist() if knot < gap]
    expected, _ = integrate.quad(lambda x: math.exp(curves.log_rate(column(x))), 0, gap, points=knots or None)
    area = curves.integral(column(gap))
    assert float(area) == pytest.approx(expected, rel=1e-6, abs=1e-12)
    assert float(curves.invert(area)) == pytest.approx(gap, rel=1e-6, abs=1e-9)


@given(LOG_RATES)
def test_the_expected_gap_matches_the_mean_of_its_quantiles(log_rates):
    curves, areas = Curves(CLOCK, column(*log_rates)), np.linspace(0, 40, 200_001)
    expected = integrate.trapezoid(curves.invert(torch.tensor(areas)[None])[0].numpy() * np.exp(-areas), areas)
    assert float(curves.mean_gap()) == pytest.approx(expected, rel=2e-3)
