"""The Compare page, without a browser."""

import json

import pytest

import nextpp
from nextpp.runs.studies import library
from nextpp.runs.studies.design import ABLATIONS, MODELS
from tests import samples
from tests.dashboard import wait_until
from tests.test_pages import linked, opened, store, widget


def shown(app, number):
    return app.table[number].value.replace("[\\\\\u2060]", "", regex=True)


@pytest.mark.parametrize("data", ["earthquake", "taxi"])
def test_the_bundled_studies_are_whole_and_on_the_papers_data(data):
    for kind, names in (("compare", set(MODELS) - {"etas"}), ("ablation", set(ABLATIONS))):
        study = nextpp.load_study(f"{data}-{kind}")
        assert (study.plan.benchmark, set(study.results.index), study.complete) == (data.title(), names, True)


def test_the_page_opens_on_bundled_results_and_a_link_chooses_others():
    app = opened("compare")
    assert shown(app, 0).equals(nextpp.load_study("earthquake-compare").table())
    assert "DLTPP (published figures only)" in shown(app, 1)["Model"].tolist()
    assert all(json.loads(chart.proto.spec)["data"] for chart in app.get("plotly_chart"))
    widget(app.selectbox, "Study").set_value("taxi-ablation").run()
    again = linked("compare", **app.query_params)
    assert shown(again, 0).equals(nextpp.load_study("taxi-ablation").table())
    assert not any("Delete" in button.label for button in again.button)


def test_a_study_runs_behind_the_page_and_can_be_stopped_resumed_and_deleted(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    frame = samples.log(150)
    store(frame)
    app = opened("compare")
    app.multiselect[0].set_value(["poisson"])
    widget(app.button, "Start").click().run()
    folder = next(iter(library.all_studies().values()))
    assert folder.active and "0 of 3" in app.get("progress")[0].proto.text
    widget(app.button, "Stop").click().run()
    wait_until(lambda: not folder.active)
    assert not folder.study().complete
    widget(app.run().button, "Resume").click().run()
    widget(app.button, "Start").click().run()
    assert sum(not library.is_bundled(each) for each in library.all_studies().values()) == 1
    wait_until(lambda: not folder.active)
    events = nextpp.read(frame)
    expected = nextpp.baseline("poisson", events).evaluate(events).log_likelihood
    assert shown(app.run(), 0)["Log-likelihood"][0] == f"{expected:.3f} ± 0.000"

    widget(app.button, "Delete").click().run()
    assert not (folder.path.exists() or app.exception)
