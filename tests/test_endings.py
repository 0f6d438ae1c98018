"""Sequences that end, as tickets do, against simulated logs whose chances of ending are known."""

import numpy as np
import pandas as pd
import pytest

import nextpp
from nextpp.analysis.forecasts.adaptation import adapt
from nextpp.events.description import describe
from nextpp.model.process import History

STAYING = {"open": 1.0, "work": 0.75, "closed": 0.0}


def tickets(count=1_500):
    """Each opens, and is worked on. After any work it goes on working or closes, 2 to 1, unless it is dropped."""
    rng, rows = np.random.default_rng(0), []
    for case in range(count):
        time, mark = case / 5, "open"
        while True:
            rows.append((case, time, mark))
            if rng.random() >= STAYING[mark]:
                break
            time, mark = time + rng.exponential(), "closed" if mark == "work" and rng.random() < 1 / 3 else "work"
    return nextpp.read(pd.DataFrame(rows, columns=["sequence", "time", "mark"]))


@pytest.fixture(scope="module")
def steady():
    return nextpp.baseline("poisson", tickets())


def one_ticket(*marks):
    return nextpp.read(pd.DataFrame({"time": np.arange(len(marks), dtype=float), "mark": marks}))


def test_each_marks_chance_of_ending_is_recovered(steady):
    found = dict(zip(steady.description.marks, steady.description.endings, strict=True))
    assert found == pytest.approx({mark: 1 - stays for mark, stays in STAYING.items()}, abs=0.025)


def test_machines_that_never_stop_have_no_endings_even_when_they_fall_quiet():
    rng = np.random.default_rng(0)
    times = rng.lognormal(0, 2, (400, 400)).cumsum(1)
    table = pd.DataFrame({"sequence": np.arange(400).repeat(400), "time": times.ravel(), "mark": "alarm"})
    assert describe(nextpp.read(table[table["time"] < 1_000])).endings is None


@pytest.mark.parametrize(("last", "quiet"), [("open", 0), ("work", 0), ("work", 2), ("closed", 0)])
def test_futures_end_as_a_geometric_law_says_and_more_often_after_a_quiet(steady, last, quiet):
    result = steady.forecast(one_ticket("open", last), at=1 + quiet + 1e-9, days=500, futures=4_000, adapt=False)
    ending = dict(zip(steady.description.marks, steady.description.endings, strict=True))
    unheard = (1 - ending[last]) * np.exp(-steady.parameters["rate"] * quiet)
    goes_on, later = unheard / (unheard + ending[last]), result.next_event.marks @ pd.Series(ending)
    assert result.windows[0].count.probability == pytest.approx(goes_on, abs=0.02)
    assert len(result.events) / 4_000 == pytest.approx(goes_on / later, abs=0.15)
    assert np.isfinite(result.next_event.waits).all()


def test_a_closed_ticket_stays_closed_under_the_network_and_its_baseline(tmp_path):
    events = tickets(300)
    nextpp.fit(events, epochs=3).save(tmp_path / "model.safetensors")
    model = nextpp.load(tmp_path / "model.safetensors")
    closed = model.forecast(one_ticket("open", "work", "closed"), days=100, futures=300)
    assert [each.windows[0].count.high for each in closed.side_by_side] == [0, 0]
    opened = model.forecast(one_ticket("open"), days=100, futures=1_000, compare=False)
    assert len(opened.events) / 1_000 == pytest.approx(2.5, abs=0.4)  # two spells of work, and half are closed
    assert "If the sequence goes on" in model.forecast(one_ticket("open"), next_events=2, futures=20).summary


def test_a_hawkes_process_that_was_fitted_to_explode_is_forecast_without_exploding():
    events = tickets(300)
    hawkes = nextpp.baseline("hawkes", events).process
    hawkes.weights[1:] *= 1.5 / hawkes.fitted["branching_ratio"]
    adapted = adapt(History(hawkes, hawkes.description.encode(events)), 0, 0.0, 50, True, np.random.default_rng(0))
    assert 1.5 * adapted.tuning.level.exp().max() == pytest.approx(0.98, abs=1e-4)
