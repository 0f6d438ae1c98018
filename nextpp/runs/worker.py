"""A run or a study in a process of its own, which waits its turn and outlives the page and the server."""

import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import nextpp
from nextpp.errors import NextppError
from nextpp.runs.workplace import Workplace
from nextpp.storage import saving

_POLL_SECONDS = 0.25
_QUEUED = b"queued"


def launch(place: Workplace) -> subprocess.Popen[bytes]:
    """Start or resume in the background. On return the worker has its lock, and its place in the queue."""
    # A checkout that is not installed is found through PYTHONPATH; -P keeps the working folder off the path.
    search_path = [str(Path(nextpp.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    # Threads that compete with the dashboard for a core spend their time waiting for each other.
    threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) // 2))}
    with saving(place.log_path):
        log = place.log_path.open("ab")
    with log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, place.task, str(place.path)],
            env=threads | dict(os.environ) | {"PYTHONPATH": os.pathsep.join(search_path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # reaps it
    assert process.stdout
    with process.stdout as pipe:
        answer = pipe.read()
    if not answer.endswith(_QUEUED):
        raise NextppError(answer.decode(errors="replace") or f"The worker did not start. See {place.log_path}.")
    return process


def _answer(words: bytes) -> None:
    """To `launch`. Later output goes to the log."""
    os.write(sys.stdout.fileno(), words)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())


def _serve(task: str, place: Workplace) -> None:
    with ExitStack() as held:
        try:
            held.enter_context(place.queued())
        except (NextppError, OSError) as refusal:
            _answer(str(refusal).encode(errors="replace"))
            return
        _answer(_QUEUED)
        try:
            while place.ahead and not place.stop_path.exists():
                time.sleep(_POLL_SECONDS)
            if not place.stop_path.exists():
                import_module(task).work(place.path)
        except (NextppError, OSError) as error:
            place.fail(str(error))
        except Exception as error:
            place.fail(f"Training failed: {type(error).__name__}. The details are in {place.log_path}.")
            raise


if __name__ == "__main__":
    _serve(sys.argv[1], Workplace(Path(sys.argv[2])))
