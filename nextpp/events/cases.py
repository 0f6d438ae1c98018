"""Logs of many short sequences, such as tickets: which one to show, and where in it to forecast from."""

import numpy as np

from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.events.splits import TEST
from nextpp.events.times import MICROSECONDS_A_DAY, to_plain

_FEWEST_CASES = 10  # fewer sequences are likelier to be machines or sites, which go on
_ENOUGH_EVENTS = 20  # to fill a view


def usual_sequence(events: Events, description: Description) -> str:
    """The last of the longer sequences, as an event or two show little; and if it can be, one that was held out."""
    if len(names := events.require_any().sequences) == 1:
        return names[0]
    tested = events.where(description.split.parts(events) == TEST) if description.same_data(events) else events
    lengths = events.table["sequence"].value_counts()[tested.sequences or names]
    return str(lengths.index[lengths >= min(lengths.quantile(0.9), _ENOUGH_EVENTS)][-1])


def holds_cases(events: Events) -> bool:
    """Whether it is a log of many sequences, such as tickets. Nothing follows the end of one."""
    return not events.seismic and len(events.sequences) >= _FEWEST_CASES


def midway(case: Events) -> int:
    """The row to forecast a case from: its middle, or in a long one a little before its end."""
    return max((len(case) - 1) // 2, len(case) - 1 - _ENOUGH_EVENTS)


def just_after(sequence: Events, row: int) -> str | float:
    """The first moment that knows this row. Dates are kept to the microsecond."""
    time = sequence.times[row]
    return to_plain(time + 1 / MICROSECONDS_A_DAY if sequence.dated else np.nextafter(time, np.inf), sequence.dated)
