"""Telling a file's format from its content."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from nextpp.errors import NextppError
from nextpp.limits import LimitError
from nextpp.sources import easytpp
from nextpp.sources.bulletins import read_bulletin
from nextpp.sources.decoding import decode
from nextpp.sources.delimited import read_delimited, read_regular
from nextpp.sources.frames import read_parquet
from nextpp.sources.quakeml import read_quakeml, root_name
from nextpp.sources.records import load_json, records_table
from nextpp.sources.sheets import read_workbook
from nextpp.sources.unpickling import load_plain

_ARCHIVES = (b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"\x28\xb5\x2f\xfd")
_JSON_START = re.compile(rb"(?:(?:```|//).*\n|\n)*+(?:\{|\[\n*[\[\]{])")  # even below a comment, to say so


@dataclass(frozen=True, eq=False)
class Opened:
    """What a file holds: a table with a row for each event, or a benchmark's sequences."""

    name: str
    table: pd.DataFrame | None = None
    sequences: Any = None
    text_content: bytes | None = None  # of a file taken for delimited text, which may yet prove to be a bulletin


def open_file(name: str, content: bytes, encoding: str | None) -> list[Opened]:
    if name.lower().endswith(easytpp.PICKLE_SUFFIXES):
        return [Opened(name, sequences=load_plain(content) or [])]
    if content.startswith(b"PAR1"):
        return [Opened(name, read_parquet(content))]
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        sheets = read_workbook(content)
        return [Opened(f"{name}, {sheet}" if len(sheets) > 1 else name, table) for sheet, table in sheets.items()]
    if content.startswith(_ARCHIVES):
        raise NextppError("Only gzip and zip files are unpacked. Unpack this one first.")
    root = root_name(content)
    if root in ("quakeml", "eventparameters"):
        return [Opened(name, read_quakeml(content))]
    if root == "html" and b"<pre" not in content[:100_000].lower():  # some agencies wrap a plain table in a page
        raise NextppError("This is a web page, not a table. Download the data itself.")
    if root not in (None, "pre", "html"):
        return [as_bulletin(name, content, NextppError("This XML is not a catalog. Export QuakeML or CSV."))]

    is_json = _JSON_START.match(content[:1_000].translate(None, b"\0\xef\xbb\xbf\xfe\xff \t\r"))
    if not is_json and encoding is None and (table := read_regular(content)) is not None:
        return [Opened(name, table, text_content=content)]
    text = decode(content, encoding)
    if is_json:
        loaded = load_json(text)
        return [
            Opened(name, sequences=loaded) if easytpp.holds_sequences(loaded) else Opened(name, records_table(loaded))
        ]
    try:
        return [Opened(name, read_delimited(text), text_content=content)]
    except NextppError as refusal:
        return [as_bulletin(name, content, refusal)]


def as_bulletin(name: str, content: bytes | None, refusal: NextppError) -> Opened:
    """The last resort, as ObsPy is slow to load. If it does not know the format either, the refusal stands."""
    may_be_one = content and b"\0" not in content[:1_000] and not isinstance(refusal, LimitError)
    table = read_bulletin(content) if content and may_be_one else None
    if table is None:
        raise refusal
    return Opened(name, table)
