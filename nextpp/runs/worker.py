"""Training in a process of its own, which outlives the page and the server that started it."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import nextpp
from nextpp.errors import NextppError
from nextpp.runs.datasets import Dataset
from nextpp.runs.folder import Run, Status


def launch(run: Run) -> subprocess.Popen[bytes]:
    """Start or resume training in the background."""
    run.stop_path.unlink(missing_ok=True)
    run.report(Status("starting"))
    return spawn(__name__, run.path, run.log_path)


def spawn(module: str, folder: Path, log_path: Path) -> subprocess.Popen[bytes]:
    """Run a module of ours on a folder."""
    # A checkout that is not installed is found through PYTHONPATH; -P keeps the working folder off the path.
    search_path = [str(Path(nextpp.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])]
    # Threads that compete with the dashboard for a core spend their time waiting for each other.
    threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) // 2))}
    with log_path.open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(folder)],
            env=threads | dict(os.environ) | {"PYTHONPATH": os.pathsep.join(search_path)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # reaps it
    return process


def work(run: Run) -> None:
    with run.claimed():
        try:
            run.report(Status("training"))
            from nextpp.runs.contents import train_run  # after the claim, since PyTorch takes seconds to load

            train_run(run, Dataset.find(run.plan.dataset).read(), run.plan.device)
        except (NextppError, OSError) as error:
            run.report(Status("failed", str(error)))
        except Exception as error:
            run.report(Status("failed", f"Training failed: {type(error).__name__}. The details are in {run.log_path}."))
            raise


if __name__ == "__main__":
    work(Run(Path(sys.argv[1])))
