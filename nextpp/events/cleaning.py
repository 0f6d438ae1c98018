"""What is taken out of every catalog: old revisions, repeats across files, and things that are not earthquakes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nextpp.events.catalog import Events
from nextpp.events.places import distance_km
from nextpp.events.times import Flags

_NOT_EARTHQUAKES = (
    r"blast|explosion|quarry|nuclear|sonic|collapse|slide|avalanche|meteor|crash|thunder|ice ?quake|acoustic|noise"
    r"|rock ?burst|road cut|debris|eruption|not existing|not locatable|outside of network|duplicate"
    r"|^(?:qb|ex|nt|sn|sh|ls|rs|bc|th|mi|[ks][mhxnr])$"  # the codes of ANSS networks and of the ISC
)
_REVISION_DAYS = 10 / 1_440  # the most that a revision moves an event's time, where nothing else vouches for its id
NEAR_SECONDS, NEAR_KM, NEAR_MAGNITUDE = 3.0, 30.0, 0.5


def clean(events: Events) -> Events:
    """The table comes with each row's `file` and its `order` of reading, which this uses up."""
    if "id" in events.table:
        events = _drop_revisions(events)
    if events.table["file"].any():
        events = events.drop(_repeated_in_another_file(events.table), "repeated in another file")
    events = replace(events, table=events.table.drop(columns=["file", "order"]))
    if "event_type" in events.table and not events.source.options.keep_all_types:
        events = _drop_other_types(events)
    return _flag_near_duplicates(events) if events.seismic and events.dated else events


def _drop_revisions(events: Events) -> Events:
    table = events.table
    rows = table[table.duplicated(["sequence", "id"], keep=False)]
    rows = rows[
        rows["id"].str.match(r".") & ~rows["id"].str.fullmatch(r"(?i)\d[.,]?\d*e\+\d+")
    ]  # rounded by a spreadsheet
    if rows.empty:
        return events
    rows = rows.assign(days=events.times[rows.index]).reindex(columns=["sequence", "id", "days", "updated", "order"])
    # Row numbers and other agencies' ids can coincide, so rows far apart in time are different events.
    reach = np.where(rows["updated"].notna(), 1.0, _REVISION_DAYS)
    starts = ~(rows.groupby(["sequence", "id"], observed=True)["days"].diff() <= reach)
    rows["event"] = starts.groupby([rows["sequence"], rows["id"]], observed=True).cumsum()
    ordered = rows.sort_values(["updated", "order"], na_position="first")
    superseded = ordered.index[ordered.duplicated(["sequence", "id", "event"], keep="last")]
    return events.drop(table.index.isin(superseded), "replaced by a later row with the same id")


def _repeated_in_another_file(table: pd.DataFrame) -> Flags:
    """Rows that agree exactly. Within one file they may be real, so each file's n-th copy matches only an n-th."""
    same = [name for name in ("sequence", "time", "mark", "magnitude", "latitude", "longitude") if name in table]
    copy = table.groupby(["file", *same], observed=True, dropna=False).cumcount()
    return table[same].assign(copy=copy).duplicated().to_numpy()


def _drop_other_types(events: Events) -> Events:
    codes, written = pd.factorize(events.table["event_type"].fillna(""))
    kinds = pd.Series(written, dtype=str).str.lower().str.replace(r"[\s_]+", " ", regex=True)
    unwanted = kinds[kinds.str.contains(_NOT_EARTHQUAKES)]
    return events.drop_each(
        (np.isin(codes, group.index), f"of type {kind}") for kind, group in unwanted.groupby(unwanted)
    )


def _flag_near_duplicates(events: Events) -> Events:
    """Flags the later of two rows that may be one earthquake, as two agencies would report it."""
    table, seconds = events.table, events.times * 86_400
    flags = np.zeros(len(table), bool)
    if (np.round(seconds[:1_000]) % 60).any():  # whole minutes cannot tell neighbours from repeats
        ids, sizes = table["sequence"].cat.codes.to_numpy(), table["magnitude"].to_numpy()
        places = table.reindex(columns=["latitude", "longitude"]).to_numpy()
        for lag in (1, 2, 3):
            later = lag + np.flatnonzero((seconds[lag:] - seconds[:-lag] <= NEAR_SECONDS) & (ids[lag:] == ids[:-lag]))
            apart = distance_km(*places[later].T, *places[later - lag].T) > NEAR_KM
            flags[later] |= ~apart & (np.abs(sizes[later] - sizes[later - lag]) <= NEAR_MAGNITUDE)
    events = replace(events, table=table.assign(near_duplicate=flags))
    return events.drop(flags, "near-duplicates") if events.source.options.drop_near_duplicates else events
