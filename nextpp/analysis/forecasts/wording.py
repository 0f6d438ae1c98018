"""A forecast as people read it: a table, and a few sentences."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import pandas as pd

from nextpp.analysis.names import title
from nextpp.errors import NextppError
from nextpp.events.places import parse_numbers
from nextpp.events.times import UNITS_A_DAY, format_duration, format_time

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Count, Forecast, ForecastWindow

_NAMED_WINDOWS = {7: "1 week", 30: "1 month", 90: "3 months", 365: "1 year"} | {
    365 * years: f"{years} years" for years in (3, 10, 30, 100)
}
_DAYS_IN = {name[:-1]: 1 / count for name, count in UNITS_A_DAY.items()} | {"week": 7, "month": 30, "year": 365}
_DAMAGING = 5.0


def chance(count: "Count", futures: int) -> str:
    """No finer than sampling can tell, and never certain either way."""
    value, bounded = count.probability, "≥" * ("probability" in count.lower_bounds)
    surest = min(max(100 * (futures - 1) // futures, 50), 99)
    if value > surest / 100:
        return f">{surest}%"
    if value >= 0.0095:
        return f"{bounded}{value:.0%}"
    if value >= 1e-6:
        return f"{bounded}1 in {float(f'{1 / value:.2g}'):,.0f}"
    return "<1 in a million" if value else f"0 in {futures:,}"


def figure(count: "Count", name: str) -> str:
    return f"{'≥' * (name in count.lower_bounds)}{getattr(count, name):,}"


def span(count: "Count") -> str:
    return f"{figure(count, 'low')} to {figure(count, 'high')}"


def length(forecast: "Forecast", window: "ForecastWindow") -> str:
    if window.days is None:
        return f"{window.count.median:,} event{'s' * (window.count.median != 1)}"
    return format_length(window.days, forecast.description.time_unit)


def format_length(days: float, unit: str) -> str:
    """A window's length, which is in days unless the data's `unit` is not known."""
    if unit not in UNITS_A_DAY:
        return format_duration(days, unit)
    return _NAMED_WINDOWS.get(days) or format_duration(days, "days")  # type: ignore[call-overload]


def parse_lengths(text: str, unit: str) -> list[float]:
    """A length as `format_length` writes it, such as `12 hours` or `1,000 days`; or what `parse_windows` reads."""
    named = _named_length(text, unit)
    return parse_windows(text, unit) if named is None else [named]


def parse_windows(text: str, unit: str) -> list[float]:
    """Lengths between commas. All have a unit or none has, since `1,365 days` could be one window or two."""
    named = [_named_length(part, unit) for part in text.split(",")]
    if None not in named:
        return [days for days in named if days is not None]
    try:
        return parse_numbers(text)
    except ValueError:
        hint = (
            "Give days, such as 1,7,30, or a unit with each length, such as 12 hours, 3 days, 2 weeks."
            if unit in UNITS_A_DAY
            else f"Give a number of {unit}."
        )
        raise NextppError(f"Cannot read the window {text!r}. {hint}") from None


def parse_window(text: str, unit: str) -> float:
    first, *others = parse_windows(text, unit)
    if others:
        raise NextppError(f"Give one window, such as 7, and not {text!r}.")
    return first


def _named_length(text: str, unit: str) -> float | None:
    """The unit may be cut short, as long as it is the start of only one."""
    named = re.fullmatch(r"((?:\d{1,3}(?:,\d{3})+|\d*\.?\d+)(?:e[-+]?\d+)?) *([a-z][a-z ]*)", text.strip().lower())
    factors = _DAYS_IN if unit in UNITS_A_DAY else {unit.removesuffix("s"): 1}
    matches = [factor for name, factor in factors.items() if named and f"{name}s".startswith(named[2])]
    return float(f"{float(named[1].replace(',', '')) * matches[0]:.14g}") if named and len(matches) == 1 else None


def cap_notices(capped: dict[str, int], futures: int, max_events: int) -> tuple[str, ...]:
    """One for all models, given how many of each one's `futures` were capped; or none."""
    counts = [f"{count:,} of {futures:,} {title(model)} futures" for model, count in capped.items() if count]
    if not counts:
        return ()
    return (
        f"{' and '.join(counts)} stopped at the cap of {max_events:,} events. The counts and chances that this affects "
        "are lower bounds.",
    )


