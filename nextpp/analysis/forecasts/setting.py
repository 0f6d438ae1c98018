"""Where, when and from what a forecast is made."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from nextpp import __version__
from nextpp.analysis.forecasts.request import Sampling
from nextpp.events.catalog import Events
from nextpp.events.filters import MAGNITUDE_TOLERANCE
from nextpp.events.places import Region, unwrapped
from nextpp.model.process import Process

MAGNITUDES = (3.0, 4.0, 5.0, 6.0, 7.0)  # the columns of the USGS's aftershock forecasts
_ROUNDING = 0.05  # the USGS counts an observed M4.95 as an M5
_MAINSHOCK_DAYS = 365
_FEWEST_FOR_AREA = 10  # events, whose extent then shows that of the sequence


class Mainshock(NamedTuple):
    time: float
    magnitude: float
    latitude: float | None
    longitude: float | None
    depth_km: float | None


@dataclass(frozen=True)
class Setting:
    issue_time: float
    sequence: str
    region: str | None  # in words; None for a log
    box: Region | None  # around the known events, if they have coordinates
    mainshock: Mainshock | None
    aftershocks: dict[float, int]  # so far, of at least each magnitude, less 0.05


@dataclass(frozen=True)
class Provenance:
    """What it takes to make the same forecast again."""

    catalog: str
    catalog_sha256: str
    filters: dict[str, str]
    model: str
    model_sha256: str  # of its weights
    trained_on: str
    seed: int
    futures: int
    method: str
    max_events: int
    adapt: bool
    version: str = __version__


def find_setting(known: Events, issue_time: float, day: float) -> Setting:
    """`known` holds the conforming events of one sequence, up to the issue time."""
    if not known.seismic:
        return Setting(issue_time, known.sequences[0], None, None, None, {})
    box, mainshock = _box(known), _mainshock(known, issue_time, day)
    later = known.table["magnitude"][known.times > (mainshock.time if mainshock else np.inf)]
    aftershocks = {size: int((later >= size - _ROUNDING - MAGNITUDE_TOLERANCE).sum()) for size in MAGNITUDES}
    return Setting(issue_time, known.sequences[0], _region(known, box), box, mainshock, aftershocks)


def _mainshock(known: Events, issue_time: float, day: float) -> Mainshock | None:
    """The largest earthquake of the last year, each counting 0.8 less for every tenfold of its age beyond a day."""
    ages = (issue_time - known.times) / day
    sizes = np.where(ages <= _MAINSHOCK_DAYS, known.table["magnitude"] - 0.8 * np.log10(ages.clip(min=1)), -np.inf)
    row = int(sizes.argmax())
    event = known.table.iloc[row].reindex(Mainshock._fields[2:])
    place = (None if pd.isna(value) else float(value) for value in event)
    return (
        Mainshock(float(known.times[row]), float(known.table["magnitude"][row]), *place)
        if np.isfinite(sizes[row])
        else None
    )


def _box(known: Events) -> Region | None:
    if not known.located or (places := known.table[["latitude", "longitude"]].dropna()).empty:
        return None
    longitudes, latitudes = unwrapped(places["longitude"].to_numpy()), places["latitude"].to_numpy()
    lows, highs = (
        np.floor(np.array([longitudes.min(), latitudes.min()]) * 10),
        np.floor(np.array([longitudes.max(), latitudes.max()]) * 10) + 1,
    )
    return Region(float(lows[0] / 10), float(highs[0] / 10), float(lows[1] / 10), float(min(highs[1] / 10, 90)))


def _region(known: Events, box: Region | None) -> str:
    options = known.source.options
    areas = [area.in_words for area in (options.region, options.circle) if area]
    # A filter that is far wider than the file does not make the forecast cover more.
    if box and (not areas or (options.region and box.square_degrees < options.region.square_degrees / 2)):
        if len(known) < _FEWEST_FOR_AREA:
            return f"the whole aftershock zone around {box.in_words}, where the few events so far lie"
        return f"the area of the catalog's events so far, {box.in_words}"
    return " and ".join(areas) or "the area of the catalog, which has no coordinates"


def record_provenance(process: Process, known: Events, sampling: Sampling) -> Provenance:
    digest = hashlib.sha256(repr(process.fitted).encode())
    for value in process.state_dict().values():
        digest.update(value.cpu().numpy().tobytes())
    filters = {name: str(value) for name, value in known.source.options.filters.items()}
    source, trained_on = known.source, process.description.source.name
    return Provenance(
        source.name, source.sha256, filters, process.name, digest.hexdigest(), trained_on, **vars(sampling)
    )
