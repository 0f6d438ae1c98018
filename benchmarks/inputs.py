"""Simulated inputs, from the smallest that trains to the largest of each kind."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from nextpp.events.simulate import Etas, Hawkes


def catalog(count: int, background_per_day: float = 50) -> pd.DataFrame:
    table = Etas(background_per_day).simulate(count / background_per_day, seed=0).head(count)
    return _dated(table).round({"magnitude": 2})


def log(count: int, marks: int) -> pd.DataFrame:
    """About twenty events a day. An event often repeats its parent's mark; the other marks follow Zipf's law."""
    table = Hawkes((10.0,), ((0.5,),), 24.0).families(count / 10, seed=0).head(count)
    shares = 1 / np.arange(10, marks + 10)
    drawn = np.random.default_rng(0).choice(marks, count, p=shares / shares.sum())
    parents = np.searchsorted(table["time"], table["parent_time"].fillna(table["time"]))
    return _dated(table[["time"]].assign(type=pd.Series(drawn[parents]).map("alarm {}".format)))


def tickets(count: int) -> pd.DataFrame:
    """Sequences of two to eight steps."""
    rng = np.random.default_rng(0)
    ids = np.repeat(np.arange(count), rng.integers(2, 9, count))
    steps = pd.Series(rng.integers(1, 3, len(ids))).groupby(ids).cumsum()
    ages = pd.Series(rng.lognormal(steps / 8 - 2, 1)).groupby(ids).cumsum()
    return _dated(pd.DataFrame({"case_id": ids, "time": ids / 50 + ages, "activity": steps.map("step {}".format)}))


def _dated(table: pd.DataFrame) -> pd.DataFrame:
    times = pd.Timestamp("1970-01-01", tz="UTC") + pd.to_timedelta(table["time"], "D")
    return table.assign(time=times.dt.round("ms"))


INPUTS: dict[str, Callable[[], pd.DataFrame]] = {
    "50 events": lambda: catalog(50, 0.5),
    "125,000 events": lambda: catalog(125_000, 5),
    "1,000,000 events": lambda: catalog(1_000_000),
    "1,000 marks": lambda: log(100_000, 1_000),
    "50,000 sequences": lambda: tickets(50_000),
}
