"""Time and memory at ten times the usual size, and a GPU against two CPU threads, on simulated catalogs."""

import multiprocessing
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import torch

import nextpp
from benchmarks.inputs import catalog
from benchmarks.report import Row, seconds
from benchmarks.sampling import sampling_rate, stored
from nextpp.events.simulate import Etas
from nextpp.model.devices import threads

USUAL, LARGE = 100_000, 1_000_000
MOST_RATIO, MOST_GIGABYTES, GPU_RATIO = 12, 2, 10
GPU_FUTURES = 30_000


def _measure(path: Path) -> tuple[dict[str, float], float]:
    """Seconds by step, and the process's peak gigabytes."""
    small = nextpp.read(catalog(500))
    nextpp.fit(small, epochs=1, device="cpu").evaluate(small)  # so that no step pays for imports
    events, models = nextpp.read(path, mc=Etas.mc), []
    steps: dict[str, Callable[[], object]] = {
        "read": partial(nextpp.read, path),
        "fit one epoch": lambda: models.append(nextpp.fit(events, epochs=1, device="cpu")),
        "score": lambda: models[0].evaluate(events),
        "fit ETAS": partial(nextpp.baseline, "etas", events),
    }
    times = {name: seconds(step, 1) for name, step in steps.items()}
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return times, int(status["VmHWM"].split()[0]) / 1024**2


def rows() -> Iterator[Row]:
    """Each size has a process of its own. Needs Linux, for the memory figure."""
    results = []
    for count in (USUAL, LARGE):
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        ):
            catalog(count).to_csv(path := Path(folder) / "catalog.csv", index=False)
            results.append(pool.submit(_measure, path).result())
    (usual, usual_memory), (large, memory) = results
    for step in usual:
        ratio = large[step] / usual[step]
        measured = f"{ratio:.1f} × ({large[step]:.3g} s against {usual[step]:.3g} s)"
        yield f"{LARGE:,} events against {USUAL:,}: {step}", f"≤ {MOST_RATIO} ×", measured, ratio <= MOST_RATIO
    measured = f"{memory:.2f} GB, against {usual_memory:.2f} GB for {USUAL:,}"
    yield f"{LARGE:,} events, peak memory", f"< {MOST_GIGABYTES} GB", measured, memory < MOST_GIGABYTES


def gpu_rows() -> Iterator[Row]:
    works = (f"Training on {LARGE:,} events", f"Sampling {GPU_FUTURES:,} futures")
    labels, target = [f"{work}, a GPU against two CPU threads" for work in works], f"≥ {GPU_RATIO} ×"
    if not torch.cuda.is_available():
        yield from ((label, target, "not measured: no GPU", None) for label in labels)
        return
    events, speeds = nextpp.read(catalog(LARGE), mc=Etas.mc), []
    for device in ("cuda", "cpu"):
        with threads(2):
            model = nextpp.fit(events, epochs=2, device=device)
            last_epoch = model.history["seconds"].diff().iloc[-1]
            speeds.append((1 / last_epoch, sampling_rate(stored(model, events), GPU_FUTURES)))
    for label, on_gpu, on_cpu in zip(labels, *speeds, strict=True):
        yield label, target, f"{on_gpu / on_cpu:.1f} × on {torch.cuda.get_device_name()}", on_gpu / on_cpu >= GPU_RATIO
