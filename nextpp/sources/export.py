"""Writing events as CSV or QuakeML."""

import io
import os
import re
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from lxml import etree

from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.storage import write_atomically

_CSV_NAMES = {
    **{name: name for name in ("time", "mark", "latitude", "longitude")},
    **{"depth_km": "depth", "magnitude": "mag", "magnitude_type": "magType", "id": "id", "updated": "updated"},
    **{
        "place": "place",
        "event_type": "type",
        "sequence": "sequence",
        "part": "split",
        "near_duplicate": "nearDuplicate",
    },
}
_FORMULA = r"\s*[-=+@]|[\t\r]"
_BED = "http://quakeml.org/xmlns/bed/1.2"


def export_events(events: Events, path: str | os.PathLike[str], format: str | None, overwrite: bool) -> None:
    """Without a format: QuakeML if the name ends in .xml, .qml or .quakeml, and otherwise CSV."""
    if format not in (None, "csv", "quakeml"):
        raise NextppError(f"Events are not written as {format!r}. Choose csv or quakeml.")
    target = check_free(path, overwrite) if format else check_target(path, overwrite)
    as_quakeml = format == "quakeml" if format else target.suffix.lower() in (".xml", ".qml", ".quakeml")
    write_atomically(target, quakeml_bytes(events) if as_quakeml else csv_bytes(events))


def check_target(path: str | os.PathLike[str], overwrite: bool) -> Path:
    target = Path(path).expanduser()
    if target.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet", ".json", ".geojson", ".gz", ".zip", ".tsv"):
        raise NextppError(f"Events are not written as {target.suffix}. End the name in .csv, or in .xml for QuakeML.")
    return check_free(target, overwrite)


def check_free(path: str | os.PathLike[str], overwrite: bool) -> Path:
    """Refuse a path that is taken, or that no file could be written to."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise NextppError(f"{str(target)!r} is a folder. Give the name of a file.")
    if target.exists() and not overwrite:
        raise NextppError(f"{str(target)!r} already exists. Choose another name, or pass --overwrite.")
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise NextppError(f"Cannot write in {str(folder)!r}. Choose another folder.")
    return target


def spreadsheet_bytes(table: pd.DataFrame) -> bytes:
    """CSV in which text that a spreadsheet would run as a formula has an apostrophe before it."""
    header = _fields(pd.Series(table.columns.map(str)))
    columns = [pa.concat_arrays([header[at : at + 1], _fields(table.iloc[:, at])]) for at in range(table.shape[1])]
    lines = pc.binary_join_element_wise(*columns, pa.scalar(",", pa.large_string()))
    return "\n".join([*lines.to_pylist(), ""]).encode("utf-8-sig")


def _fields(column: pd.Series) -> Any:
    """As an Arrow array, since pandas writes CSV many times slower."""
    if column.dtype.kind == "M":
        text = _iso(column)
    elif column.dtype.kind == "f":
        text = _cast_to_text(column)
        powers = text.str.contains("e").to_numpy()
        text = text.where(text.str.contains("[.n]") | text.isna(), text + ".0")
        text[powers] = column[powers].astype(str).array  # Arrow writes 1e+10 where Python writes every digit
    elif column.dtype.kind in "iub":
        text = column.astype(str)
    else:
        codes, distinct = pd.factorize(column.astype(str).fillna(""))
        text = pd.Series(distinct, dtype=str)
        text = text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(r"-\d+(?:\.\d+)?"), "'" + text)
        text = text.mask(text.str.contains('[",\r\n]'), '"' + text.str.replace('"', '""') + '"').take(codes)
    return pa.chunked_array(pa.array(text.fillna(""), pa.large_string())).combine_chunks()


def _cast_to_text(column: pd.Series) -> pd.Series:
    return pa.array(column).cast(pa.large_string()).to_pandas().astype(str).set_axis(column.index)


def csv_bytes(events: Events) -> bytes:
    """With USGS's column names."""
    table = events.table[[role for role in _CSV_NAMES if role in events.table]]
    if "sequence" not in events.source.columns and len(events.sequences) == 1:
        table = table.drop(columns="sequence")
    return spreadsheet_bytes(table.rename(columns=_CSV_NAMES))


def _iso(instants: pd.Series) -> pd.Series:
    return (_cast_to_text(instants.dt.tz_localize(None).dt.as_unit("us")).str.replace(" ", "T") + "Z").fillna("")


def can_write_quakeml(events: Events) -> bool:
    return (
        events.seismic
        and events.dated
        and events.located
        and bool(events.table[["latitude", "longitude"]].notna().all(axis=None))
    )


def quakeml_bytes(events: Events) -> bytes:
    if not can_write_quakeml(events):
        raise NextppError(
            "QuakeML needs a date, coordinates and a magnitude for every event. Export these events as CSV."
        )
    from obspy.core.event.header import EventType

    text = events.table.reindex(columns=["id", "place", "magnitude_type", "event_type"]).astype(object).fillna("")
    kinds = text["event_type"].str.lower().str.replace("_", " ").replace("eq", "earthquake")
    rows = events.table.reindex(columns=["latitude", "longitude", "depth_km", "magnitude"]).assign(
        **text.assign(event_type=kinds.where(kinds.isin(list(EventType)), "")), time=_iso(events.table["time"])
    )
    output = io.BytesIO()
    with etree.xmlfile(output, encoding="utf-8") as file:
        file.write_declaration()
        root = "{http://quakeml.org/xmlns/quakeml/1.2}quakeml"
        with (
            file.element(root, nsmap={None: _BED, "q": root[1:].split("}")[0]}),
            file.element(f"{{{_BED}}}eventParameters", publicID="smi:local/catalog"),
        ):
            for number, row in enumerate(rows.itertuples(), 1):
                file.write("\n", _event(number, row))
    return output.getvalue()


def _event(number: int, row: Any) -> Any:
    """Written without a namespace, so that it takes on the document's default one."""

    def add(parent: Any, path: str, value: object) -> None:
        if value != "" and not pd.isna(value):
            for tag in path.split("/"):
                parent = etree.SubElement(parent, tag)
            parent.text = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", str(value))

    name = re.sub(r"[^\w.-]", "_", row.id, flags=re.ASCII) or f"event{number}"
    origin_id, magnitude_id = f"smi:local/origin/{number}", f"smi:local/magnitude/{number}"
    event = etree.Element("event", publicID=f"smi:local/event/{number}/{name}")
    add(event, "preferredOriginID", origin_id)
    add(event, "preferredMagnitudeID", magnitude_id)
    add(event, "type", row.event_type)
    add(event, "description/text", row.place)
    origin = etree.SubElement(event, "origin", publicID=origin_id)
    add(origin, "time/value", row.time)
    add(origin, "latitude/value", row.latitude)
    add(origin, "longitude/value", row.longitude - 360 * (row.longitude > 180))
    add(origin, "depth/value", round(row.depth_km * 1_000, 6))
    magnitude = etree.SubElement(event, "magnitude", publicID=magnitude_id)
    add(magnitude, "mag/value", row.magnitude)
    add(magnitude, "type", row.magnitude_type[:32])
    return event
