"""What is taken out of every catalog: old revisions, repeats across files, and things that are not earthquakes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nextpp.events.catalog import Events, Source
from nextpp.events.filters import Exclusions
from nextpp.events.places import distance_km
from nextpp.events.times import Flags, Ints

_NOT_EARTHQUAKES = (
    r"blast|quarry|nuclear|sonic|collapse|slide|avalanche|meteor|crash|thunder|ice ?quake|acoustic|noise"
    r"|rock ?burst|road cut|debris|eruption|not existing|not locatable|outside of network|duplicate"
    r"|other event|anthropogenic|not an earthquake|explos|spreng|voladura"
    r"|^(?:qb|ex|nt|sn|sh|ls|rs|bc|th|mi|[ks][mhxnr])$"  # the codes of ANSS networks and of the ISC
)
_REVISION_DAYS = 10 / 1_440  # the most that a revision moves an event's time, where nothing else vouches for its id
_REVISION_KM = 300.0
_MOST_TYPES = 30  # to count one by one
NEAR_SECONDS, NEAR_KM, NEAR_MAGNITUDE = 3.0, 30.0, 0.5


def clean(table: pd.DataFrame, files: Ints, time_unit: str, source: Source) -> Events:
    """`table` has its rows as they were read, and `files` says which file each came from."""
    superseded = _superseded(table) if "id" in table else np.zeros(len(table), bool)
    exclusions = [(superseded, "replaced by a later row with the same id")]
    if files.any():
        exclusions.append(
            (_repeated_in_another_file(table.assign(superseded=superseded), files), "repeated in another file")
        )
    if "event_type" in table and not source.options.keep_all_types:
        exclusions += _other_types(table["event_type"])
    events = Events.from_table(table.assign(file=files), time_unit, source, exclusions, order_ties=True)
    files = events.table.pop("file").to_numpy()
    if not (events.seismic and events.dated):
        return events
    return _flag_near_duplicates(_drop_copies(_drop_second_reports(events, files) if files.any() else events))


def _superseded(table: pd.DataFrame) -> Flags:
    """Rows with a later revision: by the time of revision where there is one, and else by the order of rows."""
    rows = table.reindex(columns=["sequence", "id", "time", "updated", "latitude", "longitude"])
    rows = rows[_may_repeat(table["id"].fillna(""))]
    rounded = rows["id"].str.fullmatch(r"(?i)\d[.,]?\d*e\+\d+")  # by a spreadsheet, which makes ids coincide
    rows = rows[rows["id"].str.match(".") & ~rounded].sort_values("time")
    same_id = [rows["id"], rows["sequence"].astype(str).fillna("")]
    # Row numbers and other agencies' ids can coincide too, so rows far apart are different events.
    reach = np.where(rows["updated"].notna(), 1.0, _REVISION_DAYS)
    steps = rows["time"].groupby(same_id).diff()
    near = steps / pd.Timedelta(days=1) <= reach if steps.dtype.kind == "m" else steps == 0
    before = rows[["latitude", "longitude"]].groupby(same_id).shift()
    near &= ~(distance_km(rows["latitude"], rows["longitude"], before["latitude"], before["longitude"]) > _REVISION_KM)
    rows["event"] = (~near).groupby(same_id).cumsum()
    ordered = rows.sort_index().sort_values("updated", kind="stable", na_position="first")
    flags = np.zeros(len(table), bool)
    flags[ordered.index[ordered.duplicated(["sequence", "id", "event"], keep="last")]] = True
    return flags


def _may_repeat(ids: pd.Series) -> Flags:
    """Ids whose last eight bytes recur. Sorting those as numbers is ten times quicker than hashing the text."""
    tails = pc.binary_slice(pa.array(ids.str.pad(8)).cast(pa.binary()), -8).cast(pa.binary(8))
    numbers = np.frombuffer(pa.chunked_array(tails).combine_chunks().buffers()[1], np.uint64, len(ids))
    ordered = np.sort(numbers)
    return pd.Series(numbers).isin(ordered[1:][ordered[1:] == ordered[:-1]]).to_numpy()


def _repeated_in_another_file(table: pd.DataFrame, files: Ints) -> Flags:
    """Rows that agree exactly. Within one file they may be real, so each file's n-th copy matches only an n-th."""
    same = list(
        table.columns.intersection(["sequence", "time", "mark", "magnitude", "latitude", "longitude", "superseded"])
    )
    copy = table.groupby([files, *same], observed=True, dropna=False).cumcount()
    return table[same].assign(copy=copy).duplicated().to_numpy()


def _other_types(types: pd.Series) -> Exclusions:
    codes, written = pd.factorize(types)
    kinds = pd.Series(written, dtype=str).str.lower().str.replace(r"[\s_]+", " ", regex=True)
    unwanted = kinds[kinds.str.contains(_NOT_EARTHQUAKES)]
    reasons = ("of type " + unwanted.str[:60]).where(unwanted.isin(unwanted.unique()[:_MOST_TYPES]), "of other types")
    return ((np.isin(codes, group.index), str(reason)) for reason, group in reasons.groupby(reasons))


def _has_seconds(events: Events) -> bool:
    """Whole minutes cannot tell neighbours from repeats."""
    return bool((np.round(events.times[:1_000] * 86_400) % 60).any())


def _drop_copies(events: Events) -> Events:
    """No two earthquakes share their second, their place and their size."""
    if not (events.located and _has_seconds(events)):
        return events
    tied, flags = np.flatnonzero(np.diff(events.times) == 0), np.zeros(len(events), bool)
    rows = np.union1d(tied, tied + 1)
    facts = events.table.iloc[rows].filter(["sequence", "time", "latitude", "longitude", "depth", "magnitude", "id"])
    flags[rows] = facts.duplicated() & facts["latitude"].notna()
    return events.drop([(flags, "copies of an earlier row")])


def _near_pairs(events: Events) -> tuple[Ints, Ints]:
    """The earlier and the later of each two rows that may be one earthquake, as two agencies would report it."""
    table, seconds = events.table, events.times * 86_400
    ids, sizes = table["sequence"].cat.codes.to_numpy(), table["magnitude"].to_numpy()
    places = table.reindex(columns=["latitude", "longitude"]).to_numpy()
    pairs = [np.empty((2, 0), np.int64)]
    if _has_seconds(events):
        for lag in (1, 2, 3):
            later = lag + np.flatnonzero((seconds[lag:] - seconds[:-lag] <= NEAR_SECONDS) & (ids[lag:] == ids[:-lag]))
            apart = distance_km(*places[later].T, *places[later - lag].T) > NEAR_KM
            later = later[~apart & (np.abs(sizes[later] - sizes[later - lag]) <= NEAR_MAGNITUDE)]
            pairs.append(np.array([later - lag, later]))
    earlier, later = np.hstack(pairs)
    return earlier, later


def _drop_second_reports(events: Events, files: Ints) -> Events:
    """Real neighbours mostly share a file. Where most do not, the files overlap, and the first one's rows are kept."""
    earlier, later = _near_pairs(events)
    across = files[earlier] != files[later]
    flags = np.zeros(len(events), bool)
    if across.sum() > 2 * (~across).sum():
        flags[np.where(files[earlier] > files[later], earlier, later)[across]] = True
    return events.drop([(flags, "also reported in an earlier file")])


def _flag_near_duplicates(events: Events) -> Events:
    flags = np.zeros(len(events), bool)
    flags[_near_pairs(events)[1]] = True
    events = replace(events, table=events.table.assign(near_duplicate=flags))
    return events.drop([(flags, "near-duplicates")]) if events.source.options.drop_near_duplicates else events
