"""A real Dask scheduler and its workers, on loopback, and jobs that misbehave. It loads quickly on a worker."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Dask can look up this machine's address by opening a socket towards a public one. Here that would be an error.
_GUARDED = """
import sys
def guard(event, arguments):
    if event in ("socket.connect", "socket.bind") and isinstance(arguments[1], tuple):
        assert arguments[1][0] == "127.0.0.1", arguments[1]
sys.addaudithook(guard)
from distributed.cli.{} import main
main()
"""
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    """Each process has its own folder and NEXTPP_HOME. The scheduler cannot import the checkout."""

    def __init__(self, folder: Path, port: int) -> None:
        self.folder, self.address, self.processes = folder, f"tcp://127.0.0.1:{port}", []
        self._start("dask_scheduler", "--port", str(port), DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="1")

    def add_worker(self) -> None:
        self._start("dask_worker", self.address, "--nthreads", "1", "--no-nanny", PYTHONPATH=str(ROOT))

    def _start(self, program: str, *options: str, **settings: str) -> None:
        own = self.folder / f"{program}-{len(self.processes)}"
        own.mkdir()
        settings |= {"NEXTPP_HOME": str(own), "DASK_TEMPORARY_DIRECTORY": str(own)}
        command = [sys.executable, "-c", _GUARDED.format(program), *options, *_LOOPBACK]
        with (own / "log").open("w") as log:
            environment = os.environ | {"PYTHONPATH": ""} | settings
            self.processes.append(subprocess.Popen(command, cwd=own, env=environment, stdout=log, stderr=log))


@contextmanager
def running(folder: Path, port: int):
    cluster = Cluster(folder, port)
    try:
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


def misbehave(folder: Path, job: str) -> tuple[str, int, str]:
    if job.startswith("naps"):
        time.sleep(0.3)
    if job == "raises":
        raise KeyError("no such thing")
    if job == "always dies" or (job == "dies once" and not (folder / "died").exists()):
        (folder / ("died" if job == "dies once" else "always")).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return job, os.getpid(), os.environ["OMP_NUM_THREADS"]
