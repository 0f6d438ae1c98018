"""Run folders, and training in a worker process."""

import json
import pickle
import shutil

import pytest

import nextpp
from nextpp import NextppError
from nextpp.events.description import describe
from nextpp.model.settings import choose_settings
from nextpp.runs import comparison, library
from nextpp.runs.datasets import Dataset
from nextpp.runs.folder import Plan, Run
from nextpp.runs.library import all_runs, import_model
from nextpp.runs.worker import launch
from tests import samples
from tests.damage import FIXTURES
from tests.dashboard import wait_until
from tests.test_pages import linked

SETTINGS = {"epochs": 12, "patience": 12}


@pytest.fixture
def dataset(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # as in this process, so that sums are added in the same order
    stored = Dataset.upload([("quakes.csv", samples.quakes().to_csv(index=False).encode())])
    stored.save()
    return stored


@pytest.fixture
def run(dataset, tmp_path):
    return Run.create(tmp_path / "run", Plan(choose_settings(**SETTINGS), describe(dataset.read()), "cpu", dataset.id))


def test_a_run_that_is_killed_then_stopped_then_resumed_ends_as_an_unbroken_one(dataset, run):
    worker = launch(run)
    wait_until(lambda: len(run.record.epochs) > 2)
    assert run.status.state == "training"
    worker.kill()
    worker.wait()
    assert (run.status.state, run.resumable) == ("interrupted", True)
    kept = nextpp.load(run.path)
    score = kept.evaluate(dataset.read(), split="validation").log_likelihood
    assert score == pytest.approx(kept.record.best.validation_log_likelihood, abs=1e-5)

    done, worker = len(run.record.epochs), launch(run)
    wait_until(lambda: len(run.record.epochs) > done)
    run.request_stop()
    assert worker.wait(60) == 0
    assert (run.status.state, run.resumable) == ("stopped", True)

    assert launch(run).wait(120) == 0
    assert (run.status.state, run.resumable) == ("finished", False)
    resumed, unbroken = nextpp.load(run.path), nextpp.fit(dataset.read(), device="cpu", **SETTINGS)
    assert resumed.history.drop(columns="seconds").equals(unbroken.history.drop(columns="seconds"))
    assert resumed.epochs == list(range(13))
    assert run.log_path.read_text() == ""


def test_a_worker_that_cannot_read_its_data_says_why(run, home):
    next((home / "datasets").iterdir()).unlink()
    launch(run).wait(60)
    assert (run.status.state, run.status.message) == ("failed", "That data is not stored here. Upload it again.")


def test_a_run_is_trained_by_one_process_and_on_its_own_data(dataset, run):
    with run.claimed(), pytest.raises(NextppError, match="already training"):
        nextpp.resume(dataset.read(), run.path)
    with pytest.raises(NextppError, match="started on other data"):
        nextpp.resume(nextpp.read(samples.quakes(seed=9)), run.path)


def test_a_folder_that_holds_anything_is_never_overwritten(quakes, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(NextppError, match="already exists"):
        nextpp.fit(quakes, out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_uploads_follow_their_bytes_and_a_name_never_chooses_a_path(home):
    first, second = (Dataset.upload([("../../a.csv", f"time,mag\n1,{size}\n".encode())]) for size in (3, 4))
    assert first.id != second.id
    assert [each.read().report.max_magnitude for each in (first, second)] == [3, 4]
    assert {path.parent for path in home.parent.rglob("*") if path.is_file()} == {home / "uploads"}
    with pytest.raises(NextppError, match="not stored"):
        Dataset.find("../uploads/x")


def test_a_bad_model_upload_leaves_no_run():
    with pytest.raises(NextppError, match="not a NEXTPP model"):
        import_model(b"time,mag\n")
    assert all_runs() == {}


def test_a_run_does_not_resume_on_other_rows_of_its_file(dataset, run):
    with pytest.raises(NextppError, match="other filters"):
        nextpp.resume(dataset.read().filter(end="2020-12-01"), run.path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(path.read_bytes()[:-20]),
        lambda path: path.write_bytes(pickle.dumps({})),
        lambda path: (path.unlink(), path.mkdir()),
    ],
    ids=["cut short", "a pickle", "a folder"],
)
@pytest.mark.parametrize("name", ["run.json", "history.json", "status.json", "model.safetensors", "name.txt"])
def test_a_damaged_run_hides_no_other_and_can_be_deleted(name, damage):
    sound, broken = (import_model((FIXTURES / "model.safetensors").read_bytes()) for _ in range(2))
    library.rename(broken, "a name of some length")
    damage(broken.path / name)
    runs = all_runs()
    states = comparison.summary(runs).set_index("Run")["State"].to_dict()
    expected = {} if name == "run.json" else {broken.path.name: "damaged" if name == "history.json" else "finished"}
    assert states == {sound.path.name: "finished"} | expected
    assert all(run.title for run in runs.values())
    library.delete(broken)
    assert list(sound.path.parent.iterdir()) == [sound.path]


def test_the_train_page_names_a_damaged_run_and_still_lists_the_others():
    sound, broken = (import_model((FIXTURES / "model.safetensors").read_bytes()) for _ in range(2))
    broken.history_path.write_text("{")
    app = linked("train", data="synthetic-log", model=broken.path.name)
    assert "damaged" in app.error[0].value and len(app.error) == 1
    app = linked("train", data="synthetic-log", model=broken.path.name, train="Runs")
    assert app.dataframe[0].value["State"].tolist()[:2] == ["damaged", sound.status.state] and not app.error


def test_a_damaged_upload_is_refused_and_mended_by_uploading_it_again(dataset, home):
    stored = home / "uploads" / dataset.files[0][1]
    content = stored.read_bytes()
    stored.write_bytes(content[: content.index(b"\n", 5_000)])  # still a table
    with pytest.raises(NextppError, match=r"copy of 'quakes\.csv' is missing or damaged"):
        dataset.read()
    assert len(Dataset.upload([("quakes.csv", content)]).read()) == len(samples.quakes())


def test_a_damaged_record_of_data_hides_no_other_and_chooses_no_path(dataset, home, tmp_path):
    samples.log(50).to_csv(private := tmp_path / "private.csv")
    whole = json.loads((home / "datasets" / f"{dataset.id}.json").read_text())
    changes = [{"files": [["a.csv", str(private)]]}, {"name": str(private), "files": []}, {"files": [["a.csv"]]}]
    for number, text in enumerate(["", "[]", *(json.dumps(whole | each) for each in changes)]):
        (home / "datasets" / f"{number:012}.json").write_text(text)
        with pytest.raises(NextppError, match="damaged"):
            Dataset.find(f"{number:012}")
    (home / "datasets" / "aaaaaaaaaaaa.json").mkdir()
    (home / "datasets" / "bbbbbbbbbbbb.json").symlink_to(tmp_path / "gone")
    assert Dataset.stored() == [dataset]


def test_a_link_or_a_name_never_chooses_a_path(home, tmp_path):
    run = import_model((FIXTURES / "model.safetensors").read_bytes())
    outside = shutil.copytree(run.path, tmp_path / "outside")
    for name in ("../../outside", str(outside), f"./{run.path.name}", f"{run.path.name}\0", "*", "", "a" * 5_000):
        assert library.find_model(name) is None
        with pytest.raises(NextppError, match="not stored"):
            Dataset.find(name)
    before = set(tmp_path.rglob("*"))
    library.rename(run, "../../../x\0")
    assert set(tmp_path.rglob("*")) - before == {run.name_path}
