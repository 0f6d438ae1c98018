"""A forecast's results."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from nextpp.analysis.forecasts import wording
from nextpp.analysis.forecasts.setting import Provenance, Setting
from nextpp.events.description import Description
from nextpp.events.times import format_time, to_plain


@dataclass(frozen=True)
class Count:
    """The median and the 95% range of a count, over futures."""

    median: int
    low: int
    high: int
    probability: float  # of one or more
    lower_bounds: tuple[str, ...]  # which of the above may be higher, because futures stopped at the event cap
    observed: int | None  # what really happened, if the data covers the window


@dataclass(frozen=True)
class ForecastWindow:
    days: float | None  # in the data's own unit, when that is not known; None for a forecast of the next events
    count: Count
    bins: dict[float, Count]  # earthquakes of at least each magnitude
    above_mainshock: Count | None  # those at least as large as the mainshock
    marks: dict[str, Count]  # other events, by their commonest marks

    def to_dict(self) -> dict[str, Any]:
        bins = [{"magnitude": magnitude, **asdict(count)} for magnitude, count in self.bins.items()]
        marks = [{"mark": mark, **asdict(count)} for mark, count in self.marks.items()]
        return asdict(self) | {"bins": bins, "marks": marks}


@dataclass(frozen=True, eq=False)
class NextEvent:
    """The first event after the issue time, however long it takes."""

    waits: pd.Series  # in the data's unit, by the probability that it has come
    marks: pd.Series  # each mark's probability
    observed_wait: float | None
    observed_mark: str | None


@dataclass(frozen=True, eq=False)
class Forecast:
    model: str  # nextpp, etas, hawkes or poisson
    description: Description  # with the completeness and magnitude law that the futures follow
    setting: Setting
    provenance: Provenance
    parameters: dict[str, float]  # fitted to the events before the issue time
    futures: int
    capped_futures: int
    windows: tuple[ForecastWindow, ...]
    fan: pd.DataFrame  # quantiles of the cumulative count by time, `observed`, and the share of futures `capped`
    next_event: NextEvent
    arrivals: pd.DataFrame | None  # for the next N events: by number, the `low`, `median`, `high` and `observed` wait
    events: pd.DataFrame  # future, time, mark and, for earthquakes, magnitude
    kept_futures: int  # in `events`: all, unless they hold more than 5 million events
    notices: tuple[str, ...]
    baseline: "Forecast | None" = None  # the same from ETAS, or for a log from a Hawkes process

    @property
    def issue_time(self) -> float:
        return self.setting.issue_time

    @property
    def side_by_side(self) -> tuple["Forecast", ...]:
        return (self, self.baseline) if self.baseline else (self,)

    @property
    def title(self) -> str:
        return f"{self.futures:,} futures from {format_time(self.issue_time, self.description.dated)}"

    @property
    def summary(self) -> str:
        """The forecast in plain words."""
        return wording.summary(self)

    def table(self) -> pd.DataFrame:
        """For reading: a row for each window and kind of event, and columns for each model. ≥ marks a lower bound."""
        return wording.table(self)

    def to_dict(self) -> dict[str, Any]:
        """What `nextpp forecast --json` prints."""
        dated, mainshock = self.description.dated, self.setting.mainshock
        return {
            "issue_time": to_plain(self.issue_time, dated),
            "sequence": self.setting.sequence,
            "region": self.setting.region,
            "mc": self.description.law and self.description.law.mc,
            "mainshock": mainshock and {"time": to_plain(mainshock.time, dated), "magnitude": mainshock.magnitude},
            "summary": self.summary,
            "seed": self.provenance.seed,
            **self._results(),
            "baselines": {each.model: each._results() for each in self.side_by_side[1:]},
            "provenance": asdict(self.provenance),
            "notices": self.notices,
        }

    def _results(self) -> dict[str, Any]:
        waits = self.next_event.waits
        arrivals = None if self.arrivals is None else self.arrivals.reset_index().astype(object)
        return {
            **{name: getattr(self, name) for name in ("model", "futures", "capped_futures", "parameters")},
            "windows": [window.to_dict() for window in self.windows],
            "next_event": {
                "wait": {"median": waits[0.5], "low": waits[0.025], "high": waits[0.975]},
                "marks": self.next_event.marks.to_dict(),
            },
            "arrivals": None if arrivals is None else arrivals.where(arrivals.notna(), None).to_dict("records"),
        }
