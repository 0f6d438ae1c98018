"""Whether stored values are ones that training could have given. Importing this does not load PyTorch."""

import math
from collections.abc import Sequence
from itertools import pairwise

from nextpp.encoding import require
from nextpp.events.description import Description
from nextpp.events.magnitudes import MagnitudeLaw
from nextpp.events.splits import PARTS, TRAIN
from nextpp.events.times import UNITS_A_DAY, UNNAMED_UNIT, parse_times
from nextpp.limits import MAX_EVENTS, MAX_MARKS
from nextpp.model.grid import MEMORY_SCALES, Grid

_MOST_DAYS = 1e8  # from 1970, as far as a date in microseconds reaches
_LARGEST = 1e250  # of other gaps, and of a gap's ratio to the mean
_LONGEST_CLOCK = math.ceil(math.log(_LARGEST))  # on which tail knots are one step apart


def check_description(description: Description) -> None:
    """Raises ValueError, as do the other checks."""
    marks, split, law, ticks = description.marks, description.split, description.law, description.ticks
    units = ("days",) if description.dated else (*UNITS_A_DAY, UNNAMED_UNIT)
    require(description.time_unit in units, "an unknown unit")
    require(0 < len(set(marks)) == len(marks) == len(description.mark_counts) <= MAX_MARKS, "the marks disagree")
    require(len(description.scored_events) == len(PARTS) and description.scored_events[TRAIN], "no training events")
    counts = (*description.mark_counts, *description.scored_events)
    require(all(0 <= count <= MAX_EVENTS for count in counts), "not a count of events")
    if (endings := description.endings) is not None:
        require(
            len(endings) == len(marks) and all(0 <= chance <= 1 for chance in endings), "not a chance for each mark"
        )

    furthest = _MOST_DAYS if description.dated else _LARGEST
    bounds = [
        time for time in (split.train_start, split.val_start, split.test_start, split.test_end) if time is not None
    ]
    require(not description.dated or max(map(abs, (description.first_time, *bounds))) < furthest, "not a date")
    require(bounds == sorted(bounds), "the splits are out of order")
    lengths = (description.mean_gap, ticks.resolution) if ticks else (description.mean_gap,)
    require(all(1 / _LARGEST < length < furthest for length in lengths), "not a length of time")
    options = description.source.options
    parse_times([moment for moment in (options.start, options.end) if moment is not None], description.dated)
    if law:
        _check_law(law)
        require(options.max_magnitude is None or options.max_magnitude >= law.mc, "its filter leaves no event")
        require(marks == law.labels, "the marks are not the magnitude classes")


def _check_law(law: MagnitudeLaw) -> None:
    require(law.edges and _rising((*law.edges, law.max_magnitude)), "not magnitudes")
    require(max(map(abs, law.edges)) < 1_000, "not magnitudes")
    require(0 < law.b_value < 100 and 0 <= law.step <= 1 and law.shares.all(), "not a law of magnitudes")


def check_grid(grid: Grid, knots: int) -> None:
    require(len(grid.knots) == knots and len(grid.tail_knots) <= _LONGEST_CLOCK, "other knots")
    require(grid.knots[0] == 0 and _rising((*grid.knots, *grid.tail_knots, _LONGEST_CLOCK)), "knots out of order")
    require(len(grid.memory_scales) == MEMORY_SCALES and 1 / _LARGEST < grid.offset < _LARGEST, "other scales")
    require(math.isclose(grid.memory_scales[0], grid.offset), "the scales do not start at the offset")
    require(all(low < high * (1 + 1e-9) for low, high in pairwise((*grid.memory_scales, _LARGEST))), "not scales")
    require(grid.longest_sequence is None or 0 < grid.longest_sequence <= MAX_EVENTS, "not a count of events")


def _rising(values: Sequence[float]) -> bool:
    return all(low < high for low, high in pairwise(values))
