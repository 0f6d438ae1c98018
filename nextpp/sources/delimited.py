"""Delimited text as a table of strings, indexed by line number."""

import csv
import io
import itertools
import re
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from nextpp.errors import NextppError
from nextpp.limits import check_lines
from nextpp.sources.grid import ROWS_TO_SNIFF, Row, find_header, name_columns, no_header, usual_width
from nextpp.sources.names import role_of

_SEPARATORS = ("\t", ";", "|", ",", " ")
_ZMAP = ("longitude", "latitude", "year", "month", "day", "magnitude", "depth", "hour", "minute", "second")


def read_delimited(text: str) -> pd.DataFrame:
    """The separator is the one under which a row names the most known columns; the earlier listed, in a tie."""
    text = text.replace("\0", "")
    if "\r" in text:
        text = re.sub(r"\r*\n|\r", "\n", text)
    if not text or text.isspace():
        raise NextppError("The file is empty.")
    check_lines(text.count("\n"))
    head = text[: 2**21].split("\n")[:ROWS_TO_SNIFF]
    splits = {separator: [_fields(line, separator) for line in head] for separator in _SEPARATORS}
    found = {}
    for separator, rows in splits.items():
        width = usual_width(rows)
        if header := find_header(rows, width):
            (roles, names, _), position = header
            found[separator] = ((width > 1 and names > 1, roles), position, width)
    separator = max(found, key=lambda each: found[each][0], default=" ")
    if _is_zmap(splits[" "]) and (not found or found[separator][0][1] < 2):
        width = usual_width(splits[" "])
        return _spaced(text, [*_ZMAP, *["uncertainty"] * width][:width], 0)
    if not found:
        raise no_header()

    _, position, width = found[separator]
    header_row, body = splits[separator][position], text[sum(len(line) + 1 for line in head[: position + 1]) :]
    if separator == " ":
        return _spaced(body, header_row, position + 1)
    cells = _parse_regular(body, separator, width)
    cells = _parse(body, separator, position + 1) if cells is None else cells.set_axis(cells.index + position + 2)
    return name_columns(cells.rename_axis("line"), header_row)


def _fields(line: str, separator: str) -> list[str]:
    if separator == " ":
        # A unit in brackets belongs to the name before it, and a comment's sign to the word after it.
        return [field.strip('"') for field in re.findall(r'"[^"]*"|(?:[#%]+\s*)?\S+(?:\s*[(\[][^()\[\]]*[)\]])?', line)]
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True), [])


def _parse_regular(body: str, separator: str, width: int) -> pd.DataFrame | None:
    """Arrow's reader is ten times quicker, but takes only files with one full row on every line."""
    if f'{separator} "' in body[: 2**20]:
        return None
    names = [str(column) for column in range(width)]
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(body.encode()),
            arrow_csv.ReadOptions(column_names=names),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != body.count("\n") + (not body.endswith("\n")):
        return None
    return table.to_pandas().set_axis(range(width), axis=1)


def _parse(body: str, separator: str, lines_above: int) -> pd.DataFrame:
    lines = io.StringIO(body).readlines()
    reader, rows, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), {}, 0
    try:
        for row in reader:
            if reader.line_num > start + 1:  # a quoted line break, or a stray quote that has swallowed rows
                list(
                    csv.reader(lines[start : reader.line_num], delimiter=separator, skipinitialspace=True, strict=True)
                )
            rows[lines_above + start + 1], start = row, reader.line_num
    except csv.Error:
        raise NextppError(f"Line {lines_above + start + 1} opens a quotation mark that is never closed.") from None
    return _cells(rows.values(), rows)


def _cells(rows: Iterable[Row], lines: Iterable[int]) -> pd.DataFrame:
    columns = list(itertools.zip_longest(*rows, fillvalue=""))
    numbers = list(lines)
    return pd.DataFrame(dict(enumerate(columns or [[""] * len(numbers)])), numbers, dtype=str).rename_axis("line")


def _spaced(body: str, header: Row, lines_above: int) -> pd.DataFrame:
    """Columns set apart by spaces. A blank field would shift the rest, so a short row keeps only its first."""
    roles = [role_of(name) for name in header]
    if "date" not in roles or "time" not in roles:  # one name stands over both the date and the hour
        body = re.sub(r"(\d[-/.]\d+[-/.]\d+)[ \t]+(\d+:\d\d)", r"\1T\2", body)
    rows = [_fields(line, " ") if '"' in line else line.split() for line in body.split("\n")]
    count, free_text = len(header), roles[-1] == "place"
    if free_text:  # the last column may hold any number of words
        rows = [[*row[: count - 1], " ".join(row[count - 1 :])] if len(row) >= count - 1 else row for row in rows]
    rows = [row[:1] if len(row) < count or row[0].startswith("#") else row for row in rows]
    return name_columns(_cells(rows, range(lines_above + 1, lines_above + 1 + len(rows))), header)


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
