"""Places in a catalog that are worth a look."""

import numpy as np

from nextpp.events.catalog import Events
from nextpp.events.times import format_time, to_plain

_MOST = 12


def largest_events(events: Events) -> dict[str, int]:
    """The rows of the largest earthquakes, by name. Other events have no size, and so none."""
    if not events.seismic:
        return {}
    largest = events.table["magnitude"].nlargest(_MOST)
    return {f"M{size:.1f} at {format_time(events.times[row], events.dated)}": row for row, size in largest.items()}


def start_around(events: Events, row: int, count: int) -> str | float:
    """When to start so that `count` events show a little of what led up to a row, and mostly what followed."""
    lead = min(count // 4, 8)
    return to_plain(events.times[np.clip(row - lead, 0, max(len(events) - count, 0))], events.dated)


def shortly_after(events: Events, row: int) -> str | float:
    """An hour after a dated event, when a first aftershock forecast is usually issued; otherwise at once."""
    time = events.times[row]
    return to_plain(time + 1 / 24 if events.dated else np.nextafter(time, np.inf), events.dated)
