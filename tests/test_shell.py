"""What the pages share, run without a browser: the opening, the sidebar, links, tabs and the list of runs."""

import json

import pytest

from nextpp import NextppError, inspect
from nextpp.runs import library
from nextpp.runs.datasets import Dataset
from nextpp.runs.library import all_models, all_runs
from tests import samples
from tests.test_forecast_page import keep
from tests.test_pages import linked, opened, store, visit, widget


def traces(app, chart=0):
    return {trace.get("name") for trace in json.loads(app.get("plotly_chart")[chart].proto.spec)["data"]}


def words(elements):
    return " ".join(each.value for each in elements).replace("\\", "")


def test_a_new_tab_opens_on_figure_one_whatever_was_used_before():
    store(samples.log(50))
    app = linked()
    assert traces(app) >= {"Events", "Intensity", "What happened", "Future 1"}
    assert traces(app, 1) >= {"Cross-attention", "Self-attention"}
    assert "November 1996" in words(app.main.markdown) and "In sample" in words(app.sidebar.caption)
    assert {link.proto.page for link in app.get("page_link")} >= {"intensity", "attention", "forecast", "data"}
    assert "events.csv" in widget(app.sidebar.selectbox, "Data").options

    widget(visit(app, "train").button, "Use the simulated").click().run()
    assert not widget(app.button, "Train").disabled and not app.error


@pytest.mark.parametrize(("name", "model"), [("ridgecrest-2019", "california"), ("synthetic-log", "alarms")])
def test_an_example_brings_its_model_to_overview_data_and_train(name, model):
    app, data = linked(), Dataset(name)
    widget(app.button, data.title).click().run()
    assert (app.session_state.dataset, app.session_state.run) == (data, model)
    assert not (app.exception or app.warning or app.error)
    assert "Future 10" in traces(app)
    assert ("really came" in words(app.main.caption)) == (model == "california")
    assert visit(app, "data").metric[0].value == f"{len(inspect(data.read()).events):,}"
    assert "Validation" in traces(visit(app, "train"))
    assert ("Observed" in traces(visit(app, "forecast"))) == (model == "california")


@pytest.mark.parametrize("page", ["overview", "intensity", "attention", "latent", "evaluate"])
def test_without_a_model_a_page_says_so_and_shows_the_example(page):
    data = store(samples.log(50))
    app = opened(page)
    assert "No stored model suits events.csv" in words(app.warning)
    assert app.get("plotly_chart") and not app.error
    assert app.session_state.dataset == data
    assert visit(app, "data").metric[0].value == str(len(data.read()))


def test_a_damaged_model_is_named_and_the_example_shown(log_model):
    data, name = store(samples.log(50)), keep(log_model)
    all_models()[name].model_path.write_bytes(b"cut short")
    app = linked("intensity", data=data.id, model=name)
    assert "not a NEXTPP model file" in words(app.warning) and app.get("plotly_chart")


def test_a_catalog_that_the_model_cannot_score_can_still_be_forecast():
    frame = samples.quakes(200)
    store(frame.assign(mag=frame["mag"] + 2))
    app = opened("intensity")
    assert "expects every event from M2.5" in words(app.warning)
    assert not visit(app, "forecast").warning


def test_a_link_to_what_is_not_here_says_so_and_downloads_nothing(service):
    for name in ("olancha-2009", "0123456789ab", "../runs"):
        app = linked(data=name, model="../..")
        assert "not stored on this computer" in app.toast[0].value
        assert (app.session_state.dataset.name, app.session_state.run) == ("paper-figure-1", "earthquake")
    assert not service.requests


def test_runs_are_compared_renamed_and_deleted_and_another_tab_carries_on(quake_model):
    data, first, second = store(samples.quakes()), keep(quake_model), keep(quake_model)
    app, other = (linked("train", data=data.id, model=first, train="Runs") for _ in range(2))
    listed = app.dataframe[0].value
    assert listed["Run"].is_unique and len(listed) == len(all_models())
    assert listed["Validation log-likelihood"][0] == quake_model.record.best.validation_log_likelihood

    def rerun(app):
        app.session_state.train = "Runs"  # AppTest does not remember the open tab
        assert not app.run().exception

    for names, warned in (([first, second], False), ([first, "california"], True)):
        app.multiselect[0].set_value(names)
        rerun(app)
        assert (len(traces(app)), "different events" in words(app.info)) == (2, warned)
    assert app.dataframe[1].value.loc["epochs"].tolist() == ["3", "automatic"]

    widget(app.text_input, "Name").set_value(" ../my  <b>best</b> ")
    widget(app.button, "Save the name").click()
    rerun(app)
    assert "../my <b>best</b>" in widget(app.sidebar.selectbox, "Model").options
    assert "../my &lt;b&gt;best&lt;/b&gt;" in traces(app)

    widget(app.button, "Delete for good").click()
    rerun(app)
    assert list(all_runs()) == [second] and not app.toast
    rerun(other)
    assert "has been deleted" in other.toast[0].value
    assert (other.session_state.dataset, other.session_state.run) == (data, "california")


def test_a_bundled_model_and_a_run_at_work_are_protected(log_model):
    name = keep(log_model)
    run, shipped = all_models()[name], all_models()["earthquake"]
    with run.claimed(), pytest.raises(NextppError, match="Stop it first"):
        library.delete(run)
    with pytest.raises(NextppError, match="cannot be deleted"):
        library.delete(shipped)
    with pytest.raises(NextppError, match="cannot be renamed"):
        library.rename(shipped, "mine")

    usual = run.title
    library.rename(run, "mine")
    library.rename(run, " ")
    assert run.title == usual
