"""A table with a row for each event, as events."""

from dataclasses import replace

import pandas as pd

from nextpp.errors import NextppError
from nextpp.events.catalog import Events, Source
from nextpp.limits import MAX_EVENTS, MAX_MARKS, check_limit
from nextpp.sources.columns import choose_columns
from nextpp.sources.values import as_text, read_numbers, read_times

_PLAUSIBLE_MAGNITUDES = (-8, 10)  # outside lie placeholders such as -9.99 and 99
_NOT_EARTHQUAKES = (
    r"(?i)blast|explosion|quarry|nuclear|sonic|collapse|slide|avalanche|meteor|crash|thunder|ice.?quake|not.existing"
    r"|^(?:qb|ex|nt|sn)$"
)


def events_from_table(table: pd.DataFrame, source: Source, remembered: Source | None = None) -> Events:
    """`table` is indexed by line. A table with the `remembered` header is read as that source was."""
    check_limit(len(table), MAX_EVENTS, "events", "Cut the file to a shorter period.")
    header = tuple(str(name) for name in table.columns)
    options = source.options
    if remembered is not None and remembered.header == header:
        options = options.over(replace(remembered.options, mc=None, region=None))
    positions = choose_columns(header, options)
    if table.empty:
        raise NextppError("The file has a header but no events.")
    raw = {role: table.iloc[:, position] for role, position in positions.items()}

    times, time_unit = read_times(raw["time"], raw.get("date"), options)
    rows = pd.DataFrame({"time": times})
    if "magnitude" in raw:
        magnitudes = read_numbers(raw["magnitude"])
        rows["magnitude"] = magnitudes.where(magnitudes.between(*_PLAUSIBLE_MAGNITUDES))
    else:
        rows["mark"] = _read_labels(raw["mark"]) if "mark" in raw else "event"
    if "sequence" in raw:
        rows["sequence"] = _read_labels(raw["sequence"])
    rows, dropped, notices = _drop_unreadable(rows, raw)

    for role in ("mark", "sequence"):
        if role in rows:
            rows[role] = pd.Categorical(rows[role], _natural_order(rows[role]))
    if "mark" in rows:
        advice = f"Is {header[positions.get('mark', 0)]!r} the mark? Choose another with --mark-column, or merge marks."
        check_limit(len(rows["mark"].cat.categories), MAX_MARKS, "marks", advice)
    for role in ("latitude", "longitude", "depth_km"):
        if role in raw:
            rows[role] = read_numbers(raw[role])
    if "event_type" in raw:
        rows["event_type"] = as_text(raw["event_type"])

    # Ordering by mark first settles ties, so that the order of a file's rows changes nothing.
    rows = rows.sort_values(rows.columns[1], kind="stable")
    columns = {role: header[position] for role, position in positions.items()}
    source = replace(source, options=options, header=header, columns=columns)
    events = Events.from_table(rows, time_unit, source).noting(*notices, dropped=dropped)
    if "event_type" in raw:
        events = events.drop(events.table["event_type"].str.contains(_NOT_EARTHQUAKES).to_numpy(), "not earthquakes")
    return events.filter(mc=options.mc, region=options.region)


def _read_labels(column: pd.Series) -> pd.Series:
    text = (
        as_text(column).str.normalize("NFC").str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    )  # whole numbers saved as floats
    return text.where(text != "")


def _natural_order(labels: pd.Series) -> list[str]:
    """Alphabetical, with a closing number counted as a number: case 2 comes before case 10."""
    digits = "0123456789"
    return sorted(labels.unique().tolist(), key=lambda label: (label.rstrip(digits), len(label), label))


def _drop_unreadable(rows: pd.DataFrame, raw: dict[str, pd.Series]) -> tuple[pd.DataFrame, dict[str, int], list[str]]:
    """Drop and report rows that lack a value. When most do, the column is the wrong one."""
    dropped, notices = {}, []
    for role in rows.columns:
        lines = rows.index[rows[role].isna()]
        if not len(lines):
            continue
        if len(lines) > len(rows) / 2:
            raise NextppError(
                f"Most rows have no readable {role} in column {raw[role].name!r}: line {lines[0]} has "
                f"{as_text(raw[role].loc[lines[:1]]).iloc[0][:60]!r}. Name the right column with --{role}-column"
                + (", and --date-column if the date stands apart." if role == "time" else ".")
            )
        dropped[f"without a readable {role}"] = len(lines)
        shown = ", ".join(map(str, lines[:8])) + (f" and {len(lines) - 8:,} more" if len(lines) > 8 else "")
        notices.append(f"Left out for want of a readable {role}: line{'s' if len(lines) > 1 else ''} {shown}.")
        rows = rows.drop(lines)
    return rows, dropped, notices
