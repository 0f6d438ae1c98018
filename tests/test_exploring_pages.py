"""The Intensity, Attention and Latent pages."""

import base64
import json
import re
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from streamlit.testing.v1 import AppTest

import nextpp
from nextpp.analysis import findings
from nextpp.runs.datasets import Dataset
from tests import samples
from tests.dashboard import wait_until
from tests.needs import ROOT

HOSTILE = '<a href="x">![](y)</a>'
FRAMES = {"earthquakes": lambda: samples.quakes(200), "log": lambda: samples.log(250, names=(HOSTILE, "reset"))}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """For each kind of data: its file, and a run folder."""
    found = {}
    for kind, frame in FRAMES.items():
        folder = tmp_path_factory.mktemp(kind)
        frame().to_csv(folder / "events.csv", index=False)
        nextpp.fit(nextpp.read(folder / "events.csv"), epochs=3, layers=2, heads=2, out=folder / "run", device="cpu")
        found[kind] = folder
    return found


def install(folder, home):
    """Store the data and the run as the dashboard does, and give the link's parameters."""
    dataset = Dataset.upload([("events.csv", (folder / "events.csv").read_bytes())])
    dataset.save()
    shutil.copytree(folder / "run", home / "runs" / "mine")
    return {"data": dataset.id, "model": "mine"}


class Page:
    def __init__(self, name, link):
        self.name, self.app = name, AppTest.from_file(str(ROOT / "app" / "main.py"), default_timeout=60)
        self.app.query_params.update(link)
        self.app.switch_page(f"../pages/{name}.py")
        self.tab = None
        self.run()

    def run(self):
        if self.tab:
            self.app.session_state[f"{self.name}-tab"] = self.tab
        self.app.run()
        assert not self.app.exception
        return self

    def open(self, tab):
        self.tab = tab
        self.run()
        assert not self.app.error

    def set(self, label, value):
        kinds = (self.app.selectbox, self.app.radio, self.app.toggle, self.app.slider, self.app.select_slider)
        next(each for kind in kinds for each in kind if each.label == label).set_value(value)
        self.run()
        assert not self.app.error

    @property
    def charts(self):
        charts = self.app.get("plotly_chart")
        assert not any("<a href" in json.dumps(json.loads(chart.proto.spec)) for chart in charts)
        return {chart.proto.id.rsplit("-", 1)[1]: json.loads(chart.proto.spec) for chart in charts}

    def values(self, chart, trace=0, axis="y"):
        packed = self.charts[chart]["data"][trace][axis]
        shape = [int(size) for size in packed.get("shape", "-1").split(",")]
        return np.frombuffer(base64.b64decode(packed["bdata"]), packed["dtype"]).reshape(shape)

    def names(self, chart):
        return [trace["name"] for trace in self.charts[chart]["data"]]

    def says(self, sentence):
        return sentence in [re.sub(r"\\(.)|\u2060", r"\1", each.value) for each in self.app.markdown]


@pytest.fixture(params=FRAMES)
def case(request, trained, home):
    folder = trained[request.param]
    model, events = nextpp.load(folder / "run"), nextpp.read(folder / "events.csv")
    return install(folder, home), model, model.explore(events), events


