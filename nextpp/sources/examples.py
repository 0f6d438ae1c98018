"""Examples that need no download: they are simulated afresh, the same every time."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from nextpp.events.simulate import Etas, Hawkes

_START = pd.Timestamp("2010-01-01", tz="UTC")


def _aftershocks() -> pd.DataFrame:
    events = Etas().simulate(days=3_650, seed=2)
    times = (_START + pd.to_timedelta(events["time"], "D")).dt.floor("ms")
    return pd.DataFrame({"time": times, "mag": np.floor(events["magnitude"] * 100) / 100})


def _alarms() -> pd.DataFrame:
    names = np.array(["warning", "fault", "restart"])
    process = Hawkes((0.2, 0.03, 0.01), ((0.35, 0.2, 0.0), (0.2, 0.1, 0.6), (0.1, 0.0, 0.0)), decay=4.0)
    events = process.simulate(duration=24 * 365, seed=1)
    times = (_START + pd.to_timedelta(events["time"], "h")).dt.floor("ms")
    return pd.DataFrame({"time": times, "mark": names[events["mark"]]})


EXAMPLES: dict[str, Callable[[], pd.DataFrame]] = {"synthetic-aftershocks": _aftershocks, "synthetic-log": _alarms}
