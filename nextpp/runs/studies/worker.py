"""A study in a process of its own, which outlives the page and the server that started it."""

import _thread
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from nextpp.errors import NextppError
from nextpp.runs.datasets import Dataset
from nextpp.runs.pool import Pool
from nextpp.runs.studies.folder import StudyFolder
from nextpp.runs.worker import spawn
from nextpp.storage import write_atomically


def launch(folder: StudyFolder) -> None:
    for path in (folder.stop_path, folder.error_path):
        path.unlink(missing_ok=True)
    folder.starting_path.touch()
    spawn(__name__, folder.path, folder.log_path)


def work(folder: StudyFolder) -> None:
    with folder.claimed(), suppress(KeyboardInterrupt):
        if folder.stop_path.exists():
            return
        try:
            import joblib

            from nextpp.runs.studies.runner import run_study  # after the claim, since PyTorch takes seconds to load

            signal.signal(signal.SIGINT, signal.default_int_handler)  # a server in the background hands it on ignored
            threading.Thread(target=_stop_when_asked, args=(folder,), daemon=True).start()
            pool = Pool(max(joblib.cpu_count() - 1, 1))  # a core is left for the dashboard
            run_study(folder, folder.plan, Dataset.find(folder.plan.dataset).read(), pool)
        except (NextppError, OSError) as error:
            write_atomically(folder.error_path, str(error).encode())
        except Exception as error:
            message = f"The study failed: {type(error).__name__}. The details are in {folder.log_path}."
            write_atomically(folder.error_path, message.encode())
            raise


def _stop_when_asked(folder: StudyFolder) -> None:
    while not folder.stop_path.exists():
        time.sleep(0.2)
    while True:  # a library may swallow one interruption
        _thread.interrupt_main()
        time.sleep(5)


if __name__ == "__main__":
    work(StudyFolder(Path(sys.argv[1])))
