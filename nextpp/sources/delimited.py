"""Delimited text as a table of strings, indexed by line number."""

import csv
import io
import itertools
import re
from collections import Counter

import pandas as pd

from nextpp.errors import NextppError
from nextpp.limits import MAX_EVENTS

_SEPARATORS = ("\t", ";", "|", ",", " ")
_LINES_TO_SNIFF = 300
_FOREIGN_TEXT = re.compile(r"\s*<[?!a-zA-Z]")


def read_table(text: str) -> pd.DataFrame:
    """The header is the first row of names as wide as the data; titles and comments above it are skipped."""
    if _FOREIGN_TEXT.match(text):
        raise NextppError("This file is XML or HTML, which cannot be read. Export the events as CSV.")
    stream = io.StringIO(text, newline=None)
    head = list(itertools.islice(stream, _LINES_TO_SNIFF))
    separator, rows, width = max((_split(head, separator) for separator in _SEPARATORS), key=_regularity)
    skipped = _header_line(rows, width)
    header = [name.strip().lstrip("#").strip() for name in rows[skipped]]
    stream.seek(0)
    for _ in range(skipped):
        stream.readline()
    try:
        table = pd.read_csv(
            stream,
            sep=separator,
            header=None,
            names=range(len(header) + 1),  # one spare, for rows that end in a separator
            index_col=False,
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            nrows=MAX_EVENTS + _LINES_TO_SNIFF,
        )
    except pd.errors.ParserError as error:
        where = re.search(r"(line|row) (\d+)", str(error))
        raise _misshapen(int(where[2]) + skipped + (where[1] == "row") if where else skipped + 1, separator) from None
    table.index += skipped + 1
    blank = (table == "").all(axis=1)
    heading = (table == table.iloc[0]).all(axis=1)
    comment = table[0].str.startswith("#") & (table[len(header) - 1] == "")
    table = table[~(blank | heading | comment)]
    overflowing = table.pop(len(header)).str.strip() != ""
    if overflowing.any():
        raise _misshapen(overflowing.idxmax(), separator)
    table.columns = header
    return table


def _split(lines: list[str], separator: str) -> tuple[str, list[list[str]], int]:
    """The lines' fields under one separator, and the commonest number of them."""
    try:
        rows = [
            next(csv.reader([line.rstrip("\n ")], delimiter=separator, skipinitialspace=True), []) for line in lines
        ]
    except csv.Error:
        raise NextppError("This file is not a table of events. Export the events as CSV.") from None
    filled = [row for row in rows if any(row)]
    if not filled:
        raise NextppError("The file is empty.")
    widths = Counter(len(row) for row in [row for row in filled if not row[0].startswith("#")] or filled)
    return separator, rows, max(widths, key=lambda width: (widths[width], width))


def _regularity(split: tuple[str, list[list[str]], int]) -> tuple[bool, bool]:
    """A separator fits if it cuts rows in two or more under a header. The first that fits wins."""
    _, rows, width = split
    named = any(_is_header(row, width) for row in rows)
    return named and width > 1, named


def _is_header(row: list[str], width: int) -> bool:
    names = [field.strip() for field in row if field.strip()]
    wordy = all(re.search(r"[^\W\d]", name) and not re.match(r"[-+]?\d+[-/.:]\d", name) for name in names)
    return wordy and len(row) >= width - 1 and len(names) >= max(min(2, width), width / 2)


def _header_line(rows: list[list[str]], width: int) -> int:
    """Of the rows of names above the data, the fullest; a comment only if no other is as full."""
    first_data = next(
        (
            line
            for line, row in enumerate(rows)
            if len(row) >= width and all(row[:2]) and not row[0].startswith("#") and re.match(r"\s*[-+]?\d", row[0])
        ),
        len(rows),
    )
    candidates = [line for line, row in enumerate(rows[:first_data]) if _is_header(row, width)]
    if not candidates:
        raise NextppError("The file has no header. Add a first line that names the columns, such as: time,mag")
    return max(candidates, key=lambda line: (min(sum(map(bool, rows[line])), width), not rows[line][0].startswith("#")))


def _misshapen(line: int, separator: str) -> NextppError:
    return NextppError(
        f"Line {line} does not fit the header: it has extra fields or an unclosed quote. "
        f"Put double quotes around any value that contains {separator!r}."
    )
