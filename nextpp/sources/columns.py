"""Which column holds what: as the user says, or by its name, or by its values."""

import re

import pandas as pd

from nextpp.errors import NextppError
from nextpp.events.options import NO_COLUMN, ReadOptions
from nextpp.sources import names
from nextpp.sources.chooser import Chooser
from nextpp.sources.numbers import read_magnitudes

_CATALOG_ROLES = ("depth", "magnitude_type", "id", "updated", "place")
_COMPANIONS = {"latitude": ("north_south", "latitude_minutes"), "longitude": ("east_west", "longitude_minutes")}
_DATE = (
    r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}日?|\d{1,2}[-/ ][A-Za-z]{3,9}\.?[-/, ]+\d{2,4}"
    r"|[A-Za-z]{3,9}\.? +\d{1,2},? (?:\S+ ){0,2}\d{4}"
)
_CLOCK = r"\d{1,2}:\d\d"
_DOTTED_CLOCK = r"^\d\d?(?:[-.]\d\d){2}(?:\.\d+)?$"
_STAMP = f"(?:{_DATE}).*{_CLOCK}"


def choose_columns(table: pd.DataFrame, options: ReadOptions) -> dict[str, int]:
    """The position of each role's column."""
    if options.magnitude_column not in (None, NO_COLUMN) and options.mark_column is not None:
        raise NextppError("Name either a magnitude column or a mark column, not both.")
    chooser = Chooser(table, options)
    _choose_time(chooser)
    _choose_sequence(chooser)
    for role, companions in _COMPANIONS.items():
        chooser.by_name(role)
        for companion in companions if role in chooser.chosen else ():
            chooser.by_name(companion)
    if options.mark_column is None:
        _choose_magnitude(chooser)
    if "magnitude" in chooser.chosen:
        _choose_type(chooser)
        for role in _CATALOG_ROLES:
            chooser.by_name(role)
    elif options.mark_column is None:
        _choose_mark(chooser)
    return chooser.chosen


def _choose_time(chooser: Chooser) -> None:
    chooser.by_name("time")
    if _time_has_date(chooser):
        chooser.by_name("millisecond")
    elif _choose_day(chooser):
        _choose_clock(chooser)
        _check_whose_date(chooser)
    else:
        _choose_by_values(chooser)
    chooser.by_name("half_day")
    chooser.by_name("zone")


def _time_has_date(chooser: Chooser) -> bool:
    """As text, or as a count since 1970. Beside a column of dates, 03.19.53 is a clock."""
    at = chooser.chosen.get("time")
    if at is None or (("date" in chooser.chosen or chooser.named("date")) and chooser.has(at, _DOTTED_CLOCK)):
        return False
    return chooser.has(at, _DATE + r"|^-?\d{8}")


def _choose_day(chooser: Chooser) -> bool:
    """A date column; or the year with the month and day, of which a first `mm` is the month."""
    for parts in (("year", "month", "day"), ("year", "day_of_year")):
        if "date" not in chooser.chosen and all(map(chooser.named, parts)):
            for role in parts:
                chooser.by_name(role)
            return True
    chooser.by_name("date")
    if "time" in chooser.chosen and chooser.has(chooser.chosen["time"], f"^{_CLOCK}"):
        chooser.take("date", chooser.shaped(_DATE))
    return "date" in chooser.chosen


def _choose_clock(chooser: Chooser) -> None:
    if (
        "date" in chooser.chosen
        and "time" not in chooser.settled
        and chooser.has(chooser.chosen["date"], r"[1-9]:\d\d|:[1-5]|:0[1-9]")
    ):
        chooser.chosen["time"] = chooser.chosen.pop("date")  # it holds the time of day too
        return
    chooser.take("time", chooser.shaped(f"^{_CLOCK}"))
    if "time" not in chooser.chosen:
        chooser.by_name("hour")
    if "time" not in chooser.chosen and "hour" not in chooser.chosen:
        if "date" in chooser.chosen:
            rivals = [] if "date" in chooser.settled else chooser.shaped(_STAMP)
            chooser.take("time", [chooser.chosen.pop("date"), *rivals])
        return
    has_minutes = "time" in chooser.chosen and chooser.has(chooser.chosen["time"], r":|^\d{3}")
    has_seconds = has_minutes and chooser.has(chooser.chosen["time"], r":.*:|^\d{5}")
    for role in ("minute", "second", "millisecond")[has_minutes + has_seconds :]:
        chooser.by_name(role)


