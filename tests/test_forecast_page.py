"""The Forecast page and its background job, run without a browser."""

import re
import threading
from dataclasses import replace

import pytest

from nextpp.predictor import Predictor
from nextpp.runs.folder import Run
from nextpp.runs.library import import_model
from nextpp.training.model_file import model_bytes
from tests import samples
from tests.dashboard import wait_until
from tests.test_forecast_exports import SEISMOLOGY
from tests.test_pages import opened, sample, store, visit, widget


def keep(model):
    return import_model(model_bytes(model._trained)).path.name


def opened_with(model, frame):
    store(frame)
    name = keep(model)
    app = opened("forecast")
    widget(app.sidebar.selectbox, "Model").set_value(name).run()
    return app


def shown(app):
    return " ".join(str(each.proto) for each in app.main if not hasattr(each, "children")).replace("\\", "")


def exports(app):
    return [button for button in app.get("download_button") if button.proto.label != "Data"]


def working():
    return any(thread.name == "job:forecast" for thread in threading.enumerate())


def test_a_model_adapts_to_another_catalog_without_coordinates(quake_model):
    frame = samples.quakes(300, seed=8)[["time", "mag"]]
    app = opened_with(quake_model, frame.assign(mag=frame["mag"] + 1.5))
    assert app.multiselect[0].value == ["1 day", "1 week", "1 month"]
    app.multiselect[0].set_value(["1 day"])
    page = shown(sample(app))
    assert "Within 1 day" in page and "Within 1 week" not in page
    assert "has no coordinates, so the area cannot" in page
    assert [button.proto.disabled for button in exports(app)] == [False] * 4

    widget(app.selectbox, "Forecast").set_value("The next events").run()
    assert "Among the next 10 events" in shown(sample(app))
    assert [button.proto.disabled for button in exports(app)] == [False, False, True, True]

    widget(app.toggle, "Adapt").set_value(False)
    assert "expects every event from" in sample(app).error[0].value


def test_a_catalog_that_cannot_be_scored_can_still_be_backtested(quake_model):
    frame = samples.quakes(300, seed=8)
    frame["mag"] += 1.5
    app = visit(opened_with(quake_model, frame), "evaluate")
    assert "expects every event from" in app.error[0].value
    app.button_group[0].set_value("All")
    asked = {"Regular": 2, "Futures": 20, "Mainshocks from": 9.0, "Count from": 4.5}
    for label, value in asked.items():
        widget(app.number_input, label).set_value(value)
    widget(app.text_input, "Their window").set_value("2 weeks")
    widget(app.button, "Run the backtest").click()
    wait_until(lambda: app.run().get("plotly_chart"))
    assert "2 forecasts of 14 days, evenly spaced, counting M≥4.5" in shown(app)


def test_a_logs_forecast_has_no_seismology_words(log_model):
    app = sample(opened_with(log_model, samples.log(60)))
    widget(app.selectbox, "Mark").set_value("reset").run()
    assert (len(app.get("plotly_chart")), len(exports(app))) == (4, 2)
    assert "Hawkes" in shown(app)
    assert not re.search(SEISMOLOGY, re.sub(r'"bdata":"[^"]*"', "", shown(app)).lower())


def test_a_job_outlives_other_controls_and_pages_and_stop_ends_it(log_model, monkeypatch):
    forecast = Predictor.forecast

    def endless(*arguments, progress=None, **options):
        while progress:
            progress(0.5)
            threading.Event().wait(0.01)
        return forecast(*arguments, **options)  # the quick look

    monkeypatch.setattr(Predictor, "forecast", endless)
    app = opened_with(log_model, samples.log(60))
    for _ in range(2):  # the second start must end the first
        widget(app.button, "Sample").click().run()
    widget(app.number_input, "Seed").set_value(1).run()
    visit(visit(app, "train"), "forecast")
    assert working()
    widget(app.button, "Stop").click().run()
    wait_until(lambda: not working(), 5)
    assert not app.run().get("progress")


@pytest.mark.parametrize("suits", [True, False])
def test_a_chosen_model_keeps_the_data_that_it_suits(quake_model, suits):
    own = store(samples.quakes())
    run = import_model(model_bytes(quake_model._trained))
    trained = Run.create(run.path.with_name("trained"), replace(run.plan, imported=False, dataset=own.id))
    trained.model_path.write_bytes(run.model_path.read_bytes())
    trained.save_record(run.record)
    trained.report(run.status)
    other = store(samples.quakes(40, seed=1) if suits else samples.log(50))
    app = opened("forecast")
    widget(app.sidebar.selectbox, "Model").set_value("trained").run()
    assert app.session_state.dataset.id == (other if suits else own).id
    if suits:
        widget(app.sidebar.button, "Switch").click().run()
        assert app.session_state.dataset.id == own.id
    frame = samples.quakes(50, seed=2) if suits else samples.log(40)
    visit(app, "data").file_uploader[0].upload("new.csv", frame.to_csv(index=False).encode()).run()
    assert (app.session_state.dataset.name, app.session_state.run) == ("new.csv", "trained" if suits else None)
