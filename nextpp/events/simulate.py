"""Seeded simulators of processes whose parameters are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Hawkes:
    """λ_m(t) = background[m] + Σ_i offspring[m_i][m] · decay · exp(−decay · (t − t_i))."""

    background: tuple[float, ...]
    offspring: tuple[tuple[float, ...], ...]
    decay: float

    def simulate(self, duration: float, seed: int) -> pd.DataFrame:
        """Events in [0, duration): columns `time` and `mark`."""
        return self.families(duration, seed).drop(columns="parent_time")

    def families(self, duration: float, seed: int) -> pd.DataFrame:
        """The same events, drawn a generation at a time, with `parent_time`, which is NaN for the background."""
        rng = np.random.default_rng(seed)
        count = len(self.background)
        marks = np.repeat(np.arange(count), rng.poisson(np.array(self.background) * duration))
        times = rng.uniform(0, duration, len(marks))
        generations, origins = [], np.full(len(times), np.nan)
        while len(times):
            generations.append(pd.DataFrame({"time": times, "mark": marks, "parent_time": origins}))
            children = rng.poisson(np.array(self.offspring)[marks])  # (parents, marks)
            parents, marks = np.divmod(np.repeat(np.arange(children.size), children.ravel()), count)
            origins = times[parents]
            times = origins + rng.exponential(1 / self.decay, len(parents))
            inside = times < duration
            times, marks, origins = times[inside], marks[inside], origins[inside]
        return pd.concat(generations).sort_values("time", ignore_index=True)


@dataclass(frozen=True)
class Etas:
    """Temporal ETAS: an event of magnitude m has productivity · e^(alpha · (m − mc)) children, at Omori delays."""

    background_per_day: float = 0.5
    productivity: float = 0.17
    alpha: float = 1.8
    c_days: float = 0.005
    p: float = 1.2
    b_value: float = 1.0
    mc: float = 2.5
    max_magnitude: float = 7.0

    def simulate(self, days: float, seed: int) -> pd.DataFrame:
        """Events in [0, days): columns `time` and `magnitude`."""
        return self.families(days, seed).drop(columns="parent_time")

    def families(self, days: float, seed: int) -> pd.DataFrame:
        """The same events, drawn a generation at a time, with `parent_time`, which is NaN for the background."""
        rng = np.random.default_rng(seed)
        times = rng.uniform(0, days, rng.poisson(self.background_per_day * days))
        floor = 10 ** (-self.b_value * (self.max_magnitude - self.mc))
        generations, origins = [], np.full(len(times), np.nan)
        while len(times):
            excess = -np.log10(rng.uniform(floor, 1, len(times))) / self.b_value
            generations.append(pd.DataFrame({"time": times, "magnitude": self.mc + excess, "parent_time": origins}))
            parents = np.repeat(times, rng.poisson(self.productivity * np.exp(self.alpha * excess)))
            times = parents + self.c_days * rng.pareto(self.p - 1, len(parents))
            times, origins = times[times < days], parents[times < days]
        return pd.concat(generations).sort_values("time", ignore_index=True)
