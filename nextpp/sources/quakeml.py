"""QuakeML, streamed. ObsPy's reader is far slower, and loses events whose type it does not know."""

import io
import re
from typing import Any

import pandas as pd
from lxml import etree

from nextpp.errors import NextppError
from nextpp.limits import check_events

COLUMNS = ("time", "latitude", "longitude", "depth (m)", "mag", "magType", "id", "updated", "place", "type")
_DOCTYPE = "This XML declares a DOCTYPE, which no catalog needs and which is unsafe to read. Remove it."
_SAFE = {"resolve_entities": False, "no_network": True, "load_dtd": False}


class BrokenXmlError(NextppError):
    def __init__(self, cause: etree.XMLSyntaxError) -> None:
        super().__init__(f"The XML is damaged or cut short, at line {cause.lineno}. Download or export it again.")


def root_name(content: bytes) -> str | None:
    """The name of the outermost element, if this begins as XML."""
    start = content[:1_000].lstrip()
    try:
        _, root = next(etree.iterparse(io.BytesIO(content.lstrip()), events=("start",), **_SAFE))
    except etree.XMLSyntaxError as error:
        if start.startswith((b"<?xml", b"<!DOCTYPE")) and b"<html" not in start.lower():
            raise NextppError(_DOCTYPE) if b"<!DOCTYPE" in start else BrokenXmlError(error) from None
        return None
    name = str(root.tag).rpartition("}")[2].rpartition(":")[2].lower()
    if root.getroottree().docinfo.doctype and name != "html":
        raise NextppError(_DOCTYPE)
    return name


def read_quakeml(content: bytes) -> pd.DataFrame:
    """A row of text for each event, from its preferred origin and magnitude."""
    check_events(content.count(b"<event "))
    rows: list[tuple[str | None, ...]] = []
    try:
        for _, event in etree.iterparse(io.BytesIO(content.lstrip()), tag="{*}event", remove_comments=True, **_SAFE):
            rows.append(_row(event))
            check_events(len(rows))
            event.clear()
    except etree.XMLSyntaxError as error:
        raise BrokenXmlError(error) from None
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="event"), COLUMNS, dtype=str)


def _row(event: Any) -> tuple[str | None, ...]:
    origin = _preferred(event, "{*}origin", "{*}preferredOriginID")
    magnitude = _preferred(event, "{*}magnitude", "{*}preferredMagnitudeID")
    return (
        *(_text(origin, name, "{*}value") for name in ("{*}time", "{*}latitude", "{*}longitude", "{*}depth")),
        _text(magnitude, "{*}mag", "{*}value"),
        _text(magnitude, "{*}type"),
        _short_id(event),
        _text(event, "{*}creationInfo", "{*}creationTime"),
        _text(event, "{*}description", "{*}text"),
        _text(event, "{*}type"),
    )


def _preferred(event: Any, kind: str, pointer: str) -> Any:
    candidates = list(event.iterchildren(kind))
    wanted = (_text(event, pointer) or "").strip() if len(candidates) > 1 else None
    return next((each for each in candidates if each.get("publicID") == wanted), candidates[0] if candidates else None)


def _text(element: Any, *path: str) -> str | None:
    for tag in path:
        element = None if element is None else next(element.iterchildren(tag), None)
    return None if element is None else element.text


def _short_id(event: Any) -> str:
    """The id as the same agency's CSV gives it, so that the two can be merged."""
    anss = "{http://anss.org/xmlns/catalog/0.1}"
    if event.get(f"{anss}eventid"):
        return f"{event.get(f'{anss}eventsource', '')}{event.get(f'{anss}eventid')}"
    address = event.get("publicID", "")
    named = re.search(r"(?i)eventid=([^&]+)|/([^/]*\d[^/]*)$", address)
    return (named[1] or named[2]) if named else address
