"""The sequence in the paper's Figure 1: training sequence 16 of the Earthquake benchmark, and what it really was."""

import numpy as np
import pandas as pd

from nextpp.events.catalog import Events
from nextpp.events.times import Floats, parse_time

TIMES = (
    *(0, 0.108855, 4.867184, 4.876258, 5.068087, 8.257410, 11.555213, 11.573663, 11.604212),
    *(11.637105, 11.688885, 11.729495, 11.731367, 11.841886, 12.010021, 12.155187, 12.158560, 12.198029),
)
CLASSES = (0, 1, 4, 1, 2, 1, 6, 0, 1, 2, 0, 0, 1, 2, 3, 1, 2, 1)
# From the USGS catalog. The first two events are not found there, and stand at the middle of their classes.
MAGNITUDES = (2.62, 2.87, 4.46, 2.96, 3.26, 2.93, 5.3, 2.5, 2.85, 3.2, 2.5, 2.61, 2.89, 3.39, 3.62, 2.76, 3.27, 2.9)
MAINSHOCK = 6  # its row
KEY = "Marks 0 to 6 are magnitude classes from M2.5, 2.75, 3, 3.5, 4, 4.5 and 5. A time unit is 10,000 seconds."
DAYS_A_UNIT = 10_000 / 86_400
_FIRST = "1996-11-26T12:11:31.98"


def table() -> pd.DataFrame:
    """As the benchmark has it, so that a model of the benchmark applies."""
    return pd.DataFrame({"time": TIMES, "mark": map(str, CLASSES)})


def true_days(times: Floats) -> Floats:
    """The benchmark's times as dated events count them."""
    return parse_time(_FIRST, dated=True) + times * DAYS_A_UNIT


def is_in(events: Events) -> bool:
    """Whether these events are that sequence, and no more."""
    return len(events) == len(TIMES) and not events.seismic and np.allclose(events.times, TIMES, rtol=0, atol=1e-5)
