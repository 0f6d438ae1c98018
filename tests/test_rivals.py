"""The neural rivals' scores, against processes whose likelihood is known."""

import math
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nextpp
from benchmarks import race
from nextpp.analysis.baselines import fit_baseline
from nextpp.analysis.rivals import RIVALS, RivalSettings, RivalTrainer, train_rival
from nextpp.analysis.rivals.batches import PIECE_EVENTS, cut, gather
from nextpp.analysis.scores import event_scores
from nextpp.events.description import describe
from nextpp.events.sequences import UNSEEN, Sequences
from nextpp.events.splits import TEST, TRAIN, VALIDATION
from nextpp.model.process import History
from tests import needs, samples

RATE, SHARES = 40.0, np.array([0.7, 0.3])


@pytest.fixture
def extra():
    needs.easy_tpp()


def encode(table):
    events = nextpp.read(table)
    description = describe(events)
    return description.encode(description.conform(events)), description


def small(name, **changes):
    return replace(RivalSettings(name, 0.03, hidden_size=8, layers=1, components=4, batch_size=32, epochs=3), **changes)


def poisson(count=400, length=6, unit=1.0):
    rng = np.random.default_rng(0)
    times = rng.exponential(unit / RATE, (count, length)).cumsum(1).ravel()
    marks = rng.choice(["a", "b"], len(times), p=SHARES)
    return pd.DataFrame({"time": times, "mark": marks, "case": np.repeat(np.arange(count), length).astype(str)})


def with_probes(sequences, gaps, marks):
    """In place of the test part: one history, followed by each of the given events."""
    count = len(gaps)
    probes = (
        np.column_stack([np.zeros(count), np.full(count, 0.02), 0.02 + gaps]).ravel(),
        np.column_stack([np.zeros((count, 2), int), marks]).ravel(),
        np.zeros(3 * count),
        np.repeat(np.arange(count), 3) + sequences.sequence_ids.max() + 1,
        np.full(3 * count, TEST),
        np.arange(3 * count),
    )
    kept = vars(sequences.where(sequences.parts != TEST)).values()
    return Sequences(*map(np.concatenate, zip(kept, probes, strict=True)))


@pytest.mark.usefixtures("extra")
@pytest.mark.parametrize("name", RIVALS)
def test_each_rival_learns_a_poisson_process_as_a_true_density(name):
    sequences, description = encode(poisson())
    gaps = np.geomspace(1e-9, 20, 200) / RATE
    sequences = with_probes(sequences, np.tile(gaps, 2), np.repeat([0, 1], len(gaps)))
    trainer = RivalTrainer(sequences, description, small(name, epochs=4))
    assert [epoch.epoch for epoch in trainer.train()] == [1, 2, 3, 4]

    rows = sequences.scored(VALIDATION)
    shares = SHARES[["ab".index(mark) for mark in description.marks]]
    truth = np.mean(np.log(RATE * shares[sequences.marks[rows]]) - RATE * sequences.gaps[rows])
    assert truth - 0.06 < trainer.best.validation_log_likelihood < truth + 0.02

    density = sum(trainer.terms(TEST))[1::2].exp().reshape(2, -1).sum(0).numpy()
    assert np.trapezoid(density * gaps, np.log(gaps)) == pytest.approx(1, abs=0.005)

    guesses, longest = trainer.event_scores(TEST).iloc[1::2], sequences.gaps[sequences.scored(TRAIN)].max()
    expected = np.trapezoid(density * gaps * gaps.clip(max=longest), np.log(gaps))
    assert guesses["expected_gap"].to_numpy() == pytest.approx(expected, rel=0.01)
    assert set(guesses["predicted_mark"]) == {description.marks.index("a")}
    by_mark = trainer.terms(TEST)[1][1::2].reshape(2, -1)
    assert guesses["predicted_mark_given_time"][:200].tolist() == by_mark.argmax(0).tolist()


@pytest.mark.usefixtures("extra")
@pytest.mark.parametrize(("name", "shortfall"), [("NHP", 0.06), ("IFTPP", 0.13)])  # IFTPP's marks ignore the gap
def test_a_rival_comes_near_a_hawkes_process_and_does_not_beat_it(name, shortfall):
    process = samples.HAWKES
    cases = [samples.log(40, seed).head(10).assign(case=f"case {seed}") for seed in range(400)]
    sequences, description = encode(pd.concat(cases, ignore_index=True))
    assert description.marks == ("alarm", "reset")
    rows, terms = sequences.scored(TEST), []
    for row in rows:
        past = slice(row - sequences.positions[row], row)
        offspring, gap = np.array(process.offspring)[sequences.marks[past]], sequences.gaps[row]
        left = np.exp(-process.decay * (sequences.times[row - 1] - sequences.times[past])) @ offspring
        rates = process.background + process.decay * left * math.exp(-process.decay * gap)
        integral = sum(process.background) * gap - left.sum() * math.expm1(-process.decay * gap)
        terms.append(math.log(rates[sequences.marks[row]]) - integral)
    score = train_rival(sequences, description, small(name, epochs=8)).test_log_likelihood
    baseline = History(fit_baseline("poisson", description, sequences, rows), sequences)
    constant_rate = event_scores(baseline, rows).filter(like="log_likelihood").mean().sum()
    assert constant_rate < np.mean(terms) - shortfall < score < np.mean(terms) + 0.015


