"""Spreadsheets."""

import io
import re
import zipfile
from typing import Any

import pandas as pd

from nextpp.errors import NextppError, listing
from nextpp.limits import MAX_CELLS, MAX_FILE_MB, check_columns, check_limit, check_size
from nextpp.sources.grid import ROWS_TO_SNIFF, find_header, name_columns, no_header
from nextpp.sources.names import role_of

_CELL = rb' r="%s"[^<>]*+(?<!/)>'  # with a value, and not a style alone


def read_workbook(content: bytes) -> dict[str, pd.DataFrame]:
    """The sheet with the best header, and any others that hold the same kind of events, by name."""
    sheets, found = _filled_rows(content), {}
    for name, numbered in sheets.items():
        rows = [[_text(value) for value in row] for row in numbered.values()]
        used = max((sum(map(bool, row)) for row in rows[:ROWS_TO_SNIFF]), default=0)
        if header := find_header(rows[:ROWS_TO_SNIFF], used):
            cells = pd.DataFrame(rows, pd.Index(list(numbered), name="row"), dtype=str)
            found[name] = header[0], name_columns(cells.iloc[header[1] + 1 :], rows[header[1]])
    if not found:
        raise no_header()
    best = max(found.values(), key=lambda each: each[0])[1]
    kept = {name: table for name, (_, table) in found.items() if _holds_the_same(table, best)}
    if skipped := [name for name, values in sheets.items() if len(values) > 1 and name not in kept]:
        best.attrs["notices"] = [f"Sheets with other columns were not read: {listing(skipped)}."]
    return kept


def _holds_the_same(table: pd.DataFrame, best: pd.DataFrame) -> bool:
    needed = set(map(role_of, best.columns)) & {"time", "date", "year", "magnitude", "mark", "sequence"}
    return needed <= set(map(role_of, table.columns)) if len(needed) > 1 else table.columns.equals(best.columns)


def _text(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _filled_rows(content: bytes) -> dict[str, dict[int, list[Any]]]:
    """Each sheet's rows, by number."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    try:
        if content.startswith(b"PK"):
            _check_before_loading(content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            _check_cells(sheet.height * sheet.width)
            check_columns(sheet.width)
            rows = enumerate(sheet.to_python(), sheet.start[0] + 1 if sheet.start else 1)
            sheets[name] = {number: row for number, row in rows if row.count("") < len(row)}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise NextppError("The spreadsheet is damaged or locked. Save it again, or export it as CSV.") from error
    return sheets


def _check_cells(count: int) -> None:
    check_limit(count, MAX_CELLS, "cells in a sheet", "Delete stray cells, or export CSV.")


def _check_before_loading(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, with its text spelt out, and the process ends if that fills the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = archive.namelist()
        shared = b"".join(archive.read(name) for name in names if name.endswith("sharedStrings.xml"))
        lengths = {b"%d" % index: len(text) for index, text in enumerate(shared.split(b"</si>"))}
        for sheet in (archive.read(name) for name in names if "worksheets/" in name):
            columns = set(re.findall(_CELL % rb"([A-Z]{1,9})\d+", sheet))
            rows = max(map(int, re.findall(_CELL % rb"[A-Z]+(\d{1,30})", sheet)), default=0)
            _check_cells(rows * max(map(_column_number, columns), default=0))
            check_size(sum(lengths.get(index, 0) for index in re.findall(rb't="s"><v>(\d+)', sheet)), MAX_FILE_MB)
        if "content.xml" in names:
            for table in archive.read("content.xml").split(b"<table:table "):
                _check_cells(_open_document_cells(table))


def _open_document_cells(table: bytes) -> int:
    """The size of the rectangle that reaches the last value. A row or a cell may stand for any number like it."""
    rows = height = width = 0
    for row in table.split(b"<table:table-row")[1:]:
        rows += 1 + _repeats(b"rows", row)
        if (last := row.rfind(b"value-type=")) >= 0:
            filled = row[: row.find(b">", last)]
            height, width = rows, max(width, filled.count(b"<table:table-cell") + _repeats(b"columns", filled))
    return height * width


def _repeats(what: bytes, xml: bytes) -> int:
    return sum(int(count) - 1 for count in re.findall(rb'%s-repeated="(\d{1,30})"' % what, xml))


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter - 64) for place, letter in enumerate(reversed(letters)))
