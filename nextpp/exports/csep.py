"""A forecast's futures as a CSEP catalog forecast, which pyCSEP reads."""

import io
import json
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nextpp.events.times import to_plain
from nextpp.exports.record import record

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast

# pyCSEP allows no comment lines, but reads only the first seven columns.
_HEADER = b"lon,lat,mag,time_string,depth,catalog_id,event_id,record\n"


class Placement(NamedTuple):
    longitude: float
    latitude: float
    depth_km: float
    where: str

    @property
    def notice(self) -> str:
        return (
            f"The model gives no locations, so the CSEP file puts every event at {self.where}. Use it for the number "
            "and magnitude tests, and not for spatial ones."
        )


def placement(forecast: "Forecast") -> Placement:
    mainshock, box = forecast.setting.mainshock, forecast.setting.box
    depth = (mainshock and mainshock.depth_km) or 0.0
    if mainshock and mainshock.longitude is not None and mainshock.latitude is not None:
        longitude, latitude, where = mainshock.longitude, mainshock.latitude, "the mainshock"
    elif box:
        longitude, latitude, where = box.west + box.width / 2, (box.south + box.north) / 2, "the middle of the area"
    else:
        longitude, latitude, where = 0.0, 0.0, "0°N, 0°E, as the catalog has no coordinates"
    return Placement(round(longitude - 360 * (longitude > 180), 6), round(latitude, 6), depth, where)


def csep_bytes(forecast: "Forecast") -> bytes:
    """For dated earthquakes. A future without events has a row with only its id; the first row holds the record."""
    import pyarrow as pa  # ten times as quick as pandas at writing CSV
    from pyarrow import compute, csv

    events, place = forecast.events, placement(forecast)
    counts = np.bincount(events["future"], minlength=forecast.futures)
    ids = np.repeat(np.arange(forecast.futures), counts.clip(min=1))
    blank = counts[ids] == 0
    rows = pa.array(np.cumsum(~blank) - 1, mask=blank)
    times = pa.array(events["time"].dt.tz_localize(None).to_numpy("datetime64[us]")).cast(pa.string())
    columns = {
        "lon": pa.array(np.full(len(ids), place.longitude), mask=blank),
        "lat": pa.array(np.full(len(ids), place.latitude), mask=blank),
        "mag": pa.array(events["magnitude"].to_numpy(np.float64).round(6)).take(rows),
        "time_string": compute.replace_substring(times, " ", "T").take(rows),
        "depth": pa.array(np.full(len(ids), place.depth_km), mask=blank),
        "catalog_id": ids,
        "event_id": rows,
        "record": pa.nulls(len(ids)),
    }
    output = io.BytesIO()
    csv.write_csv(pa.table(columns), output, csv.WriteOptions(include_header=False, quoting_style="none"))

    origin = record(forecast)
    origin["notices"].append(place.notice)
    origin["end_time"] = to_plain(forecast.issue_time + (forecast.windows[-1].days or 0), True)
    cell = '"' + json.dumps(origin).replace('"', '""') + '"'
    return _HEADER + output.getvalue().replace(b"\n", cell.encode() + b"\n", 1)
