"""Changes to a sequence that never happened."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from nextpp.analysis.window import Window
from nextpp.errors import NextppError, listing
from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.events.times import Moment, parse_time, to_axis

LARGEST_MAGNITUDE = 10.0

Kind = float | str  # a magnitude for earthquakes, and otherwise a mark


class Edited(NamedTuple):
    events: Events
    taken: np.ndarray  # the rows of the original table that were removed or changed
    given: np.ndarray  # the rows of the new table that were changed or added


def edit(
    window: Window, remove: Iterable[int], change: Mapping[int, Kind], add: Iterable[tuple[Moment, Kind]]
) -> Edited:
    """The window's whole sequence, edited. Events are named by their numbers, from 1."""
    events, description = window.events, window.history.process.description
    table, column = events.table, "magnitude" if events.seismic else "mark"
    removed, changed = _table_rows(window, remove), _table_rows(window, change)
    added = [(parse_time(time, events.dated), kind) for time, kind in add]
    if not len(removed) + len(changed) + len(added):
        raise NextppError("Remove, change or add at least one event.")
    if len(np.intersect1d(removed, changed)):
        raise NextppError("An event cannot be both removed and changed.")

    # A new event copies its other columns from a neighbour, so that it passes the same filters.
    times = np.array([time for time, _ in added])
    neighbours = (np.searchsorted(events.times, times, "right") - 1).clip(min=0)
    new = table.iloc[neighbours].assign(time=to_axis(times, events.dated))
    table = pd.concat([table, new], ignore_index=True) if added else table.copy()
    given = np.append(changed, np.arange(len(events), len(table)))
    kinds = [_checked(kind, description) for kind in (*change.values(), *(kind for _, kind in added))]
    if not events.seismic:
        table["mark"] = table["mark"].cat.set_categories(table["mark"].cat.categories.union(kinds, sort=False))
    table.loc[given, column] = kinds
    table = table.drop(index=removed).sort_values("time", kind="stable")
    if table.empty:
        raise NextppError("That leaves no event. Keep at least one.")
    edited = replace(events, table=table.reset_index(drop=True), watched_until=events.last_known)
    return Edited(edited, np.union1d(removed, changed), np.flatnonzero(table.index.isin(given)))


def possible_marks(description: Description) -> list[str]:
    """The marks that an event of a log can be given. The pool of rare marks is offered as its members."""
    pooled = description.vocabulary.pooled
    return [*(description.marks[:-1] if pooled else description.marks), *pooled]


def moment_in(events: pd.DataFrame, share: float) -> Moment:
    """The time that lies a share of the way from the first of the events to the last."""
    first, last = events["time"].iloc[[0, -1]]
    return first + (last - first) * share


def _table_rows(window: Window, numbers: Iterable[int]) -> np.ndarray:
    rows, chosen = window.history.sequences.table_rows, list(numbers)
    for number in chosen:
        if not (isinstance(number, int | np.integer) and 1 <= number <= len(rows)):
            raise NextppError(f"There is no event {number!r}. This sequence has events 1 to {len(rows):,}.")
    return rows[np.array(chosen, np.int64) - 1]


def _checked(kind: Kind, description: Description) -> Kind:
    if description.law is None:
        if str(kind) not in (marks := possible_marks(description)):
            raise NextppError(f"The model does not know the mark {str(kind)!r}. It knows {listing(marks)}.")
        return str(kind)
    magnitude = math.nan if isinstance(kind, str) else float(kind)
    if not description.law.mc <= magnitude <= LARGEST_MAGNITUDE:
        raise NextppError(f"Give a magnitude from {description.law.mc:g} to {LARGEST_MAGNITUDE:g}, not {kind!r}.")
    return magnitude
