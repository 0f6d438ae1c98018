"""Logs and catalogs unlike the examples: long and many marks, short sequences, other scales of time."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nextpp
from app import text
from nextpp import figures
from nextpp.events.splits import TEST
from nextpp.events.times import parse_time
from nextpp.figures import theme
from nextpp.glance import glance, preview
from tests import samples
from tests.test_forecast_page import keep
from tests.test_pages import linked, opened, store, visit, widget
from tests.test_shell import words


@pytest.fixture(scope="module")
def tickets():
    """Each has the first few of five steps, an hour or so apart. The last has only been opened."""
    random, steps = np.random.default_rng(0), ["open", "assign", "reply", "solve", "close"]
    lengths = [*random.choice([2, 5], 58), 5, 1]
    parts = [
        pd.DataFrame({"time": samples.dated(day + random.exponential(0.04, count).cumsum()), "mark": steps[:count]})
        for day, count in enumerate(lengths)
    ]
    frame = pd.concat(parts, keys=[f"T{day:02}" for day in range(60)], names=["case"]).reset_index(0)
    return frame, nextpp.fit(samples.read_text(frame.to_csv(index=False)), epochs=1)


def test_long_marks_keep_what_tells_them_apart():
    names = [f"com.example.service.handler.Error{code}: connection was reset by peer" for code in (404, 403, 500)]
    labels = theme.short_labels([*names, "short", "a" * 40, "a" * 41])
    assert all(f"Error{code}" in label for code, label in zip((404, 403, 500), labels, strict=False))
    assert labels[3] == "short" and max(map(len, labels)) <= 22


def test_of_many_marks_the_commonest_have_labelled_rows_and_each_event_keeps_its_name():
    marks = [str(mark) for mark in range(100) for _ in range(1 + 20 * (mark >= 87))]
    events = nextpp.read(pd.DataFrame({"time": np.arange(len(marks)) / 7, "mark": marks}))
    figure = figures.timeline(events)
    axis, points = figure.layout.yaxis, figure.data[0]
    assert list(axis.ticktext) == list(axis.tickvals) == ["(other marks)", *map(str, range(87, 100))]
    assert (set(points.y), list(points.hovertext)) == (set(axis.tickvals), marks)


def test_gaps_of_seconds_are_not_labelled_in_days():
    frame = samples.log(200)
    survey = nextpp.inspect(nextpp.read(frame.assign(time=samples.dated(frame["time"].to_numpy() / 1_440))))
    axis = figures.gaps(survey.facts).layout.xaxis
    assert dict(zip(axis.ticktext, axis.tickvals, strict=True))["1 min"] == pytest.approx(1 / 1_440)


def test_a_brief_effect_is_shown_close_up(log_model):
    explorer = log_model.explore(nextpp.read(samples.log()))
    shown = explorer.window(count=200)
    contrast = explorer.what_if(remove=[int(shown["event"][100])], count=200).intensity()
    factors = np.where(pd.Series(contrast.rates.index).between(*shown["time"][[100, 103]]), 0.5, 1)
    before = contrast.rates["before"]
    brief, lasting = (replace(contrast, rates=contrast.rates.assign(after=before * each)) for each in (factors, 0.5))
    start, end = figures.what_if(brief).layout.xaxis2.range
    assert shown["time"][90] < start < shown["time"][100] and shown["time"][103] < end < shown["time"][113]
    assert figures.what_if(lasting).layout.xaxis2.range is None


def test_a_ticket_is_forecast_from_its_middle_and_no_further_than_tickets_go(tickets):
    frame, model = tickets
    data = store(frame)
    events = data.read()
    tested = events.table[model.description.split.parts(events) == TEST]
    name = tested["sequence"][tested["mark"] == "close"].iloc[-1]
    ticket, view = frame[frame["case"] == name], glance(model, events)
    assert (view.marks, view.observed) == (tuple(ticket["mark"]), 2)
    assert view.end == pytest.approx(parse_time(ticket["time"].iloc[-1], True), abs=1e-6)

    app = linked("forecast", data=data.id, model=keep(model))
    assert widget(app.selectbox, "Sequence").value == name != "T58"
    assert widget(app.selectbox, "Issue time").value.startswith("After reply")
    assert widget(app.number_input, "Events").value == 1
    assert "Observed" in {each.get("name") for each in json.loads(app.get("plotly_chart")[0].proto.spec)["data"]}
    widget(app.selectbox, "Sequence").set_value("T59").run()
    assert widget(app.selectbox, "Issue time").value == "The end of the data"
    assert app.get("plotly_chart") and not (app.error or app.exception)
    assert "Choose a second run" in words(visit(app, "latent").caption), "runs on other data say nothing of stability"


def test_a_sparse_catalog_is_looked_at_for_longer_than_a_day():
    frame = samples.quakes(200)
    events = nextpp.read(frame.assign(time=samples.START + (frame["time"] - samples.START) * 20))
    model = nextpp.fit(events, epochs=1)
    view = glance(model, events)
    assert view.end - view.issue_time > 10 and np.median(view.counts) > 0
    assert preview(model, events, days=[1, 90, 365]).windows[0].days == 90


def test_the_pages_say_what_a_borrowed_models_filters_leave_out():
    frame = samples.quakes(100)
    frame.loc[::2, "longitude"] = -100
    store(frame)
    kept = f"keep {len(frame) // 2} of these {len(frame)} events. Left out: outside the region"
    assert kept in words(opened("latent").caption)
    assert "The forecast covers" in words(opened("forecast").markdown)


def test_a_message_names_the_pages_controls_and_leads_to_them():
    store(pd.DataFrame({"time": [1.5, 2.5], "--days": "a", "other": "b"}))
    app = opened("intensity")
    said = words(app.warning).replace("\u2060", "")
    assert "“Magnitude column” or “Mark column”" in said and "“Mark column: none”" in said
    assert said.count("--") == said.count("'--days'") == 1
    assert app.get("page_link")[0].proto.page == "data"


def test_a_time_can_be_copied_from_a_page():
    assert text.literal("2024-01-19 09:58:25").replace("\\", "") == "2024-01-19 09:58:25"
    assert "\u2060100" in text.literal("1:100:")
