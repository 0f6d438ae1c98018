"""Spreadsheets and Parquet."""

import io
import re
import zipfile

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from nextpp.errors import NextppError, listing
from nextpp.limits import MAX_CELLS, check_events, check_limit
from nextpp.sources.grid import ROWS_TO_SNIFF, find_header, name_columns, no_header
from nextpp.sources.names import role_of


def read_parquet(content: bytes) -> pd.DataFrame:
    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        check_events(file.metadata.num_rows)
        return numbered(file.read().to_pandas())
    except (pa.ArrowException, OSError) as error:
        raise NextppError("The Parquet file is damaged or cut short. Export it again.") from error


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """A user's frame with its rows numbered, and an index of times as a column."""
    if isinstance(frame.index, pd.DatetimeIndex) and (frame.index.name or "time") not in frame:
        frame = frame.reset_index(names=frame.index.name or "time")
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row"))


def read_workbook(content: bytes) -> dict[str, pd.DataFrame]:
    """The sheet with the best header, and any others that hold the same kind of events, by name."""
    from python_calamine import CalamineError, CalamineWorkbook

    _check_extent(content)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in workbook.sheet_names
        }
    except CalamineError as error:
        raise NextppError("The spreadsheet is damaged or locked. Save it again, or export it as CSV.") from error
    found = {}
    for name, values in sheets.items():
        rows = [[_text(value) for value in row] for row in values]
        used = max((sum(map(bool, row)) for row in rows[:ROWS_TO_SNIFF]), default=0)
        if header := find_header(rows[:ROWS_TO_SNIFF], used):
            cells = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="row"), dtype=str)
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


def _check_extent(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far from the rest could fill the memory."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in archive.namelist():
            with archive.open(member) as file:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4_096))
            if corner:
                columns = sum(26**place * (letter - 64) for place, letter in enumerate(reversed(corner[1])))
                check_limit(
                    columns * int(corner[2]), MAX_CELLS, "cells in a sheet", "Delete stray cells, or export CSV."
                )
