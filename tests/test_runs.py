"""Run folders, and training in a worker process."""

import pytest

import nextpp
from nextpp import NextppError
from nextpp.events.description import describe
from nextpp.model.settings import choose_settings
from nextpp.runs.datasets import Dataset
from nextpp.runs.folder import Plan, Run
from nextpp.runs.library import all_runs, import_model, start_training
from nextpp.runs.worker import launch
from tests import samples
from tests.dashboard import wait_until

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


def test_a_double_click_starts_one_run_and_a_damaged_folder_hides_no_other(dataset, monkeypatch):
    monkeypatch.setattr("nextpp.runs.library.launch", lambda run: None)
    description = describe(dataset.read())
    first, again, other = (
        start_training(dataset, description, choose_settings(seed=seed), "cpu") for seed in (0, 0, 1)
    )
    assert first.path == again.path != other.path
    (other.path / "run.json").write_text("{}")
    assert list(all_runs()) == [first.path.name]
