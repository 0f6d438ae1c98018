"""Independent jobs, on this machine's cores or on a Dask cluster. One that fails or dies does not stop the others."""

import operator
import os
import pickle
import tempfile
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from nextpp.errors import NextppError

Work = Callable[[Any], Any]

CONNECT_SECONDS, NO_WORKER_SECONDS = 10.0, 120.0
_KILLED = "Its worker died each time that it ran, perhaps for lack of memory."
_ALONE = threading.Lock()  # the threads of one Dask worker would share PyTorch's random state


class Outcome(NamedTuple):
    number: int  # of the job, in the order given
    value: Any = None
    failure: str | None = None
    restarted: bool = False  # a worker died while running it


@dataclass(frozen=True)
class Pool:
    workers: int | None = None  # processes, each of one thread; None: one a core
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise NextppError(f"The number of workers must be 1 or more, not {self.workers}.")
        if self.workers and self.scheduler:
            raise NextppError("A cluster has its own workers. Give --workers or --scheduler, not both.")

    def run(self, work: Work, jobs: Sequence[Any]) -> Iterator[Outcome]:
        """The outcome of `work(job)` for each job, as they end. Both must pickle."""
        if not jobs:
            return iter(())
        return _on_cluster(work, jobs, self.scheduler) if self.scheduler else _on_cores(work, jobs, self.workers)

    def values(self, work: Work, jobs: Sequence[Any]) -> Iterator[tuple[int, Any]]:
        """Each job's number and value, for work that needs them all."""
        for outcome in self.run(work, jobs):
            if outcome.failure is not None:
                raise NextppError(f"Job {outcome.number + 1} of {len(jobs)} failed. {outcome.failure}")
            yield outcome.number, outcome.value


def _attempt(work: Work, job: Any, number: int) -> Outcome:
    try:
        with _ALONE:
            return Outcome(number, work(job))
    except Exception as error:
        return Outcome(number, failure=_plain(error))


def _plain(error: BaseException) -> str:
    return str(error) if isinstance(error, NextppError) else f"{type(error).__name__}: {error}"[:300]


def _on_core(work: Work, job: Any, number: int, caller: int, marks: Path | None) -> Outcome:
    """`marks` is a folder in which to note that the job has begun."""
    if os.getpid() != caller:
        _end_with(caller)
    if marks:
        (marks / str(number)).touch()
    return _attempt(work, job, number)


@cache
def _end_with(parent: int) -> None:
    """If the caller is killed, its workers would otherwise train on, for nobody."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cores(work: Work, jobs: Sequence[Any], workers: int | None) -> Iterator[Outcome]:
    """A worker's death ends every running job. Each of those then runs alone, which shows the one to blame."""
    import joblib  # not needed to train or forecast

    # joblib replaces a worker that has grown, between two jobs. That loses nothing.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given", UserWarning)
    warnings.filterwarnings("ignore", r"\d+ tasks ", UserWarning, "joblib")  # dropped, when the caller gives up
    # With one worker, joblib would run a lone job in this process.
    count, waiting = min(workers or joblib.cpu_count(), max(len(jobs), 2)), list(range(len(jobs)))

    def outcomes(numbers: list[int], marks: Path | None = None) -> Iterator[Outcome]:
        with joblib.parallel_config("loky", inner_max_num_threads=1):
            parallel = joblib.Parallel(count, batch_size=1, max_nbytes=None, return_as="generator_unordered")
            return parallel(joblib.delayed(_on_core)(work, jobs[each], each, os.getpid(), marks) for each in numbers)

    while waiting:
        with tempfile.TemporaryDirectory() as marks:
            with suppress(BrokenExecutor):
                for outcome in outcomes(waiting.copy(), Path(marks)):
                    waiting.remove(outcome.number)
                    yield outcome
            suspects = [number for number in waiting if Path(marks, str(number)).exists()] or waiting[:1]
        for number in suspects:
            waiting.remove(number)
            try:
                (outcome,) = outcomes([number])
            except BrokenExecutor:
                outcome = Outcome(number, failure=_KILLED)
            yield outcome._replace(restarted=True)


def _numbered(work: Work, jobs: Sequence[Any], number: int) -> Outcome:
    return _attempt(work, jobs[number], number)


def _on_cluster(work: Work, jobs: Sequence[Any], address: str) -> Iterator[Outcome]:
    """Not through joblib, whose Dask backend waits for ever on a job that has killed its workers."""
    with _connected(address) as client:
        from distributed import KilledWorker, wait

        # The scheduler keeps these bytes, so it needs no NEXTPP itself, and the data outlives any worker.
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that they are many
            task = client.submit(pickle.loads, pickle.dumps(partial(_numbered, work, jobs)), pure=False)
        prefix = f"nextpp-{uuid.uuid4().hex}"
        waiting = {
            client.submit(operator.call, task, number, key=f"{prefix}-{number}", priority=-number): number
            for number in range(len(jobs))
        }
        staffed = time.monotonic()
        while waiting:
            with suppress(TimeoutError):
                wait(list(waiting), timeout=1, return_when="FIRST_COMPLETED")
            if task.status == "error":
                raise NextppError(
                    f"The cluster's workers cannot load the work ({_plain(task.exception())}). Install this version "
                    "of NEXTPP on each."
                )
            if client.nthreads():
                staffed = time.monotonic()
            elif time.monotonic() - staffed > NO_WORKER_SECONDS:
                raise NextppError(f"The scheduler has no workers. Start some with: dask worker {address} --nthreads 1")
            for future in [each for each in waiting if each.done()]:
                number = waiting[future]
                if future.status == "error":
                    error = future.exception()
                    outcome = Outcome(number, failure=_KILLED if isinstance(error, KilledWorker) else _plain(error))
                else:
                    try:
                        outcome = future.result(timeout=CONNECT_SECONDS)
                    except TimeoutError:  # its worker has just died with the result, so it will run again
                        continue
                del waiting[future]
                yield outcome._replace(restarted=future.key in _lost_jobs(client))


def _lost_jobs(client: Any) -> set[str]:
    removals = [event for _, event in client.get_events("all") if event.get("action") == "remove-worker"]
    return {key for event in removals for key in event["processing-tasks"]}


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError as error:
        raise NextppError("--scheduler needs Dask. Run: pip install distributed") from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NextppError(
            f"No Dask scheduler answers at {address!r}. Give the address that it printed, such as tcp://host:8786."
        ) from error
    try:
        with client, client.as_current():
            yield client
    except (OSError, distributed.CancelledError) as error:
        raise NextppError(f"The connection to the scheduler at {address!r} was lost.") from error
