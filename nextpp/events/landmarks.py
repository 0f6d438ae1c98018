"""Places in a catalog that are worth a look."""

import numpy as np
import pandas as pd

from nextpp.events import figure_one
from nextpp.events.catalog import Events
from nextpp.events.places import distance_km
from nextpp.events.times import UNITS_A_DAY, format_time, to_plain

SEQUENCE_DAYS = 30
_MOST = 12


def large_sequences(events: Events) -> pd.DataFrame:
    """The largest earthquakes that are not part of a larger one's sequence, by row, with their `events` counts.

    A sequence reaches SEQUENCE_DAYS either way, and as far as Gardner and Knopoff's radius, 10^(0.1238·M + 0.983) km.
    """
    table, times = events.table, events.times
    found: dict[int, int] = {}
    reach = SEQUENCE_DAYS * UNITS_A_DAY[events.time_unit] if events.time_unit in UNITS_A_DAY else events.span / 100
    places, free = table.reindex(columns=["latitude", "longitude"]).to_numpy(), np.ones(len(table), bool)
    for row, magnitude in table["magnitude"].nlargest(2_000).items():
        if free[row] and len(found) < _MOST:
            members = np.flatnonzero(np.abs(times - times[row]) <= reach)
            members = members[~(distance_km(*places[row], *places[members].T) > 10 ** (0.1238 * magnitude + 0.983))]
            free[members], found[row] = False, len(members)
    names = [f"M{table['magnitude'][row]:.1f} at {format_time(times[row], events.dated)}" for row in found]
    shown = [column for column in ("time", "magnitude", "place") if column in table]
    return table.loc[list(found), shown].assign(
        events=list(found.values()), name=names, start=times[list(found)] - reach / 10, end=times[list(found)] + reach
    )


def around(events: Events, sequence: pd.Series) -> Events:
    """The events in the period of one row of `large_sequences`."""
    return events.where((events.times >= sequence["start"]) & (events.times <= sequence["end"]))


def largest_events(events: Events) -> dict[str, int]:
    """The rows of the mainshocks, by name. Other events have no size, and so none, save in the paper's Figure 1."""
    if figure_one.is_in(events):
        row = figure_one.MAINSHOCK
        return {f"M{figure_one.MAGNITUDES[row]} at {figure_one.TIMES[row]:.2f}": row}
    return {name: row for row, name in large_sequences(events)["name"].items()} if events.seismic else {}


def start_around(events: Events, row: int, count: int) -> str | float:
    """When to start so that `count` events show a little of what led up to a row, and mostly what followed."""
    lead = min(count // 4, 8)
    return to_plain(events.times[np.clip(row - lead, 0, max(len(events) - count, 0))], events.dated)


def start_at_largest(events: Events, count: int) -> str | float | None:
    """As `start_around` the largest earthquake; None if there is none."""
    return next((start_around(events, row, count) for row in largest_events(events).values()), None)


def shortly_after(events: Events, row: int) -> str | float:
    """An hour after a dated event, when a first aftershock forecast is usually issued; otherwise at once."""
    time = events.times[row]
    return to_plain(time + 1 / 24 if events.dated else np.nextafter(time, np.inf), events.dated)
