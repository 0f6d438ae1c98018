"""Naming the events of a view, which is a frame from `Window.frame`. The names hold a user's marks as they are."""

import numpy as np
import pandas as pd

from nextpp.events import figure_one

_UNKNOWN_IN_FIGURE_ONE = 2  # its first events, whose magnitudes are not on record


def magnitudes(events: pd.DataFrame) -> pd.Series | None:
    """Of earthquakes, or of the paper's Figure 1, whose marks are classes. None for other events."""
    if "magnitude" in events:
        return events["magnitude"]
    rows = events["event"].to_numpy() - 1
    if events["time"].dtype.kind != "f" or not _UNKNOWN_IN_FIGURE_ONE <= rows.max(initial=0) < len(figure_one.TIMES):
        return None
    if not np.allclose(events["time"], np.array(figure_one.TIMES)[rows], rtol=0, atol=1e-5):
        return None
    return pd.Series(np.array(figure_one.MAGNITUDES)[rows], events.index).mask(rows < _UNKNOWN_IN_FIGURE_ONE)


def event_labels(events: pd.DataFrame) -> list[str]:
    """Each event's magnitude or mark, and its time."""
    sizes = magnitudes(events)
    if sizes is None:
        kinds = events["mark"].tolist()
    else:
        pairs = zip(sizes, events["mark"], strict=True)
        kinds = [f"class {mark}" if np.isnan(size) else f"M{size:.2f}" for size, mark in pairs]
    clock = "{:%Y-%m-%d %H:%M:%S}" if events["time"].dtype.kind == "M" else "{:.8g}"
    return [f"{kind} at {clock.format(time)}" for kind, time in zip(kinds, events["time"], strict=True)]


def notable(events: pd.DataFrame, most: int) -> dict[int, str]:
    """Labels by event number, for a list to choose from: the largest earthquakes first, and other events in order."""
    sizes = magnitudes(events)
    order = np.arange(len(events)) if sizes is None else np.argsort(-sizes.to_numpy(), kind="stable")
    chosen = events.iloc[order[:most]]
    labels = zip(chosen["event"].tolist(), event_labels(chosen), strict=True)
    return {number: f"{label} (event {number:,})" for number, label in labels}
