"""Each page, run without a browser."""

import json
import re

import pytest
from streamlit.testing.v1 import AppTest

import nextpp
from nextpp.runs.datasets import Dataset
from nextpp.runs.library import all_runs
from tests import samples
from tests.dashboard import wait_until
from tests.needs import ROOT

CHARTS = {
    "overview": 2,
    "data": 1,
    "train": 3,
    "intensity": 1,
    "attention": 1,
    "latent": 2,
    "forecast": 1,
    "evaluate": 2,
}


def linked(page=None, **address):
    """A new tab, at an address."""
    app = AppTest.from_file(str(ROOT / "app" / "main.py"), default_timeout=60)
    app.query_params.update(address)
    return visit(app, page) if page else app.run()


def opened(page="data"):
    """A new tab, on the data that was stored last."""
    stored = Dataset.stored()
    return linked(page, data=stored[0].id) if stored else linked(page)


def visit(app, page):
    app.switch_page(f"../pages/{page}.py").run()
    assert not app.exception
    return app


def widget(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def sample(app):
    widget(app.number_input, "Futures").set_value(20)
    widget(app.button, "Sample").click().run()
    wait_until(lambda: not app.get("progress") or not app.run().get("progress"))
    assert not app.exception
    return app


def store(frame):
    dataset = Dataset.upload([("events.csv", frame.to_csv(index=False).encode())])
    dataset.save()
    return dataset


@pytest.mark.parametrize("frame", [samples.quakes(150), samples.cases(12)], ids=["earthquakes", "log"])
def test_every_page_draws_with_an_uploaded_model(frame, tmp_path):
    nextpp.fit(store(frame).read(), epochs=1).save(tmp_path / "model")
    app = opened("train")
    app.file_uploader[0].upload("model.safetensors", (tmp_path / "model").read_bytes()).run()
    assert any(link.proto.page == "evaluate" for link in app.get("page_link"))

    for page, count in CHARTS.items():
        charts = visit(app, page).get("plotly_chart")
        assert not app.error and "Meanwhile" not in str([each.value for each in app.warning])
        assert len(charts) >= count
        assert all(json.loads(chart.proto.spec)["data"] for chart in charts)

    sample(visit(app, "forecast"))
    assert app.subheader[0].value.startswith("20 futures")
    assert len(app.get("plotly_chart")) == 4
    assert "forecast" in app.query_params
    widget(app.number_input, "Seed").set_value(1).run()
    assert app.subheader[0].value == "A quick look", "a result must not stay beside controls that it does not answer"
    assert len(app.get("plotly_chart")) == 1 and "forecast" not in app.query_params


def test_an_ambiguous_file_is_asked_about_and_mended_on_the_page():
    app = opened()
    content = b"opened,closed,mag\n2020-01-01,2020-02-01,3\n2020-01-02,2020-03-01,4\n"
    app.file_uploader[0].upload("a.csv", content).run()
    assert "More than one column could be the time" in app.error[0].value
    assert app.dataframe[0].value.columns.tolist() == ["opened", "closed", "mag"]
    widget(app.selectbox, "Time column").set_value("closed")
    widget(app.button, "Read again").click().run()
    assert (len(app.error), [metric.value for metric in app.metric[:2]]) == (0, ["2", "29 days"])

    assert "Too little data" in visit(app, "train").error[0].value
    assert not all_runs()


def test_a_filter_that_leaves_nothing_can_be_undone():
    store(samples.quakes(100))
    app = opened()
    for region, events in (("0,1,0,1", 0), ("", len(samples.quakes(100)))):
        widget(app.text_input, "Region").set_value(region)
        widget(app.button, "Apply").click().run()
        assert (len(app.exception), app.metric[0].value) == (0, str(events))


def test_a_logs_page_has_no_seismology_words():
    store(samples.cases(12))
    app = opened()
    shown = " ".join(
        str(getattr(element, "proto", "")) for element in app.main if not hasattr(element, "children")
    ).lower()
    assert "median gap" in shown
    assert not re.search("magnitude|quake|shock|b-value|complete|catalog|depth", shown)


def test_the_address_chooses_the_data():
    first, _ = store(samples.log(50)), store(samples.log(100))
    assert linked("data", data=first.id).metric[0].value == str(len(samples.log(50)))
