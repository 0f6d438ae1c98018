"""Delimited text as a table of strings, indexed by line number."""

import csv
import io
import itertools
import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from nextpp.errors import NextppError
from nextpp.limits import LimitError, check_blanks, check_columns, check_lines
from nextpp.sources import spaced
from nextpp.sources.grid import ROWS_TO_SNIFF, Row, find_header, name_columns, no_header, usual_width

LARGE_BYTES = 2**18
_SEPARATORS = ("\t", ";", "|", ",", " ")
_ZMAP = ("longitude", "latitude", "year", "month", "day", "magnitude", "depth", "hour", "minute", "second")


class _Layout(NamedTuple):
    separator: str
    header: Row
    lines_above: int  # the data, the header included
    width: int


def read_delimited(text: str) -> pd.DataFrame:
    if not text or text.isspace():
        raise NextppError("The file is empty.")
    text = text.replace("\0", "").replace("\r\r\n", "\n")
    check_lines(max(text.count("\n"), text.count("\r")))
    lines = io.StringIO(text, newline=None).readlines()
    layout = _find_layout(lines)
    if layout is None:
        raise no_header()
    body = lines[layout.lines_above :]
    rows: dict[int, Row]
    if layout.separator == " ":
        rows = dict(enumerate(spaced.rows(body, layout.header), layout.lines_above + 1))
    else:
        rows = _separated(body, layout)
    return name_columns(_cells(rows, len(layout.header)), layout.header)


def read_regular(content: bytes) -> pd.DataFrame | None:
    """The same table ten times sooner, by Arrow; None unless the file is large UTF-8 with a full row on every line."""
    if len(content) < LARGE_BYTES:
        return None
    blocks = np.array_split(np.frombuffer(content, np.uint8), len(content) // 2**18 + 1)
    lines = sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks) + (not content.endswith(b"\n"))
    check_lines(lines)
    head = content[: 2**18].decode("utf-8-sig", "replace")
    layout = None if re.search('[\0\ufffd](?!$)|\r(?!\n|$)|[,;|\t] "', head) else _find_layout(head.split("\n"))
    if layout is None or layout.separator == " ":
        return None
    names = [str(column) for column in range(layout.width)]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(content),
            arrow_csv.ReadOptions(column_names=names, skip_rows=layout.lines_above, block_size=2**22),
            arrow_csv.ParseOptions(delimiter=layout.separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    if layout.lines_above + len(table) != lines:  # a quoted line break, or a stray quote
        return None
    numbers = pd.RangeIndex(layout.lines_above + 1, lines + 1, name="line")
    return name_columns(table.to_pandas().set_axis(range(layout.width), axis=1).set_axis(numbers), layout.header)


def _find_layout(lines: list[str]) -> _Layout | None:
    """The separator is the one under which a row names the most known columns; the earlier listed, in a tie."""
    head = [line[: csv.field_size_limit() // 2].replace("\r", "").rstrip("\n") for line in lines[:ROWS_TO_SNIFF]]
    found = []
    for separator in (each for each in _SEPARATORS if each in "\t " or any(each in line for line in head)):
        rows = [_fields(line, separator) for line in head]
        width = usual_width(rows)
        if header := find_header(rows, width):
            (roles, names, _), position = header
            # Nearly any text has spaces, so they beat only a separator under which no column is known.
            rank = roles if separator != " " else 0.5 if roles > 1 else -1
            found.append(((width > 1 and names > 1, rank), _Layout(separator, rows[position], position + 1, width)))
    (_, rank), layout = max(found, key=lambda each: each[0], default=((False, 0), None))
    if rank <= 0 and _is_zmap(rows):
        return _Layout(" ", [*_ZMAP, *["uncertainty"] * width][:width], 0, width)
    if layout:
        check_columns(max(layout.width, len(layout.header)))
    return layout


def _fields(line: str, separator: str) -> list[str]:
    if separator == " ":
        return spaced.fields(line)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _separated(lines: list[str], layout: _Layout) -> dict[int, Row]:
    reader, start = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True), 0
    rows: dict[int, Row] = {}
    try:
        for row in reader:
            if reader.line_num > start + 1:  # a quoted line break, or a stray quote that has swallowed rows
                list(csv.reader(lines[start : reader.line_num], reader.dialect, strict=True))
            rows[layout.lines_above + start + 1], start = tuple(row), reader.line_num
    except csv.Error:
        number, longest = layout.lines_above + start + 1, csv.field_size_limit()
        if len(lines[start]) > longest:
            raise LimitError(f"Line {number} is past the limit of {longest:,} characters in a field.") from None
        raise NextppError(f"Line {number} opens a quotation that is never closed.") from None
    return rows


def _cells(rows: dict[int, Row], names: int) -> pd.DataFrame:
    """From the rows by line. Of the fields past the names, those after the first are joined."""
    check_blanks(len(rows), names, sum(map(len, rows.values())))
    cut = (row if len(row) <= names + 2 else (*row[: names + 1], "".join(row[names + 1 :])) for row in rows.values())
    columns, numbers = list(itertools.zip_longest(*cut, fillvalue="")), pd.Index(list(rows), name="line")
    return pd.DataFrame(dict(enumerate(columns or [[""] * len(numbers)])), numbers, dtype=str)


def _is_zmap(rows: list[list[str]]) -> bool:
    """ZMAP has no header: longitude, latitude, year, month, day, magnitude, depth, hour, minute and perhaps more."""
    try:
        numbers = [[float(field) for field in row] for row in rows if row and not row[0].startswith(("#", "%"))]
    except ValueError:
        return False
    return bool(numbers) and all(
        len(row) >= 9 and not (abs(row[1]) > 90 or row[2] < 100 or row[3] > 12 or row[4] > 31 or row[7] > 24)
        for row in numbers
    )
