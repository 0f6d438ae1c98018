"""A first look at a model and its data: the events around the largest one, their intensity, and a few futures.

Importing this does not load PyTorch, and the opening view is stored beside its model, so the first page needs none.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from nextpp.encoding import from_json
from nextpp.events import figure_one
from nextpp.events.cases import holds_cases, just_after, midway, usual_sequence
from nextpp.events.catalog import Events
from nextpp.events.filters import MAGNITUDE_TOLERANCE
from nextpp.events.landmarks import largest_events, shortly_after
from nextpp.events.lengths import round_length
from nextpp.events.times import (
    UNITS_A_DAY,
    Floats,
    format_duration,
    parse_time,
    to_axis,
    to_days,
    to_plain,
)
from nextpp.runs import bundled

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast
    from nextpp.predictor import Predictor

OPENING_PATH = bundled.FOLDER / "earthquake" / "opening.json"
_FUTURES = 10
_MOST_EVENTS = 1_500  # in a future; a longer one would keep the page waiting
_EVENTS_BEFORE = 20
_QUAKES_AHEAD = 4  # mean gaps that are forecast in a catalog too sparse for a day to show anything
_PREVIEW_FUTURES = 50
_FEWEST_GAPS = 2  # mean gaps in a preview; in a shorter time most would be empty


@dataclass(frozen=True)
class Glance:
    """Times are those of `Events.times`. Earthquakes have `magnitudes`, and other events `marks`."""

    dated: bool
    time_unit: str
    start: float
    issue_time: float
    end: float
    watched_until: float  # what really happened is known up to here
    times: tuple[float, ...]
    magnitudes: tuple[float, ...]
    marks: tuple[str, ...]
    counted_from: float | None  # the futures' smallest magnitude, if adapting has raised it above the model's
    rate_times: tuple[float, ...]
    rates: tuple[float, ...]  # events per time unit
    futures: tuple[tuple[float, ...], ...]  # the times of each one's events
    capped: tuple[int, ...]  # the futures, counted from 1, that were cut short

    @classmethod
    def opening(cls) -> Self:
        """The `earthquake` model's view of Figure 1, as it was stored when the model was built."""
        return from_json(cls, OPENING_PATH.read_bytes())

    @property
    def events(self) -> pd.DataFrame:
        sizes = {"magnitude": self.magnitudes} if self.magnitudes else {"mark": self.marks}
        return pd.DataFrame({"time": to_axis(np.array(self.times), self.dated), **sizes})

    @property
    def counted_times(self) -> Floats:
        """Of the events that are of the kind that the futures hold."""
        times = np.array(self.times)
        if self.counted_from is None:
            return times
        return times[np.array(self.magnitudes) >= self.counted_from - MAGNITUDE_TOLERANCE]

    @property
    def counted(self) -> str:
        return "events" if self.counted_from is None else f"M≥{self.counted_from:g} events"

    @property
    def counts(self) -> list[int]:
        return [len(future) for future in self.futures]

    @property
    def observed(self) -> int | None:
        """How many events really came in the futures' period, if the data covers it."""
        return int(np.sum(self.counted_times > self.issue_time)) if self.watched_until >= self.end else None

    @property
    def outcome(self) -> str:
        """The futures beside what happened, in a sentence."""
        low, high = (
            f"{count:,}{' or more' * (count >= _MOST_EVENTS)}" for count in (min(self.counts), max(self.counts))
        )
        length = format_duration(self.end - self.issue_time, self.time_unit)
        real = "" if self.observed is None else f"; {self.observed:,} really came"
        return f"In {length}, these {len(self.futures)} futures hold from {low} to {high} {self.counted}{real}."