def test_intensity(case):
    link, _, explorer, events = case
    page = Page("intensity", link)
    page.set("Show", "The latest events")
    page.set("Events", 50)
    curve = explorer.curve(count=50)
    assert page.names("intensity")[:3] == ["NEXTPP", "Backbone", "ETAS" if events.seismic else "Hawkes"]
    assert_allclose([page.values("intensity", trace) for trace in range(3)], curve.totals.T, rtol=1e-4)
    assert page.values("counts", -1)[-1] == 49
    assert page.says(findings.counts(curve))

    page.set("Beside the total", "Magnitude classes" if events.seismic else "Marks")
    page.set("Log scale", False)
    _, *marks, _ = range(len(page.names("intensity")))
    assert_allclose(sum(page.values("intensity", mark) for mark in marks), page.values("intensity"), rtol=1e-4)
    assert page.charts["intensity"]["layout"]["yaxis"].get("type") != "log"

    page.open("What if")
    number = next(each for each in page.app.selectbox if each.label == "Event").value
    assert page.says(findings.edit(explorer.what_if(remove=[number], count=50).intensity()))
    wait_until(lambda: "what_if_futures" in page.run().charts)
    assert "With the change: median" in page.names("what_if_futures")
    page.set("Change", "Change its magnitude" if events.seismic else "Change its mark")
    assert page.names("what_if")[-2:] == ["Taken away", "Put in"]
    page.set("Change", "Add an event")
    assert page.names("what_if")[-2:] == ["Events", "Put in"]


def test_a_zoom_in_the_link_is_followed_and_a_wrong_one_can_be_reset(trained, home):
    link = install(trained["log"], home)
    times = Page("intensity", link | {"zoom": "100~120"}).values("intensity", axis="x")
    assert (times[0], times[-1]) == (100, 120)
    page = Page("intensity", link | {"zoom": "![](x)~120"})
    assert "Cannot read" in page.app.error[0].value
    next(each for each in page.app.button if each.label == "Reset zoom").click()
    assert "intensity" in page.run().charts
    assert "zoom" not in page.app.query_params


def test_attention(case):
    link, model, explorer, events = case
    page = Page("attention", link | {"epoch": "1"})
    for label, value in (
        ("Show", "The latest events"),
        ("Query time", "0"),
        ("Head", "2"),
        ("Self-attention layer", 1),
    ):
        page.set(label, value)
    maps = model.attention(events, epoch=1, elapsed=0)
    assert_allclose(page.values("attention", 0, "z"), maps.cross_attention[-1], atol=1e-5)
    assert_allclose(page.values("attention", 1, "z"), maps.self_attention[0, 1], atol=1e-5)
    assert len(page.charts["attention"]["frames"]) == len(model.epochs)
    assert len(page.charts["attention"]["layout"].get("shapes", [])) == 2 * events.seismic

    page.open("Over training")
    assert len(page.names("attention_grid")) == 8
    assert page.says(findings.concentration(explorer.concentration(elapsed=0))[0])

    page.open("Influence")
    measured = explorer.influence(elapsed=0)
    assert_allclose(page.values("influence", 2, "z"), measured.on_rate, atol=1e-5)
    page.set("Influence on", "The network's correction")
    assert_allclose(page.values("influence", 2, "z"), measured.on_correction, atol=1e-5)
    assert list(page.charts) == ["influence", "agreement"]


def test_a_simulated_example_shows_its_true_parents(trained, home):
    page = Page("attention", install(trained["earthquakes"], home) | {"data": "synthetic-aftershocks"})
    page.open("Influence")
    assert page.names("influence")[-1] == "True parent"
    assert len(page.values("parentage", axis="x")) == 5


def test_latent(case, home):
    link, model, explorer, events = case
    shutil.copytree(home / "runs" / "mine", home / "runs" / "other")
    (home / "runs" / "other" / "name.txt").write_text(HOSTILE)
    page = Page("latent", link)
    assert_allclose(page.values("tau", -1), model.history["tau"])
    assert (len(page.names("tau")), len(page.names("tau_runs"))) == (model.settings.latent + 1, 2)
    assert_allclose(page.values("losses", 1), model.history["kl_loss"][1:])
    assert page.says(findings.tau(model.history)[0])

    page.open("At events")
    page.set("Show", "The latest events")
    page.set("Dimension", "2")
    assert_allclose(page.values("latents"), model.latents(events, count=50)["gamma_2"], atol=1e-5)
    assert page.values("latent_means", axis="z").shape == (model.settings.latent, 50)

    page.open("Between events")
    assert_allclose(page.values("paths", -1, "x"), explorer.paths(count=12).plane[:, 0, 0], atol=1e-5)