@pytest.mark.usefixtures("extra")
def test_a_long_sequence_scores_the_events_that_evaluate_does(log_model):
    events = nextpp.read(samples.log())
    description = log_model.description
    sequences = description.encode(description.conform(events))
    trainer = RivalTrainer(sequences, description, small("THP"))
    for part, split in enumerate(["train", "validation", "test"]):
        ours = log_model.evaluate(events, split=split)
        batch = gather(sequences, description, cut(sequences, part, PIECE_EVENTS // 2))
        assert batch.gaps[batch.scored].numpy() * description.mean_gap == pytest.approx(ours.by_event["gap"].to_numpy())
        assert len(trainer.terms(part)[0]) == ours.events
    assert description.scored_events[0] > 2 * PIECE_EVENTS


@pytest.mark.usefixtures("extra")
@pytest.mark.parametrize("name", ["IFTPP", "AttNHP"])
def test_ties_are_finite_and_an_unseen_mark_has_only_a_time_term(name):
    sequences, description = encode(poisson(40))
    probed = with_probes(sequences, np.array([0.0, 0.01]), np.array([0, UNSEEN]))
    time_terms, mark_terms = RivalTrainer(probed, description, small(name)).terms(TEST)
    assert (len(time_terms), len(mark_terms)) == (4, 3)
    assert time_terms.isfinite().all()


@pytest.mark.usefixtures("extra")
def test_the_time_unit_only_shifts_the_score():
    fine, coarse = (train_rival(*encode(poisson(40, unit=unit)), small("IFTPP")) for unit in (1000, 1))
    assert coarse.test_log_likelihood - fine.test_log_likelihood == pytest.approx(math.log(1000), abs=1e-3)


@pytest.mark.usefixtures("extra")
def test_the_best_epoch_is_kept():
    trainer = RivalTrainer(*encode(poisson(40)), small("IFTPP", epochs=200, patience=3))
    epochs = list(trainer.train())
    assert (trainer.ending, trainer.best) == ("early", epochs[-4])
    assert trainer.score(VALIDATION) == pytest.approx(trainer.best.validation_log_likelihood)


@pytest.mark.usefixtures("extra")
def test_the_cap_ends_training_and_the_caller_is_off_the_clock(monkeypatch):
    data = encode(poisson(40))
    capped = train_rival(*data, small("NHP", max_seconds=1e-6))
    assert (capped.ending, len(capped.epochs)) == ("capped", 1)

    trainer, clock = RivalTrainer(*data, small("NHP", max_seconds=1000)), time.monotonic
    for epoch in trainer.train():
        monkeypatch.setattr(time, "monotonic", lambda pause=1000 * epoch.epoch: clock() + pause)
    assert trainer.ending == "finished"


@pytest.mark.usefixtures("extra")
def test_divergence_names_the_setting_to_change():
    with pytest.raises(nextpp.NextppError, match="Lower its learning rate"):
        train_rival(*encode(poisson(100)), small("ODETPP", learning_rate=1e12))


@pytest.mark.parametrize("change", [{"name": "LSTM"}, {"epochs": 0}, {"hidden_size": 7}, {"seed": -1}])
def test_bad_settings_are_refused(change):
    with pytest.raises(nextpp.NextppError, match=next(iter(change)).replace("name", "Choose from")):
        RivalSettings(**{"name": "NHP"} | change)


def test_the_race_stops_our_clock_at_the_first_epoch_that_is_good_enough():
    curve = pd.Series([-3.0, -1.0, -2.0, -0.5], index=[1.0, 2.0, 3.0, 4.0])
    assert [race.time_to_reach(curve, score) for score in (-2.0, -0.5, 0.0)] == [2.0, 4.0, math.inf]


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    for module in ("easy_tpp", "easy_tpp.config_factory", "easy_tpp.model"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(nextpp.NextppError, match=r"pip install easy-tpp"):
        train_rival(*encode(poisson(40)), small("NHP"))
