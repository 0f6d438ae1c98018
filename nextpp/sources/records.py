"""JSON: GeoJSON feeds, and lists of flat records."""

import json
from typing import Any

import pandas as pd

from nextpp.errors import NextppError


def load_json(text: str) -> Any:
    """One JSON value, or a list of them for JSON Lines."""
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return [json.loads(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError):
        raise NextppError("The JSON is damaged or cut short. Download or export it again.") from None


def records_table(content: Any) -> pd.DataFrame:
    try:
        if isinstance(content, dict) and "features" in content:
            content = [_feature(feature) for feature in content["features"]]
        elif isinstance(content, dict):
            lists = [each for each in content.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
            single = _feature(content) if content.get("type") == "Feature" else content
            content = lists[0] if len(lists) == 1 else [single]
        table = pd.DataFrame([dict(record) for record in content])
    except (TypeError, ValueError, AttributeError):
        raise NextppError("This JSON holds neither GeoJSON, nor a list of records, nor EasyTPP sequences.") from None
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="event"))


def _feature(feature: dict[str, Any]) -> dict[str, Any]:
    """USGS gives the depth as a third coordinate; services that mean height by it also have a `depth`."""
    coordinates = (feature.get("geometry") or {}).get("coordinates") or ()
    located = dict(zip(("longitude", "latitude", "depth"), coordinates, strict=False))
    return {"id": feature.get("id"), **located, **(feature.get("properties") or {})}