def glance(model: "Predictor", events: Events, days: float | None = None) -> Glance:
    """Futures run for `days`, from an hour after the largest earthquake or else from the end of the data.

    In a log of cases, they run from midway through one to its end.
    """
    description = model.description
    seen = description.conform(events.sequence(usual_sequence(events, description)))
    if figure_one.is_in(seen):
        return _with_true_dates(_glance(model, seen, None, (days or 0.5) / figure_one.DAYS_A_UNIT))
    rest = seen.times[-1] - seen.times[midway(seen)]
    if holds_cases(events) and rest > 0 and days is None:
        view = _glance(model, seen, just_after(seen, midway(seen)), rest)
        return replace(view, watched_until=view.end)  # which is at most a tick past the last event
    row = next(iter(largest_events(seen).values()), None)
    usual = round_length((_QUAKES_AHEAD if seen.seismic else _EVENTS_BEFORE) * description.mean_gap, seen.time_unit)
    if seen.seismic and description.day >= description.mean_gap:
        usual = description.day
    length = days * description.day if days else usual
    return _glance(model, seen, None if row is None else shortly_after(seen, row), length)


def _glance(model: "Predictor", seen: Events, at: str | float | None, length: float) -> Glance:
    issue_time = seen.last_known if at is None else parse_time(at, seen.dated)
    before = seen.times[seen.times <= issue_time]
    lead = np.clip(issue_time - before[-_EVENTS_BEFORE:][0], length / 2, 3 * length)
    start = min(issue_time - lead, before[-1]) - length / 1e6  # rounding must not lose the first event
    inside = seen.where((seen.times >= start) & (seen.times <= issue_time + length))

    days = length / UNITS_A_DAY.get(seen.time_unit, 1)
    forecast = model.forecast(seen, at=at, days=days, futures=_FUTURES, max_events=_MOST_EVENTS, compare=False)
    sampled, end = _numbers(forecast.events["time"]), forecast.issue_time + length
    futures = tuple(tuple(np.sort(sampled[forecast.events["future"] == number])) for number in range(_FUTURES))
    rates = model.curve(seen, start=to_plain(start, seen.dated), count=len(inside) + 1).rates.sum(axis=1)
    rates = rates[_numbers(rates.index) <= min(end, max(seen.last_known, forecast.issue_time))]
    law, trained = forecast.description.law, model.description.law
    return Glance(
        dated=seen.dated,
        time_unit=seen.time_unit,
        start=float(inside.times[0]),
        issue_time=forecast.issue_time,
        end=end,
        watched_until=seen.last_known,
        times=tuple(inside.times),
        magnitudes=tuple(inside.table.get("magnitude", ())),
        marks=() if seen.seismic else tuple(inside.table["mark"]),
        counted_from=law.mc if law and trained and law.mc > trained.mc else None,
        rate_times=tuple(_numbers(rates.index)),
        rates=tuple(rates),
        futures=futures,
        capped=tuple(number for number, times in enumerate(futures, 1) if len(times) >= _MOST_EVENTS),
    )


def preview(model: "Predictor", events: Events, **asked: Any) -> "Forecast":
    """A sketch of `model.forecast(events, **asked)` that is soon done: a few futures, of its shortest busy window."""
    asked |= {"futures": _PREVIEW_FUTURES, "max_events": _MOST_EVENTS, "compare": False}
    if "days" in asked:
        enough = _FEWEST_GAPS * model.description.mean_gap / UNITS_A_DAY.get(events.time_unit, 1)
        asked["days"] = min((days for days in asked["days"] if days >= enough), default=max(asked["days"]))
    else:
        asked["next_events"] = min(asked["next_events"], _MOST_EVENTS)
    return model.forecast(events, **asked)


def _numbers(times: pd.Series | pd.Index) -> Floats:
    return to_days(times) if times.dtype.kind == "M" else times.to_numpy(np.float64)


def _with_true_dates(plain: Glance) -> Glance:
    def dates(*times: float) -> tuple[float, ...]:
        return tuple(figure_one.true_days(np.array(times)))

    start, issue_time, end, watched_until = dates(plain.start, plain.issue_time, plain.end, plain.watched_until)
    return replace(
        plain,
        dated=True,
        time_unit="days",
        start=start,
        issue_time=issue_time,
        end=end,
        watched_until=watched_until,
        times=dates(*plain.times),
        magnitudes=figure_one.MAGNITUDES[-len(plain.times) :],
        marks=(),
        rate_times=dates(*plain.rate_times),
        rates=tuple(rate / figure_one.DAYS_A_UNIT for rate in plain.rates),
        futures=tuple(dates(*future) for future in plain.futures),
    )
