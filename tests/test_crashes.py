"""A crash or a full disk at any save loses nothing that was saved."""

import errno
import itertools
import os
import random
import shutil
import time
from pathlib import Path

import pytest

import nextpp
from nextpp import NextppError
from nextpp.runs.datasets import Dataset
from nextpp.runs.folder import Run
from nextpp.runs.library import all_runs, import_model
from nextpp.runs.worker import launch
from nextpp.storage import PARTIAL, write_atomically
from tests.damage import FIXTURES
from tests.dashboard import wait_until
from tests.test_cli import run as command
from tests.test_pages import opened
from tests.turns import Turn

SMALL = {"width": 4, "latent": 2, "cross_width": 4, "knots": 6, "window": 4, "epochs": 2, "device": "cpu"}
FULL = OSError(errno.ENOSPC, "No space left on device")


class Killed(BaseException):
    pass


@pytest.fixture
def saves(monkeypatch):
    """`saves(count, error)` lets that many succeed. Later ones fail at their last step; a killed one is not tidied."""
    replace = Path.replace

    def allow(count, error=FULL):
        made = itertools.count()

        def failing(partial, path):
            if count is None or next(made) < count:
                return replace(partial, path)
            if error is Killed:
                replace(partial, partial.with_name(PARTIAL.replace("*", "left")))
            raise error

        monkeypatch.setattr(Path, "replace", failing)

    return allow


def test_a_training_that_is_killed_at_each_save_ends_as_an_unbroken_one(saves, tmp_path, monkeypatch):
    monkeypatch.setattr("nextpp.runs.contents._REPORT_SECONDS", float("inf"))
    events = nextpp.read(FIXTURES / "log.csv")
    unbroken = nextpp.fit(events, **SMALL).history.drop(columns="seconds")
    for count in itertools.count():
        run = Run(tmp_path / str(count))
        saves(count, Killed)
        try:
            nextpp.fit(events, out=run.path, **SMALL)
            break
        except Killed:
            saves(None)
        if run.record.epochs:
            assert nextpp.load(run.path).record.best.epoch >= run.record.best.epoch
        if not run.plan_path.exists():
            nextpp.fit(events, out=run.path, **SMALL)
        elif run.status.state != "finished":
            assert (run.status.state, run.resumable) == ("interrupted", True)
            nextpp.resume(events, run.path, device="cpu")
            assert not list(run.path.rglob(PARTIAL))
        model = nextpp.load(run.path)
        assert model.history.drop(columns="seconds").equals(unbroken)
        assert (model.epochs, run.status.state) == ([0, 1, 2], "finished")
    assert count > 12


def test_a_worker_that_is_killed_while_it_saves_leaves_a_whole_file_and_no_pile(tmp_path):
    place, moments = Turn(tmp_path / "a"), random.Random(0)
    for _ in range(4):
        worker = launch(place)
        wait_until((place.path / "saved").exists)
        time.sleep(moments.uniform(0, 0.05))
        worker.kill()
        worker.wait()
        assert not place.active and (place.path / "saved").stat().st_size == 100_000
        assert len(list(place.path.glob(PARTIAL))) <= 1


def test_a_worker_that_cannot_save_says_so(tmp_path):
    place = Turn(tmp_path / "full")
    assert launch(place).wait(60) == 0
    assert "Cannot save" in place.error and not list(place.path.glob(PARTIAL))


def test_a_later_save_removes_what_a_killed_one_left_but_not_one_under_way(tmp_path):
    old, new, mine = (tmp_path / name for name in (PARTIAL.replace("*", "a"), PARTIAL.replace("*", "b"), ".a.partial"))
    for path in (old, new, mine):
        path.touch()
        os.utime(path, None if path == new else (0, 0))
    write_atomically(tmp_path / "saved", b"")
    assert set(tmp_path.iterdir()) == {new, mine, tmp_path / "saved"}


@pytest.mark.parametrize("error", [FULL, Killed])
def test_an_uploaded_model_is_kept_whole_or_not_at_all(saves, error):
    for count in range(5):
        saves(count, error)
        with pytest.raises(Killed if error is Killed else NextppError):
            import_model((FIXTURES / "model.safetensors").read_bytes())
        assert not all_runs()


def test_a_full_disk_gets_a_plain_message_on_the_command_line_and_the_run_resumes(saves, tmp_path):
    arguments = ["train", FIXTURES / "quakes.csv", "--out", shutil.copytree(FIXTURES / "run", tmp_path / "run")]
    saves(3)
    result = command(*arguments, "--resume")
    assert result.exit_code == 1 and "Errno" not in result.stderr
    assert all(words in result.stderr for words in ("No space left", "Free some space", "--resume"))
    assert nextpp.load(tmp_path / "run").epochs == [0, 1, 2, 3]
    saves(None)
    assert "Finished after epoch 5" in command(*arguments, "--resume").stdout


def test_a_full_disk_gets_a_plain_message_on_the_page_and_keeps_the_earlier_upload(saves, home):
    content, app = (FIXTURES / "log.csv").read_bytes(), opened()
    earlier = Dataset.upload([("a.csv", content)])
    earlier.save()
    saves(0)
    earlier.save()  # as when the sidebar chooses it
    app.file_uploader[0].upload("a.csv", content).run()
    assert "Free some space" in app.error[0].value and not app.exception
    assert len(earlier.read()) and len(list((home / "uploads").iterdir())) == 1


@pytest.mark.parametrize("error", [FULL, Killed])
def test_a_study_that_cannot_save_its_ledger_keeps_the_earlier_results(saves, error, tmp_path):
    events, options = nextpp.read(FIXTURES / "log.csv"), {"models": ["poisson"], "seeds": 3, "workers": 1}
    saves(4, error)
    with pytest.raises(Killed if error is Killed else NextppError):
        nextpp.study(events, tmp_path, **options)
    kept = nextpp.load_study(tmp_path).ledger.results
    saves(None)
    study = nextpp.study(events, tmp_path, **options)
    assert len(kept) == 2 and study.complete and all(study.ledger.results[key] == kept[key] for key in kept)
    assert not list(tmp_path.glob(PARTIAL))
