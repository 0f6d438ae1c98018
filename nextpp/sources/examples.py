"""The examples: bundled and simulated ones, which work offline, and real ones that are downloaded and cached."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nextpp.events import figure_one
from nextpp.events.places import Region
from nextpp.events.simulate import Etas, Hawkes
from nextpp.sources.fdsn import Query, download
from nextpp.storage import bundled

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


def _ridgecrest() -> pd.DataFrame:
    return pd.read_csv(bundled("assets") / "ridgecrest-2019.csv")


@dataclass(frozen=True)
class Example:
    title: str
    story: str
    source: Callable[[], pd.DataFrame] | Query
    days: float | None = None  # how far ahead a first look at it reaches, when that is not the usual

    @property
    def query(self) -> Query | None:
        """What to download; None for an example that works offline."""
        return self.source if isinstance(self.source, Query) else None


FIGURE_ONE = "paper-figure-1"
EXAMPLES = {
    FIGURE_ONE: Example(
        "The paper's “2009 California”",
        "The paper's Figure 1 dates these 18 earthquakes to 12.3 seconds of 30 August 2009, but the USGS catalog has "
        "no such sequence. They match a training sequence of the Earthquake benchmark, whose time unit is 10,000 "
        "seconds: 34 hours of November 1996, with an M5.3 near Coso Junction and, before it, events elsewhere that are "
        "not its foreshocks.",
        figure_one.table,
    ),
    "ridgecrest-2019": Example(
        "Ridgecrest, 2019",
        "The M7.1 of 6 July 2019 and 829 earthquakes of the week after it. The events are the USGS's, in the public "
        "domain, as shipped with pyCSEP, and lack many of the small ones that the USGS lists now.",
        _ridgecrest,
    ),
    "synthetic-aftershocks": Example(
        "Simulated aftershocks",
        "Ten years of a simulated ETAS process, in which each earthquake's true parent is known.",
        _aftershocks,
    ),
    "synthetic-log": Example(
        "Simulated alarm log",
        "A year of a simulated machine's log, in which warnings lead to faults, and faults to restarts.",
        _alarms,
    ),
    "olancha-2009": Example(
        "Olancha, 2009",
        "The real California sequence of 2009, from the USGS: a swarm from August, an M5.0 on 1 October and an M5.2 "
        "on 3 October.",
        Query("2009-08-15", "2009-11-01", Region(-118, -117.7, 36.3, 36.5), min_magnitude=2.5),
        days=7,
    ),
    "california-since-1995": Example(
        "California since 1995",
        "Every earthquake of M2.5 or more in and around California since 1995, from the USGS.",
        Query("1995-01-01", None, Region(-124.5, -114, 32.5, 42), min_magnitude=2.5),
    ),
}


def example(name: str, progress: Callable[[float], None] | None = None) -> pd.DataFrame:
    source = EXAMPLES[name].source
    return download(source, progress) if isinstance(source, Query) else source()
