"""Which column holds what."""

import re
from collections.abc import Sequence

from nextpp.errors import NextppError, listing
from nextpp.events.options import NO_COLUMN, ReadOptions

# For each role, groups of names from the most to the least telling. Two matches within a group are a tie.
_NAMES = {
    "time": (
        "time origintime eventtime datetime timestamp timestring timesincestart",
        "t timestamps times ts epoch",
    ),
    "date": ("date origindate eventdate",),
    "magnitude": ("mag magnitude magnitudes", "mw", "m ml"),
    "mark": (
        "mark marks",
        "activity conceptname",
        "eventtype typeevent",
        "type",
        "event eventname category label kind action",
    ),
    "sequence": ("sequence sequenceid seq seqid seqidx", "case caseid caseconceptname traceid", "session sessionid"),
    "latitude": ("latitude lat",),
    "longitude": ("longitude lon long lng",),
    "depth_km": ("depth depthkm",),
    "event_type": ("type eventtype",),
}
_SUGGESTS_TIME = re.compile(r"time|date|created|occurred")


def choose_columns(header: Sequence[str], options: ReadOptions) -> dict[str, int]:
    """The position of each role's column: the one that the user named, or else a guess from the header."""
    chosen: dict[str, int] = {}
    named = {role: getattr(options, f"{role}_column") for role in ("time", "date", "magnitude", "mark", "sequence")}
    if named["magnitude"] and named["mark"]:
        raise NextppError("Name either a magnitude column or a mark column, not both.")
    for role, name in named.items():
        if name is not None and (position := _find(header, name, role)) is not None:
            chosen[role] = position

    def guess(role: str) -> None:
        if named.get(role) is None and (position := _guess(header, role, set(chosen.values()))) is not None:
            chosen[role] = position

    for role in ("time", "date", "sequence", "latitude", "longitude"):
        guess(role)
    if "time" not in chosen:
        chosen["time"] = chosen.pop("date") if "date" in chosen else _guess_time(header)
    if named["mark"] is None:
        guess("magnitude")
    if "magnitude" in chosen:
        guess("depth_km")
        guess("event_type")
    elif named["mark"] is None:
        chosen["mark"] = _guess_mark(header, chosen)
    return chosen


def _key(name: str) -> str:
    """A name without its case, punctuation, bracketed unit or trailing UTC."""
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]+", "", name.casefold()).removesuffix("utc")


def _find(header: Sequence[str], name: str, role: str) -> int | None:
    for spell in (str, str.casefold):
        names = [spell(column) for column in header]
        if spell(name.strip()) in names:
            return names.index(spell(name.strip()))
    if name == NO_COLUMN and role != "time":
        return None
    raise NextppError(f"There is no column {name!r} to read the {role} from. The columns are {listing(header, 30)}.")


def _guess(header: Sequence[str], role: str, taken: set[int]) -> int | None:
    keys = [_key(name) for name in header]
    for group in _NAMES[role]:
        matches = [position for position, key in enumerate(keys) if key in group.split() and position not in taken]
        if matches:
            return _only(header, matches, role) if hasattr(ReadOptions, f"{role}_column") else matches[0]
    return None


def _guess_time(header: Sequence[str]) -> int:
    keys = [_key(name) for name in header]
    matches = [position for position, key in enumerate(keys) if _SUGGESTS_TIME.search(key) and "update" not in key]
    if not matches:
        raise NextppError(f"No column looks like a time. Name it with --time-column: one of {listing(header, 30)}.")
    return _only(header, matches, "time")


def _guess_mark(header: Sequence[str], chosen: dict[str, int]) -> int:
    """A column with a mark's name, or the only column left. A catalog that lacks its magnitudes gets neither."""
    taken = set(chosen.values())
    left = [position for position, name in enumerate(header) if name and position not in taken]
    if "latitude" not in chosen or _guess(header, "depth_km", taken) is None:
        position = _guess(header, "mark", taken)
        if position is not None:
            return position
        if len(left) == 1:
            return left[0]
    raise NextppError(
        "No column looks like a magnitude or a mark. Name it with --magnitude-column or --mark-column: one of "
        f"{listing(header, 30)}. For events of a single kind, use --mark-column {NO_COLUMN}."
    )


def _only(header: Sequence[str], matches: list[int], role: str) -> int:
    if len(matches) > 1:
        raise NextppError(
            f"More than one column could be the {role}: {listing(header[position] for position in matches)}. "
            f"Choose with --{role}-column, or rename one if their names are the same."
        )
    return matches[0]