def _check_whose_date(chooser: Chooser) -> None:
    """One date, beside both a UTC and a local time of day, may go with either."""
    clock, day = chooser.chosen.get("time"), chooser.chosen.get("date", chooser.chosen.get("day"))
    if clock is None or day is None or "time" in chooser.settled or names.says_utc(chooser.header[day]):
        return
    others = [at for at in chooser.shaped(f"^{_CLOCK}") if not chooser.values(at).equals(chooser.values(clock))]
    if others and names.says_utc(chooser.header[clock]):
        raise NextppError(
            f"The date in {chooser.header[day]!r} could go with {chooser.header[clock]!r} or with "
            f"{chooser.header[others[0]]!r}. Choose with --time-column, and name a local time's zone with --timezone."
        )


def _choose_by_values(chooser: Chooser) -> None:
    stamps = chooser.shaped(_STAMP)
    if "time" in chooser.chosen and "time" not in chooser.settled and stamps:  # a plain number, beside real timestamps
        chooser.take("time", [chooser.chosen.pop("time"), *stamps])
    if "time" not in chooser.chosen and not stamps and (clocks := chooser.shaped(f"^{_CLOCK}")):
        chooser.take("time", clocks)
        chooser.take("date", chooser.shaped(_DATE))
    chooser.take("time", chooser.shaped(_DATE))
    chooser.take("time", [at for at in chooser.shaped(".") if "time" in names.key(chooser.header[at])])
    chooser.take("time", [at for at in chooser.named("year") if chooser.has(at, r"^\d{3,4}[.,]\d")])
    if "time" not in chooser.chosen:
        raise NextppError(f"No column looks like a time. Name it with --time-column: one of {chooser.all}.")


def _choose_sequence(chooser: Chooser) -> None:
    """A column such as `Seq` that differs on every row numbers the rows, not sequences."""
    chooser.take(
        "sequence",
        [at for at in chooser.named("sequence") if len(chooser.top) < 5 or not chooser.top.iloc[:, at].is_unique],
    )


def _choose_magnitude(chooser: Chooser) -> None:
    """Among columns for several scales: Mw if it is filled in, or else the fullest. The others fill its gaps."""

    def filled(position: int) -> float:
        return float((read_magnitudes(chooser.sample.iloc[:, position]).fillna(0) != 0).mean())

    general, letter, scales = map(chooser.free, names.matches(chooser.header, "magnitude"))
    # In a log, a column named m, ms or mb is likelier to be metres, milliseconds or megabytes.
    if "latitude" not in chooser.chosen and chooser.named("mark"):
        letter = scales = []
    chooser.take("magnitude", general or [at for at in letter if filled(at) > 0.5])
    if scales and "magnitude" not in {*chooser.chosen, *chooser.settled}:
        scales.sort(key=lambda at: not re.search("mw|moment", names.key(chooser.header[at])))
        full = [at for at in scales if filled(at) > 0.9]
        moment = full[:1] if full and re.search("mw|moment", names.key(chooser.header[full[0]])) else []
        chooser.take("magnitude", moment or full or [max(scales, key=filled)])
        chooser.chosen |= {f"other magnitude {number}": at for number, at in enumerate(chooser.free(scales), 1)}


def _choose_type(chooser: Chooser) -> None:
    """A column named `type` may hold the magnitude's scale rather than the event's type."""
    candidates = [at for group in names.matches(chooser.header, "type") for at in chooser.free(group)]
    scales = [at for at in candidates if chooser.has(at, r"(?i)^m[a-z_]{0,4}$")]
    chooser.take("type", [at for at in candidates if at not in scales])
    chooser.by_name("magnitude_type")
    chooser.take("magnitude_type", scales)


def _choose_mark(chooser: Chooser) -> None:
    """A column with a mark's name, or the only one left. A catalog that lacks its magnitudes gets only `mark`."""
    chooser.take("mark", chooser.free(names.matches(chooser.header, "mark")[0]))
    if "latitude" not in chooser.chosen or not chooser.named("depth") or "magnitude" in chooser.settled:
        left = [position for position in chooser.free(range(len(chooser.header))) if chooser.header[position]]
        chooser.take(
            "mark", chooser.named("mark") or (left if len(left) == 1 and "latitude" not in chooser.chosen else [])
        )
    only_times = not chooser.free(range(len(chooser.header))) and "latitude" not in chooser.chosen
    if "mark" not in chooser.chosen and not only_times:
        raise NextppError(
            "No column looks like a magnitude or a mark. Name it with --magnitude-column or --mark-column: one of "
            f"{chooser.all}. For events of a single kind, use --mark-column {NO_COLUMN}."
        )
