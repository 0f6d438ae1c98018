"""What a study's worker does."""

import _thread
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

import joblib

from nextpp.runs.datasets import Dataset
from nextpp.runs.pool import Pool
from nextpp.runs.studies.folder import StudyFolder
from nextpp.runs.studies.runner import run_study


def work(path: Path) -> None:
    folder = StudyFolder(path)
    if folder.stop_path.exists():  # pressed while PyTorch was loading
        return
    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a server in the background hands it on ignored
        threading.Thread(target=_stop_when_asked, args=(folder,), daemon=True).start()
        try:
            pool = Pool(max(joblib.cpu_count() - 1, 1))  # a core is left for the dashboard
            run_study(folder, folder.plan, Dataset.find(folder.plan.dataset).read(), pool)
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)


def _stop_when_asked(folder: StudyFolder) -> None:
    while not folder.stop_path.exists():
        time.sleep(0.2)
    while True:  # a library may swallow one interruption
        _thread.interrupt_main()
        time.sleep(5)
