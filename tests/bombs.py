"""Files that are past a limit, or small on disk and huge inside. Run as a program, it reads each under caps."""

import gzip
import io
import json
import pickle
import struct
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from nextpp import NextppError
from nextpp.events.options import ReadOptions
from nextpp.limits import MAX_UPLOAD_MB
from nextpp.sources.reader import read_contents
from tests.archives import sheet_of, zipped

EVENTS, COLUMNS, CELLS = "limit of 5,000,000 events", "limit of 2,000 columns", "limit of 50,000,000"
HEADER, OVER = b"time,mark\n", 5_100_000


def xlsx(rows, shared=b"a"):
    with zipfile.ZipFile(io.BytesIO(sheet_of(pd.DataFrame({"time": [1], "mark": ["a"]})))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = members["xl/worksheets/sheet1.xml"].replace(b"</sheetData>", rows + b"</sheetData>")
    return zipped(
        members | {"xl/worksheets/sheet1.xml": sheet, "xl/sharedStrings.xml": b"<sst><si><t>%s</t></si></sst>" % shared}
    )


def ods(rows, columns):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table")
    )
    cell = '<table:table-cell table:number-columns-repeated="{}" office:value-type="{}" office:{}="{}"/>'.format
    names = "".join(cell(1, "string", "string-value", name) for name in ("time", "mark"))
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="a">'
        f'<table:table-row>{names}</table:table-row><table:table-row table:number-rows-repeated="{rows}">'
        f"{cell(columns, 'float', 'value', 1)}"
        '<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
        '<table:table-row table:number-rows-repeated="40000"><table:table-cell/></table:table-row>'
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def parquet_of(columns):
    parquet.write_table(pa.table(columns), output := io.BytesIO(), compression="zstd", store_schema=False)
    return output.getvalue()


def loop():
    sequences = []
    sequences.append(sequences)
    return pickle.dumps({"train": sequences})


def entities():
    levels = b"".join(b'<!ENTITY a%d "%s">' % (level + 1, b"&a%d;" % level * 10) for level in range(10))
    return b'<!DOCTYPE q [<!ENTITY a0 "aaaaaaaaaa">%s]><quakeml x="&a10;">&a10;</quakeml>' % levels


def repeated_text(rows):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), ["a" * 100_000])


# By name: the content, and what must be said of it.
BOMBS = {
    "rows.csv": (lambda: HEADER + b"1,a\n" * OVER, EVENTS),
    "returns.csv": (lambda: (HEADER + b"1,a\n" * OVER).replace(b"\n", b"\r"), EVENTS),
    "rows.gz": (lambda: gzip.compress(HEADER + b"1,a\n" * OVER, 1), EVENTS),
    "rows.zip": (lambda: zipped({f"{part}.csv": HEADER + b"1,a\n" * (OVER // 3) for part in range(3)}), EVENTS),
    "rows.json": (lambda: b"[" + b"{}," * OVER + b"{}]", EVENTS),
    "rows.xml": (lambda: b"<quakeml>" + b"<event />" * OVER + b"</quakeml>", EVENTS),
    "rows.parquet": (lambda: parquet_of({"time": pa.nulls(5_000_001)}), EVENTS),
    "shared.pkl": (lambda: pickle.dumps([[{"time_since_start": 1, "type_event": 0}] * 10**4] * 10**5), EVENTS),
    "zeros.gz": (lambda: gzip.compress(bytes(10**7)) * 2_000, "limit of 200 MB"),
    "inner.zip": (lambda: zipped({"a.gz": gzip.compress(bytes(10**7)) * 2_000}), "limit of 200 MB"),
    "files.zip": (lambda: zipped({f"{part}.csv": "" for part in range(10_001)}), "limit of 10,000 files"),
    "columns.csv": (lambda: b"time,mark" + b",x" * 10**6 + b"\n1,a" + b",1" * 10**6, COLUMNS),
    "columns.json": (lambda: json.dumps([{"time": 1, f"a{row}": 1} for row in range(50_000)]).encode(), COLUMNS),
    "columns.parquet": (lambda: parquet_of({f"a{column}": [1] for column in range(2_001)}), COLUMNS),
    "short rows.csv": (lambda: b"time,mark" + b",x" * 1_900 + b"\n" + b"1,a\n" * 30_000, CELLS),
    "one long row.csv": (lambda: HEADER + b"1,a\n" * 20_000 + b"1,a" + b"," * 100_000, "events=20001"),
    "field.csv": (lambda: HEADER + b"1,a\n2," + b"a" * 10**7, "Line 3 is past the limit of 131,072 characters"),
    "brackets.csv": (lambda: b"time,mark," + (b"(" * 60_000 + b"\n1,a,") * 3, "events=3"),
    "digits.csv": (lambda: HEADER + (b"1" * 60_000 + b",a\n") * 3, "no readable time"),
    "types.csv": (lambda: b"time,mag,type\n" + b"".join(b"1,3,blast %d\n" % row for row in range(30_000)), "events=0"),
    "deep.json": (lambda: b"[[" * 500_000, "nested too deeply"),
    "entities.xml": (entities, "DOCTYPE"),
    "loop.pkl": (loop, "does not hold"),
    "tuples.pkl": (lambda: b"\x80\x04}K\x01\x85" + b"2\x86" * 60 + b"K\x01s.", "damaged"),
    "memo.pkl": (lambda: b"\x80\x04]r" + struct.pack("<I", 2**31 - 1) + b".", "no events"),
    "text.parquet": (lambda: parquet_of({"time": np.zeros(10**5), "mark": repeated_text(10**5)}), "limit of 2,000 MB"),
    "corner.xlsx": (lambda: xlsx(b'<row r="1000000"><c r="XFD1000000"><v>1</v></c></row>'), CELLS),
    "styled.xlsx": (lambda: xlsx(b'<row r="1000000"><c r="XFD1000000" s="0"/></row>'), "events=1"),
    "text.xlsx": (lambda: xlsx(b'<row><c t="s"><v>0</v></c></row>' * 10**4, b"a" * 10**6), "limit of 2,000 MB"),
    "repeats.ods": (lambda: ods(10**6, 90), CELLS),
    "small.ods": (lambda: ods(3, 2), "events=3"),
}

if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (3 * 2**30,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (90, 90))  # only to end a hang
    for name, (content, _) in BOMBS.items():
        try:
            outcome = read_contents(name, [(name, content())], ReadOptions(), limit_mb=MAX_UPLOAD_MB)
        except NextppError as error:
            outcome = error
        print(f"{name}: {outcome}", flush=True)
