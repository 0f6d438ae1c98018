"""What users hold of any fitted model: its curves, scores and forecasts."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd

from nextpp.analysis import curves, scores
from nextpp.analysis.forecasts import issuing
from nextpp.analysis.forecasts.backtest import Design, backtest
from nextpp.analysis.forecasts.outcome import Forecast
from nextpp.analysis.forecasts.request import Request, Sampling
from nextpp.analysis.forecasts.scorecard import Backtest
from nextpp.analysis.window import select
from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.events.options import ReadOptions
from nextpp.events.times import Moment, parse_times
from nextpp.explorer import Explorer
from nextpp.model.devices import threads_for
from nextpp.model.process import Process
from nextpp.runs.pool import Pool
from nextpp.sources.reader import Data, read_events


class Predictor:
    """NEXTPP or a baseline. Its methods apply the filters that it was fitted with.

    Where events hold several sequences, `sequence` names one, and the default is the last. `start` and `count` choose
    consecutive events; without a start they are the latest. `progress` is called with the share of the work that is
    done, and stops it by raising an exception.
    """

    def __init__(self, process: Process) -> None:
        self.process = process

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r}, fitted_on={self.description.source.name!r})"

    @property
    def name(self) -> str:
        return self.process.name

    @property
    def description(self) -> Description:
        """The filters, split, marks and statistics of the training data."""
        return self.process.description

    @property
    def parameters(self) -> dict[str, float]:
        """A baseline's fitted parameters."""
        return self.process.fitted

    def read(self, data: Data, **options: Any) -> Events:
        """As `nextpp.read`. A table with the training file's header is read with the training file's options."""
        return read_events(data, ReadOptions(**options), self.description.source)

    def intensity(
        self, events: Events, times: Moment | Iterable[Moment], *, sequence: str | int | None = None
    ) -> pd.DataFrame:
        """Events per time unit, given the events before each time: a row a time, a column a mark."""
        return curves.intensity(select(self.process, events, sequence).history, parse_times(times, events.dated))

    def curve(
        self, events: Events, *, sequence: str | int | None = None, start: Moment | None = None, count: int = 200
    ) -> curves.Curve:
        """The intensity over `count` events, at times chosen for drawing it."""
        return self.explore(events).curve(sequence=sequence, start=start, count=count, compare=False)

    def explore(self, events: Events) -> Explorer:
        """Prepare the events once, for quick views of the intensity, of influence and of what would change if."""
        return Explorer(self.process, events)

    def evaluate(self, events: Events, *, split: str = "test") -> scores.Evaluation:
        """Score the model's `test`, `validation` or `train` split, or `all` events, beside the baselines."""
        with threads_for(self.process):
            return scores.evaluate(self.process, events, split)

    def forecast(
        self,
        events: Events,
        *,
        at: Moment | None = None,
        days: float | Sequence[float] | None = None,
        next_events: int | None = None,
        futures: int = Sampling.futures,
        seed: int = 0,
        sequence: str | int | None = None,
        method: str = Sampling.method,
        max_events: int = Sampling.max_events,
        adapt: bool = True,
        compare: bool = True,
        progress: Callable[[float], None] | None = None,
    ) -> Forecast:
        """Sample futures from the events before `at`; by default, from just after the file's last row.

        They run for each of `days`, or until `next_events` have come. Without `adapt`, they follow the model exactly as
        it was trained, and their ranges leave out doubt about it. Without `compare`, no baseline stands beside them.
        """
        request = Request(at, days, next_events, sequence, Sampling(futures, seed, method, max_events, adapt))
        with threads_for(self.process):
            return issuing.forecast(self.process, events, request, compare, progress)

    def backtest(
        self,
        events: Events,
        *,
        split: str = "test",
        days: float | None = None,
        dates: int = Design.dates,
        mainshock_magnitude: float | None = None,
        min_magnitude: float | None = None,
        futures: int = 500,
        seed: int = 0,
        max_events: int = Sampling.max_events,
        adapt: bool = True,
        scheduler: str | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> Backtest:
        """Forecast after each mainshock of a split, and for `days` from evenly spaced `dates`, beside a baseline.

        `scheduler` is the address of a Dask cluster to sample on.
        """
        design = Design(split, days, dates, mainshock_magnitude, min_magnitude)
        sampling = Sampling(futures, seed, max_events=max_events, adapt=adapt)
        spread = Pool(scheduler=scheduler).values if scheduler else None
        with threads_for(self.process):
            return backtest(self.process, events, design, sampling, progress, spread)
