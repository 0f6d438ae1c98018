"""Counting sampled futures as they grow, so that memory does not depend on how many events they hold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from nextpp.analysis.forecasts.outcome import Count
from nextpp.analysis.forecasts.simulation import Drawn
from nextpp.events.description import Description
from nextpp.events.filters import MAGNITUDE_TOLERANCE
from nextpp.events.times import Flags, Floats, Ints
from nextpp.limits import MAX_EVENTS

_CURVE_POINTS = 120
_MOST_MARKS = 20


class Kinds:
    """What is counted: all events; then those of at least each magnitude, or those of each common mark."""

    def __init__(self, description: Description, magnitudes: Sequence[float]) -> None:
        law, count = description.law, len(description.marks)
        self.thresholds = np.array([each for each in magnitudes if law and each >= law.mc - MAGNITUDE_TOLERANCE])
        self.marks = np.argsort(-description.observed_shares, kind="stable")[: 0 if law else _MOST_MARKS]
        chances = law.exceedance(self.thresholds) if law else np.arange(count)[:, None] == self.marks
        self.chances = np.hstack([np.ones((count, 1)), chances])  # (M, kinds) for an event of each mark

    def of(self, marks: Ints, magnitudes: Floats) -> Flags:
        """(N, kinds)"""
        above = magnitudes[:, None] >= self.thresholds - MAGNITUDE_TOLERANCE
        return np.hstack([np.ones((len(marks), 1), bool), above, marks[:, None] == self.marks])


class Tally:
    """Times are measured from the issue time, in the data's unit."""

    def __init__(self, kinds: Kinds, horizons: Floats, curve_end: float, futures: int, max_events: int) -> None:
        self.kinds, self.horizons, self.max_events = kinds, horizons, max_events
        self.curve_times = np.union1d(curve_end * np.linspace(0, 1, _CURVE_POINTS) ** 2, horizons.clip(max=curve_end))
        size = kinds.chances.shape[1]
        self._between = np.zeros((futures, len(self.curve_times) + 1), np.int32)
        self._counts = np.zeros((size, futures, len(horizons)), np.int32)
        self._firsts = np.full((size, futures), np.inf)
        self._exposures = np.zeros((size, len(horizons)))
        self.capped_at = np.full(futures, np.inf)
        self.kept_futures = futures  # whose events are returned one by one
        self._kept: list[Drawn] = []

    def add(self, drawn: Drawn) -> None:
        """An event beyond `max_events` only shows that its future was capped."""
        beyond = drawn.numbers > self.max_events
        self.capped_at[drawn.futures[beyond]] = drawn.times[beyond]
        drawn = drawn.where(~beyond)
        futures, times, windows = drawn.futures, drawn.times, np.searchsorted(self.horizons, drawn.times)
        np.add.at(self._between, (futures, np.searchsorted(self.curve_times, times)), np.int32(1))
        for kind, hits in enumerate(self.kinds.of(drawn.marks, drawn.magnitudes).T):
            np.add.at(self._counts[kind], (futures[hits], windows[hits]), np.int32(1))
            np.minimum.at(self._firsts[kind], futures[hits], times[hits])
            waiting = times <= self._firsts[kind][futures]
            self._exposures[kind] += np.bincount(windows, drawn.chances[:, kind] * waiting, len(self.horizons))
        self._kept.append(drawn._replace(chances=drawn.chances[:, :0].copy()).where(futures < self.kept_futures))
        while sum(len(each.futures) for each in self._kept) > MAX_EVENTS and self.kept_futures > 1:
            self.kept_futures //= 2
            self._kept = [each.where(each.futures < self.kept_futures) for each in self._kept]

    def probabilities(self) -> Floats:
        """Of one or more events: (kinds, windows).

        Until a future's first event of a kind, add up each event's chance of being one. The mean of that sum is the
        probability, and for a rare kind it varies far less than the share of futures with one. For a common kind the
        share is steadier. The weight between the two is the best one for a Poisson process.

        The result never contradicts the median or the low end of the range. The high end does not bind it, since a few
        draws decide that for a rare kind.
        """
        hits = self._counts.cumsum(2) > 0
        shares = hits.mean(1)
        missing = (1 - shares).clip(1e-12, 1 - 1e-12)
        weights = -np.log(missing) * missing / (1 - missing)
        blend = shares + weights * (self._exposures.cumsum(1) / len(self.capped_at) - shares)
        for level in (0.5, 0.025):
            some = np.quantile(hits, level, axis=1, method="inverted_cdf")
            blend = np.where(some, blend.clip(min=1 - level), blend.clip(max=1 - level))
        blend[0] = shares[0]
        ordered = 1 + len(self.kinds.thresholds)
        blend[:ordered] = np.minimum.accumulate(blend[:ordered], 0)
        return np.maximum.accumulate(np.minimum(blend, blend[0]), 1)

    def counts(self, window: int, observed: Sequence[int | None]) -> list[Count]:
        """For each kind."""
        capped = np.isfinite(self.capped_at) & (self.capped_at <= self.horizons[window])
        by_kind = zip(self._counts[:, :, : window + 1].sum(2), self.probabilities()[:, window], observed, strict=True)
        return [_summarise(counts, capped, float(probability), seen) for counts, probability, seen in by_kind]

    def cumulative(self) -> np.ndarray:
        """Each future's count up to each of `curve_times`."""
        return self._between[:, :-1].cumsum(1, dtype=np.int32)

    def events(self, description: Description) -> pd.DataFrame:
        drawn = Drawn.join(self._kept)
        drawn = drawn.where(np.argsort(drawn.futures, kind="stable"))
        marks = pd.Categorical.from_codes(drawn.marks, description.marks)
        events = pd.DataFrame({"future": drawn.futures, "time": drawn.times, "mark": marks})
        return events.assign(magnitude=drawn.magnitudes) if description.law else events


def _summarise(counts: np.ndarray, capped: Flags, probability: float, observed: int | None) -> Count:
    """A figure is a lower bound if it would change had the capped futures gone on without end."""

    def figures(values: np.ndarray) -> dict[str, float]:
        median, low, high = np.quantile(values, [0.5, 0.025, 0.975], method="inverted_cdf").tolist()
        return {"median": median, "low": low, "high": high, "probability": float(np.mean(values > 0))}

    seen, most = figures(counts), figures(np.where(capped, np.inf, counts))
    bounds = tuple(name for name in seen if most[name] > seen[name])
    return Count(int(seen["median"]), int(seen["low"]), int(seen["high"]), probability, bounds, observed)
