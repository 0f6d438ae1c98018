"""How much likelier one model finds the events than another does, and how far chance could move that figure."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from nextpp.events.times import Floats, Ints

Outcome = Literal["better", "unclear", "worse"]

_RESAMPLES = 2_000
_FEWEST_BLOCKS, _MOST_BLOCKS = 6, 30
_FEWEST_SEQUENCES, _MOST_GROUPS = 10, 1_000
_FEWEST_PAIRS = 5


@dataclass(frozen=True)
class Interval:
    """A mean and its 95% interval, which has no ends when the events are too few."""

    value: float
    low: float | None
    high: float | None

    @property
    def outcome(self) -> Outcome:
        if self.low is not None and self.low > 0:
            return "better"
        return "worse" if self.high is not None and self.high < 0 else "unclear"

    @property
    def ends(self) -> str:
        return "" if self.low is None or self.high is None else f"{self.format(self.low)} to {self.format(self.high)}"

    def format(self, number: float) -> str:
        """With one more decimal where an end would round to zero."""
        close = any(end is not None and abs(end) < 0.001 for end in (self.low, self.high))
        return f"{number:+.{3 + close}f}"

    def __str__(self) -> str:
        return self.format(self.value) + (f" ({self.ends})" if self.ends else "")


@dataclass(frozen=True)
class Gain:
    """A model's log-likelihood less a baseline's, in nats per event."""

    total: Interval
    time: Interval


def paired(differences: Floats) -> Interval:
    """Student's t interval, for the differences between two models' scores on successive occasions.

    Where neighbours are alike, as within one aftershock sequence, they count as fewer, by their autocorrelation.
    """
    count, value = len(differences), float(differences.mean())
    if count < _FEWEST_PAIRS:
        return Interval(value, None, None)
    centred = differences - value
    alike = max(float(centred[1:] @ centred[:-1]) / (float(centred @ centred) or 1), 0)
    apart = max(count * (1 - alike) / (1 + alike), 2)
    margin = float(special.stdtrit(apart - 1, 0.975) * differences.std(ddof=1)) / math.sqrt(apart)
    return Interval(value, value - margin, value + margin)


class Bootstrap:
    """Resamples events a block at a time, because neighbours' scores rise and fall together.

    Blocks are whole sequences when there are many and none holds most of the events. Otherwise they are √n stretches of
    consecutive events, and at most 30, so that in a long catalog a block is long enough to hold a cluster. A larger
    cluster spans many of those, so stretches of equal time are resampled too, and the interval covers both results.
    """

    def __init__(self, sequence_ids: Ints, gaps: Floats, seed: int = 0) -> None:
        """An entry for each event. A sequence's events are adjacent, and in time order."""
        count, self._seed = len(sequence_ids), seed
        firsts = np.flatnonzero(np.diff(sequence_ids, prepend=-1))
        self.by_sequence = bool(len(firsts) >= _FEWEST_SEQUENCES and np.diff(firsts, append=count).max() <= count / 2)
        if self.by_sequence:
            self._cuts = [firsts[:: math.ceil(len(firsts) / _MOST_GROUPS)]]
        else:
            stretches, elapsed = min(math.isqrt(count), _MOST_BLOCKS), gaps.cumsum()
            by_time = np.unique(np.searchsorted(elapsed, np.arange(stretches) * elapsed[-1] / stretches))
            self._cuts = [np.arange(stretches) * count // stretches, *[by_time] * (len(by_time) >= _FEWEST_BLOCKS)]
        self.blocks, self._count = len(self._cuts[0]), count

    def __str__(self) -> str:
        if self.blocks < _FEWEST_BLOCKS:
            return f"An interval needs at least {_FEWEST_BLOCKS**2} events."
        what = f"{self.blocks} blocks of about {self._count / self.blocks:,.0f} consecutive events, and of equal time"
        return f"The 95% intervals come from resampling {'whole sequences' if self.by_sequence else what}."

    def mean(self, values: Floats) -> Interval:
        if self.blocks < _FEWEST_BLOCKS:
            return Interval(float(values.mean()), None, None)
        ends = np.array([self._ends(values, starts) for starts in self._cuts])
        return Interval(float(values.mean()), float(ends.min()), float(ends.max()))

    def _ends(self, values: Floats, starts: Ints) -> Floats:
        """The percentile interval, widened as Student's t widens the normal one, since blocks may be few."""
        blocks = len(starts)
        drawn = np.random.default_rng(self._seed).integers(blocks, size=(_RESAMPLES, blocks))
        means = np.add.reduceat(values, starts)[drawn].sum(1) / np.diff(starts, append=len(values))[drawn].sum(1)
        tail = special.ndtr(special.stdtrit(blocks - 1, 0.025) * math.sqrt(blocks / (blocks - 1)))
        return np.quantile(means, [tail, 1 - tail])
