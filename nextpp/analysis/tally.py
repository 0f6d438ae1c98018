"""Counting sampled futures as they grow, so that memory does not depend on how many events they hold."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from nextpp.analysis.outcome import Count
from nextpp.events.description import Description
from nextpp.events.filters import MAGNITUDE_TOLERANCE
from nextpp.events.times import Flags, Floats
from nextpp.model.sampling import Sampler

KEPT_FUTURES = 1_000  # whose events are returned one by one
_OUTLIER_FACTOR = 5
_CURVE_POINTS = 120
_MOST_MARKS = 20
_MAGNITUDES = (3.0, 4.0, 5.0, 6.0, 7.0)


def summarise(counts: np.ndarray, capped: Flags) -> Count:
    """A figure is a lower bound if it would change had the capped futures gone on without end."""

    def figures(values: np.ndarray) -> dict[str, float]:
        median, low, high = np.quantile(values, [0.5, 0.025, 0.975], method="inverted_cdf").tolist()
        return {"median": median, "low": low, "high": high, "probability": float(np.mean(values > 0))}

    seen, most = figures(counts), figures(np.where(capped, np.inf, counts))
    bounds = tuple(name for name in seen if most[name] > seen[name])
    return Count(int(seen["median"]), int(seen["low"]), int(seen["high"]), seen["probability"], bounds)


class Tally:
    """Times are measured from the issue time, in the data's unit. A kind is a magnitude threshold or a mark."""

    def __init__(self, description: Description, horizons: Floats, futures: int) -> None:
        self.description, self.horizons = description, horizons
        law = description.law
        self.thresholds = np.array([m for m in _MAGNITUDES if law and m >= law.mc - MAGNITUDE_TOLERANCE])
        commonest = np.argsort(-description.observed_shares, kind="stable")[:_MOST_MARKS]
        self.marks = commonest[:0] if law else commonest
        self.curve_times = np.union1d(horizons[-1] * np.linspace(0, 1, _CURVE_POINTS) ** 2, horizons)
        self._between = np.zeros((futures, len(self.curve_times)), np.int32)
        self.by_kind = np.zeros((futures, len(horizons), len(self.thresholds) + len(self.marks)), np.int32)
        self.capped_at = np.full(futures, np.inf)
        self.lowest_cap = np.inf
        self._events: list[tuple[np.ndarray, ...]] = [(np.empty(0, int), np.empty(0), np.empty(0, int), np.empty(0))]

    def run(
        self, sampler: Sampler, max_events: int, cap_outliers: bool, progress: Callable[[float], None] | None
    ) -> None:
        description, total = self.description, len(self.capped_at)
        for first in range(0, total, sampler.batch_size):
            size, cap = min(sampler.batch_size, total - first), max_events
            for drawn, step in enumerate(sampler.steps(size)):
                futures = first + step.futures.cpu().numpy()
                times = np.minimum(step.times.cpu().numpy() * description.mean_gap, self.horizons[-1])
                if cap_outliers and len(futures) < size / 100:  # `drawn` has reached the 99% count
                    cap = min(cap, max(_OUTLIER_FACTOR * drawn, 1_000))
                if drawn >= cap:
                    self.lowest_cap = min(self.lowest_cap, cap)
                    self.capped_at[futures] = times
                    break
                magnitudes = step.magnitudes.cpu().numpy() + (description.law.mc if description.law else 0)
                self.add(futures, times, step.marks.cpu().numpy(), magnitudes.round(6))
                if progress:  # half by the futures that are done, and half by the slowest, which the rest wait for
                    left = 1 - np.maximum(times / self.horizons[-1], drawn / cap)
                    progress(float(first + size - (left.sum() + size * left.max()) / 2) / total)
            if progress:
                progress((first + size) / total)

    def add(self, futures: np.ndarray, times: Floats, marks: np.ndarray, magnitudes: Floats) -> None:
        """One event in each of the given futures."""
        self._between[futures, np.searchsorted(self.curve_times, times)] += 1
        kinds = np.hstack([magnitudes[:, None] >= self.thresholds - MAGNITUDE_TOLERANCE, marks[:, None] == self.marks])
        self.by_kind[futures] += (times[:, None] <= self.horizons)[:, :, None] & kinds[:, None]
        if (kept := futures < KEPT_FUTURES).any():
            self._events.append((futures[kept], times[kept], marks[kept], magnitudes[kept]))

    def cumulative(self) -> np.ndarray:
        """Each future's count up to each of `curve_times`."""
        return self._between.cumsum(1, dtype=np.int32)

    def events(self) -> pd.DataFrame:
        columns = (np.concatenate(column) for column in zip(*self._events, strict=True))
        events = pd.DataFrame(dict(zip(("future", "elapsed", "mark", "magnitude"), columns, strict=True)))
        events["mark"] = pd.Categorical.from_codes(events["mark"], self.description.marks)
        events = events if self.description.law else events.drop(columns="magnitude")
        return events.sort_values("future", kind="stable", ignore_index=True)
