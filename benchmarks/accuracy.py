"""Train with default settings through the command line, and print test scores, time and memory.

    python benchmarks/accuracy.py --data FOLDER [--seeds 3] [NAME ...]

FOLDER holds benchmarks/ and catalogs/, as docs/benchmarks.md describes. Needs Linux, for the memory figure.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click


class Case(NamedTuple):
    path: str
    score: str
    options: str = ""


def _periods(*times: str) -> str:
    return "--train-start {} --val-start {} --test-start {} --test-end {}".format(*times)


CASES = {
    "earthquake": Case("benchmarks/earthquake", "log_likelihood"),
    "taxi": Case("benchmarks/taxi", "log_likelihood"),
    "scedc": Case(
        "catalogs/scedc_1981-2019.csv", "time_log_likelihood", "--mc 2 " + _periods("1985", "2005", "2014", "2020")
    ),
    "san-jacinto": Case(
        "catalogs/san_jacinto_2008-2017.csv",
        "time_log_likelihood",
        "--mc 1 " + _periods("2009", "2014", "2016", "2018"),
    ),
    "california": Case(
        "catalogs/california_1995-2025.csv",
        "time_log_likelihood",
        "--mc 2.5 --region=-124.5,-114,32.5,42 " + _periods("1995-06-01", "2006", "2009", "2025-02-01"),
    ),
}
NEXTPP = [sys.executable, "-m", "nextpp"]


def measure(case: Case, data: Path, seed: int, device: str) -> dict[str, float]:
    """The clock covers the whole `train` command: start-up, reading, training and validation."""
    with tempfile.TemporaryDirectory() as run:
        path, began = str(data / case.path), time.monotonic()
        command = [*NEXTPP, "train", path, "--out", run, "--seed", str(seed), "--device", device, *case.options.split()]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        seconds = time.monotonic() - began
        if status:
            raise click.ClickException(f"Training on {path} failed.")
        scores = json.loads(subprocess.check_output([*NEXTPP, "evaluate", run, path, "--json"]))
    return scores | {
        "poisson": scores["baselines"]["poisson"][case.score],
        "seconds": seconds,
        "megabytes": usage.ru_maxrss / 1024,
    }


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seeds", default=3, show_default=True)
@click.option("--device", default="cpu", show_default=True)
def main(names: tuple[str, ...], data: Path, seeds: int, device: str) -> None:
    print("| Data | Test events | Score | NEXTPP | Range | Poisson | RMSE | Error rate | Training | Memory |")
    print("|---" * 10 + "|")
    for name in names or CASES:
        case = CASES[name]
        results = [measure(case, data, seed, device) for seed in range(seeds)]
        keys = ("events", case.score, "poisson", "rmse", "error_rate", "seconds")
        events, score, poisson, rmse, error_rate, seconds = (
            statistics.mean(each[key] for each in results) for key in keys
        )
        scores = [each[case.score] for each in results]
        cells = [name, f"{events:,}", case.score, f"{score:.3f}", f"{min(scores):.3f} to {max(scores):.3f}"]
        cells += [f"{poisson:.3f}", f"{rmse:.3f}", f"{error_rate:.1%}", f"{seconds:.0f} s"]
        print("|", " | ".join(cells), f"| {max(each['megabytes'] for each in results):.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
