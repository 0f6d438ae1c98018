"""Which event triggered which, in the simulated examples."""

import pandas as pd

from nextpp.events.simulate import Etas, Hawkes

_START = pd.Timestamp("2010-01-01", tz="UTC")
_ALARMS = Hawkes((0.2, 0.03, 0.01), ((0.35, 0.2, 0.0), (0.2, 0.1, 0.6), (0.1, 0.0, 0.0)), decay=4.0)
_FAMILIES = {
    "synthetic-aftershocks": (lambda: Etas(productivity=0.2).families(days=3_650, seed=2), "D"),
    "synthetic-log": (lambda: _ALARMS.families(duration=24 * 365, seed=1), "h"),
}


def true_parents(example: str) -> pd.Series | None:
    """By each event's time, its parent's time, or NaT for a background event. None if the example is not simulated."""
    if example not in _FAMILIES:
        return None
    simulate, unit = _FAMILIES[example]
    times = simulate()[["time", "parent_time"]].apply(
        lambda each: (_START + pd.to_timedelta(each, unit)).dt.floor("ms")
    )
    return times.set_index("time")["parent_time"]
