"""The tables of one or more files, as one set of clean events."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd

from nextpp.errors import NextppError, listing
from nextpp.events.catalog import Events, Source
from nextpp.events.cleaning import clean
from nextpp.limits import check_events, check_marks
from nextpp.sources.formats import Opened, as_bulletin
from nextpp.sources.tabular import Rows, read_rows


@contextmanager
def naming(name: str, among: int) -> Iterator[None]:
    """Say which file a refusal is about, when there are several."""
    try:
        yield
    except NextppError as error:
        if among > 1:
            raise NextppError(f"In {name!r}: {error}") from error
        raise


def merge(files: Sequence[Opened], source: Source, remembered: Source | None) -> Events:
    """A table with the `remembered` header is read as that source was."""
    header = () if files[0].table is None else tuple(map(str, files[0].table.columns))
    if remembered is not None and remembered.header == header:
        source = replace(source, options=source.options.over(remembered.options.layout))
    check_events(sum(len(file.table) for file in files if file.table is not None))
    parts: list[Rows] = []
    notices, dropped = [], Counter[str]()
    empty = [file.name for file in files if file.table is not None and file.table.empty]
    if 0 < len(empty) < len(files):
        files = [file for file in files if file.table is None or not file.table.empty]
        notices.append(f"Files with no events were skipped: {listing(empty)}.")
    for file in files:
        with naming(file.name, len(files)):
            part = _rows(file, source)
        if parts and _kind(part) != _kind(parts[0]):
            raise NextppError(
                f"Cannot merge {file.name!r}, with {_kind(part)}, and {files[0].name!r}, with {_kind(parts[0])}."
            )
        parts.append(part)
        dropped.update(part.dropped)
        notices += [f"In {file.name!r}: {notice}" if len(files) > 1 else notice for notice in part.notices]

    frame = pd.concat([part.frame for part in parts], ignore_index=True)
    if "mark" in frame:
        advice = f"Is {parts[0].columns.get('mark')!r} the mark? Choose another with --mark-column, or merge marks."
        check_marks(frame["mark"].nunique(), advice)
    for role in {"mark", "sequence"} & set(frame):
        frame[role] = _in_natural_order(frame[role])
    source = replace(source, header=header, columns=parts[0].columns)
    owners = np.repeat(np.arange(len(parts)), [len(part.frame) for part in parts])
    return clean(frame, owners, parts[0].time_unit, source).noting(*notices, dropped=dropped)


def _rows(file: Opened, source: Source) -> Rows:
    if file.table is None:
        raise NextppError("A benchmark's sequences cannot be merged with other kinds of file.")
    try:
        return read_rows(file.table, source.options)
    except NextppError as refusal:
        return _rows(as_bulletin(file.name, file.text_content, refusal), source)


def _kind(rows: Rows) -> str:
    times = "dates" if rows.frame["time"].dtype.kind == "M" else "numeric times"
    return f"{times}, {rows.frame.columns[1]}s and {'' if 'sequence' in rows.frame else 'no '}sequence ids"


def _in_natural_order(labels: pd.Series) -> pd.Categorical:
    """Alphabetical, with a closing number counted as a number: case 2 comes before case 10."""
    codes, distinct = pd.factorize(labels)
    order = sorted(distinct.tolist(), key=lambda label: (label.rstrip("0123456789"), len(label), label))
    return pd.Categorical.from_codes(codes, distinct).reorder_categories(order)
