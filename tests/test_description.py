"""Splits, marks and magnitudes."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nextpp
from nextpp import NextppError
from nextpp.events.description import describe
from nextpp.events.magnitudes import fit_law
from nextpp.events.splits import Periods
from tests import samples
from tests.needs import shared_data

HUNDRED = nextpp.read(pd.DataFrame({"time": np.arange(100) + np.random.default_rng(0).random(100), "mark": "a"}))


def magnitudes(count, b_value=1.0, mc=2.5):
    return mc + np.random.default_rng(0).exponential(1 / (b_value * np.log(10)), count)


@pytest.mark.parametrize(
    ("periods", "scored"),
    [
        (Periods(), (69, 15, 15)),
        (Periods(10, 50, 70, 95), (40, 20, 25)),
        (Periods(val_start=40), (39, 30, 30)),
        (Periods(test_start="85"), (69, 15, 15)),
    ],
)
def test_one_sequence_splits_by_time(periods, scored):
    assert describe(HUNDRED, periods).scored_events == scored


def test_many_sequences_split_whole_and_keep_their_parts_as_the_file_grows():
    events, grown = nextpp.read(samples.cases(40)), nextpp.read(samples.cases(60).iloc[::-1])
    split = describe(events).split
    parts, later = (
        each.table.assign(part=split.parts(each)).groupby("sequence")["part"].unique() for each in (events, grown)
    )
    assert parts.map(len).max() == 1
    assert parts.str[0].value_counts(sort=False).sort_index().tolist() == [28, 6, 6]
    assert all(later[name] == part for name, part in parts.items())


def test_the_california_split_has_its_known_test_events():
    events = nextpp.read(shared_data("catalogs/california_1995-2025.csv"), mc=2.5, region=(-124.5, -114, 32.5, 42))
    assert describe(events, Periods("1995-06-01", 2006, "2009", "2025-02-01")).scored_events[2] == 21_773


@pytest.mark.parametrize(
    ("events", "periods", "message"),
    [
        (HUNDRED.where(np.arange(100) < 15), Periods(), "Too little data: the train split has [89] events"),
        (HUNDRED.where(np.arange(100) < 1), Periods(), "Too little data|No events fall"),
        (HUNDRED, Periods(val_start=60, test_start=61), "validation split has 1 "),
        (HUNDRED, Periods(val_start=60, test_start=50), "must increase"),
        (HUNDRED, Periods(train_start=500), "No events fall"),
        (HUNDRED, Periods(val_start="2019-01-01"), "numeric times"),
    ],
)
def test_an_unusable_split_says_what_to_do(events, periods, message):
    with pytest.raises(NextppError, match=message):
        describe(events, periods)


def test_events_that_a_model_cannot_describe_are_refused(quakes, quake_model, log_model):
    with pytest.raises(NextppError, match=r"does not know the marks 'flood'.*train a new model"):
        log_model.evaluate(nextpp.read(samples.log(names=("alarm", "flood"))))
    with pytest.raises(NextppError, match="trained on named marks"):
        log_model.forecast(quakes)
    with pytest.raises(NextppError, match="numbers in seconds"):
        log_model.evaluate(nextpp.read(samples.log(), time_unit="s"))
    with pytest.raises(NextppError, match=r"expects every event from M2\.5"):
        quake_model.evaluate(nextpp.read(samples.quakes().query("mag >= 3")))


def test_sampled_magnitudes_follow_the_law_up_to_its_maximum():
    law, rng = fit_law(magnitudes(5_000), 2.5), np.random.default_rng(0)
    classes = rng.choice(len(law.edges), 200_000, p=law.shares)
    drawn = law.quantile(classes, rng.random(len(classes)))
    assert (law.classify(drawn) == classes).mean() > 0.9999
    beta = law.b_value * np.log(10)
    assert stats.kstest(drawn, stats.truncexpon(5.5 * beta, 2.5, 1 / beta).cdf).pvalue > 0.01
    assert law.quantile(np.array([len(law.edges) - 1]), np.array([1.0]))[0] == pytest.approx(8)
