"""JSON: GeoJSON feeds, and lists of flat records."""

import io
import itertools
import json
import re
from typing import Any

import pandas as pd

from nextpp.errors import NextppError
from nextpp.limits import MAX_EVENTS, check_blanks, check_columns, check_lines

_HALF_CHARACTER = re.compile(r"(?i)\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))")  # as where an emoji was cut in two
_NEXT_RECORD = re.compile(r"[}\]](?:,\s*+|[\r\n]++)[{\[]")


def load_json(text: str) -> Any:
    """One JSON value, or a list of them for JSON Lines."""
    if text.count("{") + text.count("[") > MAX_EVENTS:
        check_lines(sum(1 for _ in itertools.islice(_NEXT_RECORD.finditer(text), 2 * MAX_EVENTS)))
    text = _HALF_CHARACTER.sub(lambda escape: "?" if escape[1] else escape[0], text)
    lines_above = 0
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
        records = []
        for line in io.StringIO(text, newline=None):
            if line.strip():
                records.append(json.loads(line.rstrip()))
            lines_above += 1
        return records
    except RecursionError:
        raise NextppError("The JSON is nested too deeply. Give each event a flat record.") from None
    except ValueError as error:
        number = lines_above + getattr(error, "lineno", 1)
        raise NextppError(f"The JSON is damaged or cut short, at line {number}. Download or export it again.") from None


def records_table(content: Any) -> pd.DataFrame:
    try:
        if isinstance(content, dict) and "features" in content:
            content = [_feature(feature) for feature in content["features"]]
        elif isinstance(content, dict):
            lists = [each for each in content.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
            single = _feature(content) if content.get("type") == "Feature" else content
            content = lists[0] if len(lists) == 1 else [single]
        records = [dict(record) for record in content]
    except (TypeError, ValueError, AttributeError):
        raise NextppError("This JSON holds neither GeoJSON, nor a list of records, nor EasyTPP sequences.") from None
    names = list(dict.fromkeys(itertools.chain.from_iterable(records)))
    check_columns(len(names))
    check_blanks(len(records), len(names), sum(map(len, records)))
    return pd.DataFrame(records, pd.RangeIndex(1, len(records) + 1, name="event"), pd.Index(names, object), object)


def _feature(feature: dict[str, Any]) -> dict[str, Any]:
    """USGS gives the depth as a third coordinate; services that mean height by it also have a `depth`."""
    coordinates = (feature.get("geometry") or {}).get("coordinates") or ()
    located = dict(zip(("longitude", "latitude", "depth"), coordinates, strict=False))
    return {"id": feature.get("id"), **located, **(feature.get("properties") or {})}
