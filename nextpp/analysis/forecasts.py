"""Forecasts: many sampled futures, summarised by window."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from nextpp.analysis.outcome import Forecast, ForecastWindow
from nextpp.analysis.tally import Tally, summarise
from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.events.splits import TRAIN, VALIDATION
from nextpp.events.times import UNITS_A_DAY, Floats, Moment, format_duration, format_time, parse_time, to_axis
from nextpp.limits import MAX_FUTURES, MAX_WINDOWS, check_limit
from nextpp.model.network import History, Network
from nextpp.model.sampling import METHODS, Sampler

_FAN = {"2.5%": 0.025, "25%": 0.25, "median": 0.5, "75%": 0.75, "97.5%": 0.975}
_LONGEST_WINDOW_DAYS = 1_000_000


@dataclass(frozen=True)
class Request:
    at: Moment | None
    days: float | Sequence[float] | None
    futures: int
    seed: int
    sequence: str | int | None
    method: str
    max_events: int
    cap_outliers: bool

    def __post_init__(self) -> None:
        check_limit(self.futures, MAX_FUTURES, "futures", "Ask for fewer.")
        if self.futures < 1 or self.max_events < 1 or not 0 <= self.seed < 2**63:
            raise NextppError("The number of futures and the event cap must be at least 1, and the seed 0 or more.")
        if self.method not in METHODS:
            raise NextppError(f"Unknown sampling method {self.method!r}. Choose from {', '.join(METHODS)}.")

    def lengths(self, description: Description) -> Floats:
        """The windows' lengths, in increasing order."""
        lengths = np.unique(np.asarray(usual_days(description) if self.days is None else self.days, dtype=np.float64))
        check_limit(len(lengths), MAX_WINDOWS, "forecast windows", "Ask for fewer.")
        if not (len(lengths) and np.isfinite(lengths).all() and lengths[0] > 0):
            raise NextppError("Each forecast window must be a number above zero, such as 1,7,30.")
        if description.dated:
            check_limit(math.ceil(lengths[-1]), _LONGEST_WINDOW_DAYS, "days in a window", "Ask for a shorter one.")
        return lengths

    def cut_off(self, events: Events) -> float:
        """The forecast knows the rows that are stamped before this."""
        cut_off = math.nextafter(events.last_known, math.inf) if self.at is None else parse_time(self.at, events.dated)
        if cut_off <= events.times[0]:
            first = format_time(events.times[0], events.dated)
            raise NextppError(f"Issue the forecast after the first event, at {first}.")
        return cut_off


def usual_days(description: Description) -> tuple[float, ...]:
    """A day, a week and a month; for a log on another time scale, about 3, 10 and 30 mean gaps."""
    gap = description.mean_gap / UNITS_A_DAY.get(description.time_unit, 1)
    if description.dated and (description.law or 0.02 < gap < 30):
        return (1, 7, 30)
    return tuple(float(f"{gap * count:.1g}") for count in (3, 10, 30))


def forecast(network: Network, events: Events, request: Request, progress: Callable[[float], None] | None) -> Forecast:
    description = network.description
    description.check_kind(events)
    events = events.sequence(request.sequence)
    lengths, cut_off = request.lengths(description), request.cut_off(events)
    known = description.conform(events.where(events.times < cut_off))
    past = description.encode(known)
    # A coarse timestamp stands for its whole tick, so knowing that row means standing at the tick's end.
    issue = (
        max(cut_off, float(np.max(known.times + description.ticks.of(known.times)))) if description.ticks else cut_off
    )

    horizons, quiet = lengths * UNITS_A_DAY.get(description.time_unit, 1), issue - float(past.times[-1])
    generator, unit = torch.Generator(network.device).manual_seed(request.seed), description.mean_gap
    sampler = Sampler(History(network, past), quiet / unit, horizons[-1] / unit, request.method, generator)
    tally = Tally(description, horizons, request.futures)
    tally.run(sampler, request.max_events, request.cap_outliers, progress)

    cumulative = tally.cumulative()
    fan = pd.DataFrame(
        np.quantile(cumulative, list(_FAN.values()), axis=0, method="inverted_cdf").T,
        to_axis(issue + tally.curve_times, description.dated),
        list(_FAN),
    ).assign(observed=_observed(description, events, cut_off, issue + tally.curve_times))
    fan["capped"] = np.searchsorted(np.sort(tally.capped_at), tally.curve_times, "right") / request.futures
    sampled = tally.events()
    sampled.insert(1, "time", to_axis(issue + sampled.pop("elapsed").to_numpy(), description.dated))
    windows = tuple(_window(tally, cumulative, index, float(length)) for index, length in enumerate(lengths))
    capped = int(np.isfinite(tally.capped_at).sum())

    notices = list(description.remarks_on(known))
    if request.at is not None and not math.isclose(issue, cut_off, rel_tol=1e-13):
        notices.append(f"The issue time falls within a tick, so it is moved to {format_time(issue, events.dated)}.")
    if _was_fitted_on(description, events, cut_off):
        notices.append("The model was fitted on events after this issue time, so this is not a test of its skill.")
    if issue > events.last_known and quiet / unit > network.grid.longest_gap:
        notices.append(
            f"The data ends {format_duration(quiet, events.time_unit)} before the issue time. The forecast takes it "
            "that nothing has happened since."
        )
    if capped:
        notices.append(
            f"{capped:,} of {request.futures:,} futures stopped at the cap of {tally.lowest_cap:,} events. "
            "The figures that this affects are lower bounds."
        )
    return Forecast(
        description,
        issue,
        events.sequences[0],
        request.seed,
        request.futures,
        capped,
        windows,
        fan,
        sampled,
        tuple(notices),
    )


def _window(tally: Tally, cumulative: np.ndarray, index: int, days: float) -> ForecastWindow:
    horizon = tally.horizons[index]
    capped = tally.capped_at <= horizon
    kinds = [summarise(counts, capped) for counts in tally.by_kind[:, index].T]
    total = summarise(cumulative[:, np.searchsorted(tally.curve_times, horizon)], capped)
    marks = [tally.description.marks[mark] for mark in tally.marks]
    return ForecastWindow(
        days, total, dict(zip(tally.thresholds.tolist(), kinds, strict=False)), dict(zip(marks, kinds, strict=False))
    )


def _was_fitted_on(description: Description, events: Events, cut_off: float) -> bool:
    if description.same_data(events):
        return bool(np.isin(description.split.parts(events)[events.times >= cut_off], (TRAIN, VALIDATION)).any())
    return events.dated and description.split.by == "time" and cut_off < description.split.test_start


def _observed(description: Description, events: Events, cut_off: float, times: Floats) -> Floats:
    """The real cumulative count, for comparison only; NaN past the end of the data."""
    later = description.filter(events.where(events.times >= cut_off))
    return np.where(
        times <= events.last_known, np.searchsorted(description.encode(later).times, times, "right"), np.nan
    )
