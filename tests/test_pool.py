"""Jobs on this machine's cores and on a Dask cluster, with failures and killed workers."""

import os
import subprocess
import sys
from functools import partial

import pytest
from pandas.testing import assert_frame_equal

import nextpp
from nextpp.runs import pool
from nextpp.runs.pool import Pool
from tests import needs, samples
from tests.cluster import misbehave, running
from tests.dashboard import wait_until
from tests.test_cli import run

JOBS = ["fine", "dies once", "raises", "always dies", "also fine"]


def by_job(workers, folder, jobs=JOBS):
    outcomes = list(workers.run(partial(misbehave, folder), jobs))
    assert sorted(outcome.number for outcome in outcomes) == list(range(len(jobs)))
    return {jobs[outcome.number]: outcome for outcome in outcomes}


def check_survival(outcomes):
    assert {job for job, outcome in outcomes.items() if outcome.value} == {"fine", "dies once", "also fine"}
    assert all(outcome.value[0] == job for job, outcome in outcomes.items() if outcome.value)
    assert outcomes["raises"].failure == "KeyError: 'no such thing'"
    assert "worker died each time" in outcomes["always dies"].failure
    assert outcomes["dies once"].restarted


def test_local_jobs_survive_a_failure_and_killed_workers_on_one_thread_each(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    outcomes = by_job(Pool(2), tmp_path)
    check_survival(outcomes)
    _, process, threads = outcomes["fine"].value
    assert (process != os.getpid(), threads) == (True, "1")


def test_a_lone_job_that_dies_does_not_take_its_caller_along(tmp_path):
    assert by_job(Pool(2), tmp_path, ["dies once"])["dies once"].restarted


def test_workers_end_when_their_caller_is_killed():
    """They share its output, which therefore closes only when all have gone."""
    code = "import time; from nextpp.runs.pool import Pool\n"
    code += "list(Pool(2).run(lambda _: (print('at work', flush=True), time.sleep(100)), [0, 1]))"
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=needs.ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as caller:
        assert all(caller.stdout.readline() for _ in range(2))
        caller.kill()
        caller.communicate(timeout=60)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    needs.dask()
    with (
        running(tmp_path_factory.mktemp("cluster"), needs.free_port()) as started,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(pool, "CONNECT_SECONDS", 90.0)
        yield started


def staff(cluster, workers):
    from distributed import Client

    with Client(cluster.address, timeout=90, set_as_default=False) as client:
        for _ in range(workers - len(client.nthreads())):
            cluster.add_worker()
        wait_until(lambda: len(client.nthreads()) == workers)


def test_a_cluster_without_workers_says_how_to_start_one(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "NO_WORKER_SECONDS", 0)
    with pytest.raises(nextpp.NextppError, match=f"dask worker {cluster.address}"):
        by_job(Pool(scheduler=cluster.address), tmp_path, ["fine"])


def test_two_dask_workers_give_the_results_of_a_local_run(cluster, tmp_path):
    staff(cluster, 2)
    events = nextpp.read(samples.cases(12))
    study = partial(nextpp.study, events, seeds=2, epochs=2, models=["nextpp", "hawkes"], device="cpu")
    remote, local = study(tmp_path / "remote", scheduler=cluster.address), study(tmp_path / "local", workers=1)
    assert len(remote.runs) == 4
    assert_frame_equal(remote.runs.drop(columns="seconds"), local.runs.drop(columns="seconds"), check_exact=True)
    assert not list(cluster.folder.rglob("*.json")), "the workers need no disk"


def test_they_give_a_local_backtest_too(cluster, quakes, quake_model):
    staff(cluster, 2)
    shares, asked = [], {"dates": 18, "days": 1, "futures": 20, "max_events": 50, "adapt": False}
    remote = quake_model.backtest(quakes, scheduler=cluster.address, progress=shares.append, **asked)
    assert_frame_equal(remote.by_forecast, quake_model.backtest(quakes, **asked).by_forecast, check_exact=True)
    assert len(set(shares)) > 4 and shares == sorted(shares) and shares[-1] == 1


def test_both_workers_take_jobs(cluster, tmp_path):
    staff(cluster, 2)
    outcomes = by_job(Pool(scheduler=cluster.address), tmp_path, [f"naps {number}" for number in range(6)])
    assert len({outcome.value[1] for outcome in outcomes.values()}) == 2
    with pytest.raises(nextpp.NextppError, match=r"Job 2 of 2 failed\. KeyError"):
        list(Pool(scheduler=cluster.address).values(partial(misbehave, tmp_path), ["fine", "raises"]))


def test_jobs_on_a_cluster_survive_a_failure_and_killed_workers(cluster, tmp_path):
    staff(cluster, 4)  # three will die
    outcomes = by_job(Pool(scheduler=cluster.address), tmp_path, [job for job in JOBS if job != "always dies"])
    outcomes |= by_job(Pool(scheduler=cluster.address), tmp_path, ["always dies"])
    check_survival(outcomes)
    assert outcomes["fine"].value[1] in [process.pid for process in cluster.processes]


def test_a_scheduler_that_is_lost_gives_a_plain_message(cluster, tmp_path, monkeypatch):
    staff(cluster, 1)
    monkeypatch.setattr(pool, "CONNECT_SECONDS", 2.0)
    outcomes = Pool(scheduler=cluster.address).run(partial(misbehave, tmp_path), ["fine"] * 50)
    next(outcomes)
    cluster.processes[0].kill()
    cluster.processes[0].wait()
    with pytest.raises(nextpp.NextppError, match="was lost"):
        list(outcomes)


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "nonsense://127.0.0.1:{port}", "127.0.0.1:x"])
def test_an_address_without_a_scheduler_gives_a_plain_message(address, monkeypatch):
    needs.dask()
    monkeypatch.setattr(pool, "CONNECT_SECONDS", 0.1)
    with pytest.raises(nextpp.NextppError, match="No Dask scheduler answers"):
        list(Pool(scheduler=address.format(port=needs.free_port())).run(abs, [1]))


@pytest.mark.parametrize("command", [["backtest", "poisson"], ["study", "--out", "out"]])
def test_without_the_extra_the_error_says_how_to_install_it(command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.chdir(tmp_path)
    samples.log(100).to_csv("a.csv", index=False)
    result = run(*command, "a.csv", "--scheduler", "tcp://127.0.0.1:1")
    assert result.exit_code == 1 and "pip install distributed" in result.stderr
