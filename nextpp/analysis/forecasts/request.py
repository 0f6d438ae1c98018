"""What a forecast is asked for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.events.lengths import round_length
from nextpp.events.times import UNITS_A_DAY, Floats, Moment, format_time, parse_time
from nextpp.limits import MAX_EVENTS, MAX_FUTURES, MAX_WINDOWS, check_limit
from nextpp.model.draws import METHODS

_LONGEST_WINDOW_DAYS = 1_000_000


@dataclass(frozen=True)
class Sampling:
    futures: int = 1_000
    seed: int = 0
    method: str = "inversion"
    max_events: int = 20_000
    adapt: bool = True

    def __post_init__(self) -> None:
        check_limit(self.futures, MAX_FUTURES, "futures", "Ask for fewer.")
        if self.futures < 1 or self.max_events < 1 or not 0 <= self.seed < 2**63:
            raise NextppError("The number of futures and the event cap must be at least 1, and the seed 0 or more.")
        if self.method not in METHODS:
            raise NextppError(f"Unknown sampling method {self.method!r}. Choose from {', '.join(METHODS)}.")


@dataclass(frozen=True)
class Request:
    at: Moment | None
    days: float | Sequence[float] | None
    next_events: int | None
    sequence: str | int | None
    sampling: Sampling

    def __post_init__(self) -> None:
        if self.next_events is None:
            return
        if self.days is not None:
            raise NextppError("Ask for windows of days or for the next events, not both.")
        if self.next_events < 1:
            raise NextppError("Ask for at least one next event.")
        check_limit(self.next_events, self.sampling.max_events, "events in a future", "Ask for fewer.")
        check_limit(self.next_events * self.sampling.futures, MAX_EVENTS, "sampled events", "Ask for fewer futures.")

    def lengths(self, description: Description) -> Floats:
        """The windows' lengths, in increasing order. The next events have one without end."""
        if self.next_events:
            return np.array([np.inf])
        return window_lengths(usual_days(description) if self.days is None else self.days, description)

    def cut_off(self, events: Events) -> float:
        """The forecast knows the rows that are stamped before this."""
        cut_off = math.nextafter(events.last_known, math.inf) if self.at is None else parse_time(self.at, events.dated)
        if cut_off <= events.times[0]:
            first = format_time(events.times[0], events.dated)
            raise NextppError(f"Issue the forecast after the first event, at {first}.")
        return cut_off


def window_lengths(days: float | Sequence[float], description: Description) -> Floats:
    lengths = np.unique(np.asarray(days, dtype=np.float64))
    check_limit(len(lengths), MAX_WINDOWS, "forecast windows", "Ask for fewer.")
    if not (len(lengths) and np.isfinite(lengths).all() and lengths[0] > 0):
        raise NextppError("Each forecast window must be a number above zero, such as 1,7,30.")
    if description.dated:
        check_limit(math.ceil(lengths[-1]), _LONGEST_WINDOW_DAYS, "days in a window", "Ask for a shorter one.")
    return lengths


def usual_days(description: Description) -> tuple[float, ...]:
    """A day, a week and a month; for events on another time scale, round lengths of about 3, 10 and 30 mean gaps."""
    gap = description.mean_gap / UNITS_A_DAY.get(description.time_unit, 1)
    unit = "days" if description.time_unit in UNITS_A_DAY else description.time_unit
    if (description.law and unit == "days" and gap < 365) or (description.dated and 0.02 < gap < 30):
        return (1, 7, 30)
    return tuple(sorted({round_length(gap * count, unit) for count in (3, 10, 30)}))
