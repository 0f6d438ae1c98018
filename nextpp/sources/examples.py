"""The examples: simulated ones, the same every time, and real ones that are downloaded from USGS and cached."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from nextpp.events.places import Region
from nextpp.events.simulate import Etas, Hawkes
from nextpp.sources.fdsn import Query, download

_BLIND_TIME = "1h"
_START = pd.Timestamp("2010-01-01", tz="UTC")


def _aftershocks() -> pd.DataFrame:
    """An ETAS process as a seismic network records it: for a while, an event hides the smaller ones that follow."""
    events = Etas(productivity=0.2).simulate(days=3_650, seed=2)
    loudest = events["magnitude"].set_axis(pd.to_timedelta(events["time"], "D")).rolling(_BLIND_TIME).max()
    events = events[events["magnitude"].to_numpy() >= loudest.to_numpy()]
    times = (_START + pd.to_timedelta(events["time"], "D")).dt.floor("ms")
    return pd.DataFrame({"time": times, "mag": np.floor(events["magnitude"] * 100) / 100})


def _alarms() -> pd.DataFrame:
    names = np.array(["warning", "fault", "restart"])
    process = Hawkes((0.2, 0.03, 0.01), ((0.35, 0.2, 0.0), (0.2, 0.1, 0.6), (0.1, 0.0, 0.0)), decay=4.0)
    events = process.simulate(duration=24 * 365, seed=1)
    times = (_START + pd.to_timedelta(events["time"], "h")).dt.floor("ms")
    return pd.DataFrame({"time": times, "mark": names[events["mark"]]})


_SIMULATED = {"synthetic-aftershocks": _aftershocks, "synthetic-log": _alarms}
DOWNLOADS = {
    "olancha-2009": Query("2009-08-15", "2009-11-01", Region(-118, -117.7, 36.3, 36.5), min_magnitude=2.5),
    "california-since-1995": Query("1995-01-01", None, Region(-124.5, -114, 32.5, 42), min_magnitude=2.5),
}
EXAMPLES = (*_SIMULATED, *DOWNLOADS)


def example(name: str, progress: Callable[[float], None] | None = None) -> pd.DataFrame:
    return download(DOWNLOADS[name], progress) if name in DOWNLOADS else _SIMULATED[name]()
