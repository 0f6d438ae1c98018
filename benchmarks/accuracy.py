"""Test scores of the default preset, on the whole data sets and on short stretches of them."""

import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

import nextpp
from benchmarks.cases import CASES
from benchmarks.report import Row
from nextpp.training.loop import Trainer

LOG_LIKELIHOODS = {"Earthquake": -1.67, "Taxi": 0.53, "SCEDC": 2.56, "San Jacinto": 1.165, "California": 1.27}
RMSE_AND_ERROR = {"Earthquake": (1.24, 0.528), "Taxi": (0.281, 0.083)}
CALIFORNIA_SECONDS = 30
STRETCHES = {300: 20, 1_000: 6, 3_000: 4}  # from each catalog, by size: the shorter, the noisier


def rows(data: Path, seeds: int) -> Iterator[Row]:
    for name, case in CASES.items():
        results, times = [], []
        for seed in range(seeds):
            began = time.monotonic()
            events = case.read(data)
            model = nextpp.fit(events, seed=seed, device="cpu", **case.periods)
            times.append(time.monotonic() - began)
            results.append(model.evaluate(events))

        score, kind = (
            ("time_log_likelihood", "time log-likelihood") if case.starts else ("log_likelihood", "log-likelihood")
        )
        scores, target = [getattr(each, score) for each in results], LOG_LIKELIHOODS[name]
        rival, its_scores = next(iter(results[0].baselines.items()))
        measured = (
            f"{np.mean(scores):.3f} ({min(scores):.3f} to {max(scores):.3f}); {rival} {getattr(its_scores, score):.3f}"
        )
        yield f"{name}, {kind}", f"≥ {target}", measured, statistics.mean(scores) >= target
        if name in RMSE_AND_ERROR:
            rmse, error = np.mean([(each.rmse, each.error_rate) for each in results], 0).tolist()
            most_rmse, most_error = RMSE_AND_ERROR[name]
            yield f"{name}, RMSE", f"≤ {most_rmse}", f"{rmse:.4f}", rmse <= most_rmse
            yield f"{name}, error rate", f"≤ {most_error:.1%}", f"{error:.2%}", error <= most_error
        took, timed = statistics.mean(times), name == "California"
        goal, met = (f"≤ {CALIFORNIA_SECONDS} s", took <= CALIFORNIA_SECONDS) if timed else ("", None)
        yield f"{name}, reading and training", goal, f"{took:.1f} s", met


def short_rows(data: Path) -> Iterator[Row]:
    """Evenly spaced stretches of each catalog, split by default. Epoch 0 is the backbone alone."""
    catalogs = [case.read(data) for case in CASES.values() if case.starts]
    for size, count in STRETCHES.items():
        gains = []
        for events in catalogs:
            for start in np.linspace(0, len(events) - size, count).astype(int):
                stretch = replace(events, table=events.table.iloc[start : start + size].reset_index(drop=True))
                model = nextpp.fit(stretch, device="cpu")
                sequences = model.description.encode(model.description.conform(stretch))
                trainer = Trainer(sequences, model.description, model.settings, torch.device("cpu"))
                next(trainer.train())
                alone = nextpp.Predictor(trainer.average)
                gains.append(model.evaluate(stretch).log_likelihood - alone.evaluate(stretch).log_likelihood)
        gain = statistics.mean(gains)
        measured = f"{gain:+.3f} ± {statistics.stdev(gains) / len(gains) ** 0.5:.3f}; "
        measured += f"median {statistics.median(gains):+.3f}, worst {min(gains):+.3f}"
        yield f"{len(gains)} catalogs of {size:,} events, gain over the backbone", "≥ 0", measured, gain >= 0