def kinds(forecast: "Forecast", window: "ForecastWindow") -> list[tuple[str, "Count"]]:
    """A window's counts, named, in the order of the table."""
    law, mainshock = forecast.description.law, forecast.setting.mainshock
    if law is None:
        return [("All events", window.count), *(window.marks.items() if len(window.marks) > 1 else ())]
    named = [(f"M≥{size:g}", count) for size, count in ({law.mc: window.count} | window.bins).items()]
    if mainshock and window.above_mainshock:
        named.append((f"M≥{mainshock.magnitude:g} (mainshock)", window.above_mainshock))
    return named


def table(forecast: "Forecast") -> pd.DataFrame:
    columns: dict[str, list[str]] = {}
    for each in forecast.side_by_side:
        cells = [(length(each, window), *named) for window in each.windows for named in kinds(each, window)]
        counts, name = [count for *_, count in cells], title(each.model)
        columns |= {
            "Within": [cell[0] for cell in cells],
            "Events": [cell[1] for cell in cells],
            f"{name} chance": [chance(count, each.futures) for count in counts],
            f"{name} median": [figure(count, "median") for count in counts],
            f"{name} 95% range": [span(count) for count in counts],
        }
    if any(count.observed is not None for count in counts):
        columns["Observed"] = ["" if count.observed is None else f"{count.observed:,}" for count in counts]
    return pd.DataFrame(columns)


def summary(forecast: "Forecast") -> str:
    return headline(forecast) + (f" This covers {forecast.setting.region}." if forecast.setting.region else "")


def scope(forecast: "Forecast") -> str:
    """What the forecast covers."""
    setting = forecast.setting
    if forecast.description.endings:
        return (
            "The forecast continues one sequence. Counts allow for its ending, as sequences did in training; the wait "
            "for an event assumes that it goes on."
        )
    if setting.region is None:
        return "The forecast continues one sequence, and assumes that the sequence does not end."
    if setting.box is None:
        return (
            "The catalog has no coordinates, so the area cannot be named, mapped or narrowed: the forecast covers "
            "whatever the catalog does. Counts and chances need no coordinates."
        )
    return f"The forecast covers {setting.region}. It says how many and how large, but not where in that area."


def main_window(forecast: "Forecast") -> int:
    """The week if it is forecast, and otherwise the first window."""
    return next((index for index, window in enumerate(forecast.windows) if window.days == 7), 0)


def headline(forecast: "Forecast") -> str:
    index = main_window(forecast)
    description, window = forecast.description, forecast.windows[index]
    start = format_time(forecast.issue_time, description.dated)
    what = f"earthquakes of M{description.law.mc:g} or more" if description.law else "events"

    def both(describe: Callable[["Forecast", "ForecastWindow"], str]) -> str:
        ours, *others = (describe(each, each.windows[index]) for each in forecast.side_by_side)
        return ours + "".join(
            f" ({title(each.model)}: {text})" for each, text in zip(forecast.side_by_side[1:], others, strict=True)
        )

    name = title(forecast.model)
    if window.days is None:
        since = f"If the sequence goes on from {start}" if description.endings else f"From {start}"
        text = f"{since}, {name} expects the count of {what} to reach {window.count.median:,} after {both(_wait)}."
    else:
        expected = both(lambda each, it: f"{figure(it.count, 'median')}, with a 95% range of {span(it.count)}")
        text = f"Within {length(forecast, window)} of {start}, the number of {what} that {name} expects is {expected}."
    among = " among them" * (window.days is None)
    larger = [size for size in window.bins if description.law and size >= max(_DAMAGING, description.law.mc + 1)]
    if larger:
        odds = both(lambda each, window: chance(window.bins[larger[0]], each.futures))
        text += f" The chance of at least one of M{larger[0]:g} or more{among} is {odds}."
    if (mainshock := forecast.setting.mainshock) and window.above_mainshock:
        odds = both(lambda each, window: chance(window.above_mainshock or window.count, each.futures))
        when = format_time(mainshock.time, description.dated)
        text += f" The chance of one as large as the M{mainshock.magnitude:g} at {when} is {odds}."
    return text


def _wait(forecast: "Forecast", window: "ForecastWindow") -> str:
    assert forecast.arrivals is not None
    low, median, high = (
        format_duration(forecast.arrivals[name].iloc[-1], forecast.description.time_unit)
        for name in ("low", "median", "high")
    )
    return f"about {median}, with a 95% range of {low} to {high}"
