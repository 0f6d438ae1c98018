"""Which rows each filter leaves out, and why."""

from collections.abc import Iterable

import pandas as pd

from nextpp.errors import NextppError
from nextpp.events.options import ReadOptions
from nextpp.events.times import Flags, Floats, format_time, parse_time

Exclusions = Iterable[tuple[Flags, str]]  # rows to leave out, and why
MAGNITUDE_TOLERANCE = 1e-6  # 2.5 stored as 2.4999999 is still 2.5

_NEEDS = {
    "region": ("latitude", "longitude"),
    "circle": ("latitude", "longitude"),
    "min_depth": ("depth_km",),
    "max_depth": ("depth_km",),
    "mc": ("magnitude",),
    "max_magnitude": ("magnitude",),
}


def applies(name: str, table: pd.DataFrame) -> bool:
    """Whether the table has what the filter of that name looks at."""
    return all(column in table and (table.empty or table[column].notna().any()) for column in _NEEDS.get(name, ()))


def exclusions(table: pd.DataFrame, times: Floats, options: ReadOptions) -> Exclusions:
    for name in options.filters:
        if not applies(name, table):
            lacking = " and ".join(_NEEDS[name]).removesuffix("_km")
            raise NextppError(f"These events have no {lacking}, so --{name.replace('_', '-')} cannot be applied.")
    dated = table["time"].dtype.kind == "M"
    if options.start is not None:
        start = parse_time(options.start, dated)
        yield times < start, f"before {format_time(start, dated)}"
    if options.end is not None:
        end = parse_time(options.end, dated)
        yield times >= end, f"from {format_time(end, dated)} on"
    for name, area in (("region", options.region), ("circle", options.circle)):
        if area is not None:
            yield table[["latitude", "longitude"]].isna().any(axis=1).to_numpy(), "without a location"
            yield ~area.holds(table["latitude"].to_numpy(), table["longitude"].to_numpy()), f"outside the {name} {area}"
    if options.min_depth is not None or options.max_depth is not None:
        depths = table["depth_km"]
        yield depths.isna().to_numpy(), "without a depth"
        if options.min_depth is not None:
            yield depths.to_numpy() < options.min_depth, f"shallower than {options.min_depth:g} km"
        if options.max_depth is not None:
            yield depths.to_numpy() > options.max_depth, f"deeper than {options.max_depth:g} km"
    if options.mc is not None:
        yield table["magnitude"].to_numpy() < options.mc - MAGNITUDE_TOLERANCE, f"below M{options.mc:g}"
    if options.max_magnitude is not None:
        yield (
            table["magnitude"].to_numpy() > options.max_magnitude + MAGNITUDE_TOLERANCE,
            f"above M{options.max_magnitude:g}",
        )
