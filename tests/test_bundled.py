"""The examples and models that ship, and the first look at them. Nothing here depends on particular weights."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nextpp
from assets import build_ridgecrest
from nextpp.cli.main import commands
from nextpp.events import figure_one
from nextpp.events.times import format_time
from nextpp.glance import Glance, glance
from nextpp.runs import bundled, pairing
from nextpp.runs.datasets import Dataset
from nextpp.runs.library import all_models
from nextpp.sources.examples import EXAMPLES
from tests import samples
from tests.needs import ROOT, shared_data

REBUILD = "rebuild the bundled models: python assets/build_models.py --data FOLDER"


@pytest.mark.parametrize(("name", "example"), bundled.MODELS.items())
def test_a_bundled_model_goes_by_its_name_and_holds_its_training(name, example):
    model = nextpp.load(name)
    assert model.epochs[0] == 0 and len(model.epochs) >= 4
    result = CliRunner().invoke(commands, ["forecast", name, example, "--days", "0.1", "--futures", "5", "--json"])
    assert json.loads(result.stdout)["futures"] == 5


def test_a_users_model_of_the_same_name_comes_first_but_a_folder_of_data_does_not(log_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log_model.save("california")
    (tmp_path / "earthquake").mkdir()
    assert nextpp.load("california").description == log_model.description
    assert nextpp.load("earthquake").description.marks == tuple("0123456")
    with pytest.raises(nextpp.NextppError, match="bundled model: earthquake, california"):
        nextpp.load("californa")


def test_the_assets_are_small():
    assert sum(path.stat().st_size for path in (ROOT / "assets").rglob("*")) < 15e6


@pytest.mark.parametrize("name", [name for name, example in EXAMPLES.items() if not example.query])
def test_each_offline_example_has_a_model_and_says_whether_it_has_seen_it(name):
    data = Dataset.find(name)
    events = data.read()
    run = pairing.usual_model(data, events)
    said = {"paper-figure-1": "In sample", "synthetic-log": "Only the events from 2010"}.get(name, "Out of sample")
    assert run.bundled and said in pairing.standing(run, data, events)


def test_a_catalog_from_the_training_years_is_not_called_out_of_sample():
    frame = samples.quakes(100)
    events = nextpp.read(frame.assign(time=frame["time"] - pd.DateOffset(years=20)))
    said = pairing.standing(all_models()["california"], Dataset("any"), events)
    assert "Events before 2009-01-01 are in sample if" in said


def test_figure_one_is_a_training_sequence_of_the_benchmark():
    sequence, example = nextpp.read(shared_data("benchmarks/earthquake")).sequence("train 16"), "paper-figure-1"
    assert figure_one.is_in(sequence)
    assert sequence.table["mark"].tolist() == nextpp.read(example).table["mark"].tolist()
    assert nextpp.load("earthquake").description.same_data(sequence)


def test_ridgecrest_is_pycseps_sample_and_the_mainshock():
    assert (ROOT / "assets" / "ridgecrest-2019.csv").read_text() == build_ridgecrest.catalog()
    events = nextpp.read("ridgecrest-2019")
    assert (len(events), events.table["magnitude"][0]) == (830, 7.1)
    assert events.summary()["first_time"] == "2019-07-06T03:19:53.040000Z"


def test_the_stored_opening_is_what_the_model_gives_on_the_true_dates():
    model, events, stored = nextpp.load("earthquake"), nextpp.read("paper-figure-1"), Glance.opening()
    assert stored.times == pytest.approx(glance(model, events).times, abs=1e-9) and len(stored.times) == 18
    assert format_time(stored.times[np.argmax(stored.magnitudes)], True) == "1996-11-27 20:17:24 UTC"
    times = (np.array(stored.rate_times) - stored.times[0]) * 8.64
    between = np.abs(times[:, None] - events.times).min(axis=1) > 1e-3
    a_day = 8.64 * model.intensity(events, times[between]).sum(axis=1)
    assert np.array(stored.rates)[between] == pytest.approx(a_day.to_numpy(), rel=1e-3), REBUILD
    assert all(stored.issue_time < time <= stored.end for future in stored.futures for time in future)
    assert stored.observed is None and sum(stored.counts)


def test_a_glances_futures_start_an_hour_after_the_largest_event_and_know_nothing_later(quake_model):
    frame = samples.quakes(200)
    issue = frame["time"][frame["mag"].idxmax()] + pd.Timedelta(hours=1)
    whole, cut = (glance(quake_model, nextpp.read(rows), 7) for rows in (frame, frame[frame["time"] < issue]))
    assert whole.futures == cut.futures and sum(whole.counts)
    assert whole.observed == frame["time"].between(issue, issue + pd.Timedelta(days=7)).sum()
    assert (cut.observed, "really came" in cut.outcome) == (None, False)
    assert whole.outcome.endswith(f"{whole.observed} really came.")


def test_a_glance_counts_what_happened_from_the_magnitude_that_its_futures_start_at(quake_model):
    frame = samples.quakes(200)
    frame.loc[:99, "mag"] += 1.5  # until the mainshock, only larger events were recorded
    frame.loc[99, "mag"] = 7.5
    issue = frame["time"][99] + pd.Timedelta(hours=1)
    frame = frame[(frame["time"] > issue) | (frame.index < 100)]
    view = glance(quake_model, nextpp.read(frame), 20)
    later = frame[frame["time"].between(issue, issue + pd.Timedelta(days=20))]
    assert view.counted_from >= 4
    assert view.observed == (later["mag"] >= view.counted_from).sum() < len(later)
    assert f"M≥{view.counted_from:g} events" in view.outcome


def test_a_future_that_was_cut_short_is_not_drawn_as_going_quiet():
    view = replace(Glance.opening(), capped=(1,))
    view = replace(view, futures=((view.issue_time + 0.1,),) * 2)
    ends = {trace.name: trace.x[-1] for trace in nextpp.figures.glance(view).data if trace.name.startswith("Future")}
    assert ends["Future 1"] < ends["Future 2"]
