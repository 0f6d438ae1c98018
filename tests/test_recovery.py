"""A model of simulated data, against the process that made it."""

import numpy as np
import pytest
from scipy import stats

import nextpp
from tests import samples


def true_log_likelihoods(process, times, marks):
    """Each event's exact term, by the textbook recursion for exponential kernels."""
    background, offspring = np.array(process.background), np.array(process.offspring)
    pending, terms = np.zeros(len(background)), []
    for gap, previous, mark in zip(np.diff(times), marks[:-1], marks[1:], strict=True):
        pending = pending + offspring[previous]
        fade = np.exp(-process.decay * gap)
        expected = background.sum() * gap + pending.sum() * (1 - fade)
        pending = pending * fade
        terms.append(np.log(background[mark] + process.decay * pending[mark]) - expected)
    return np.array(terms)


@pytest.fixture(scope="module")
def fitted():
    frame = samples.HAWKES.simulate(12_000, seed=1)
    events = nextpp.read(frame)
    model = nextpp.fit(events, epochs=6)
    return frame, events, model, model.evaluate(events)


def test_it_scores_close_to_the_true_model(fitted):
    frame, _, _, scores = fitted
    truth = true_log_likelihoods(samples.HAWKES, frame["time"].to_numpy(), frame["mark"].to_numpy())[-scores.events :]
    assert scores.log_likelihood == pytest.approx(truth.mean(), abs=0.015)
    assert scores.log_likelihood > scores.baselines["poisson"].log_likelihood + 0.2


def test_its_rescaled_times_are_uniform_and_a_constant_rates_are_not(fitted):
    *_, model, scores = fitted
    assert stats.kstest(1 - np.exp(-scores.by_event["rescaled_gap"]), "uniform").pvalue > 0.01
    assert stats.kstest(1 - np.exp(-scores.by_event["gap"] / model.description.mean_gap), "uniform").pvalue < 1e-6


def test_its_futures_have_the_true_long_run_rates(fitted):
    _, events, model, _ = fitted
    process = samples.HAWKES
    rates = np.linalg.solve(np.eye(2) - np.array(process.offspring).T, process.background)
    window = model.forecast(events, days=200, futures=100).windows[0]
    assert [window.marks[mark].median for mark in "01"] == pytest.approx(200 * rates, rel=0.12)
