"""ObsPy's catalogs, and the formats that only ObsPy reads: NDK, Nordic, SeisComP, ISF, NonLinLoc and more."""

import tempfile
import warnings
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoint, distribution
from pathlib import Path
from typing import Any

import pandas as pd

from nextpp.errors import NextppError
from nextpp.sources.quakeml import COLUMNS

_READ_HERE = {"QUAKEML", "CSV", "CSZ", "EVENTTXT", "ZMAP"}


def read_bulletin(content: bytes) -> pd.DataFrame | None:
    """None if the content is in none of ObsPy's formats."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        path = Path(folder) / "events"  # some of ObsPy's readers take only a path
        path.write_bytes(content if b"\n" in content else content.replace(b"\r", b"\n"))
        name = next((name for name, check in _checks().items() if _recognises(check, path)), None)
        if name is None:
            return None
        from obspy import read_events

        try:
            table = catalog_table(read_events(path, format=name, check_compression=False))
        except Exception as error:  # these readers raise whatever a bad line leads to
            raise NextppError(f"This looks like the {name} format, but it is damaged: {str(error)[:200]}") from error
    skipped = [str(each.message) for each in caught if "skip" in str(each.message).lower()]
    if skipped:
        table.attrs["notices"] = [f"The {name} reader skipped {len(skipped):,} records. The first: {skipped[0][:200]}"]
    return table


@cache
def _checks() -> dict[str, EntryPoint]:
    """For each of ObsPy's formats, what tells whether a file is in it."""
    plugins = distribution("obspy").entry_points
    names = [plugin.name for plugin in plugins.select(group="obspy.plugin.event") if plugin.name not in _READ_HERE]
    return {
        name: check for name in names for check in plugins.select(group=f"obspy.plugin.event.{name}", name="isFormat")
    }


def _recognises(check: EntryPoint, path: Path) -> bool:
    with suppress(Exception):  # a check for one format may fail in any way on a file of another
        return bool(check.load()(str(path)))
    return False


def catalog_table(catalog: Any) -> pd.DataFrame:
    """A row for each event of an ObsPy Catalog, from its preferred origin and magnitude."""
    rows = []
    for event in catalog:
        origin: Any = event.preferred_origin() or next(iter(event.origins), {})
        magnitude: Any = event.preferred_magnitude() or next(iter(event.magnitudes), {})
        time, place = origin.get("time"), next((each.text for each in event.event_descriptions), None)
        location = (origin.get(name) for name in ("latitude", "longitude", "depth"))
        size = (magnitude.get("mag"), magnitude.get("magnitude_type"))
        # ObsPy makes up an id for an event without one, and it differs at every reading.
        identifier = None if str(event.resource_id).count("-") == 4 else str(event.resource_id)
        rows.append((time and str(time), *location, *size, identifier, None, place, event.event_type))
    return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="event"), COLUMNS)
