"""Whether events come as often as a model says: its gaps, its marks' probabilities and its guesses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nextpp.events.sequences import UNSEEN
from nextpp.events.times import Floats, Ints

OTHER_MARKS = "(other marks)"
_LEVEL = 0.05
_CURVE_EVENTS = 300
_QUANTILES = np.arange(1, 10) / 10
_PROBABILITY_EDGES = np.array([0.003, 0.01, 0.03, 0.06, *_QUANTILES, 0.97])
_MOST_MARKS = 16


@dataclass(frozen=True, eq=False)
class Rescaling:
    """The time-rescaling test. Under a true model, the quantile at which each gap falls is uniform from 0 to 1."""

    statistic: float  # Kolmogorov and Smirnov's: the curve's greatest distance from zero
    p_value: float
    band: float  # the distance that a true model exceeds one time in twenty
    curve: pd.Series  # by quantile: the share of gaps below it, less the quantile. Thinned, with its extremes kept
    quantiles: pd.Series  # by decile: the share of gaps below it

    @property
    def passed(self) -> bool:
        return self.p_value >= _LEVEL


def rescaling(rescaled_gaps: Floats) -> Rescaling:
    from scipy import stats  # slow to load, and training has no use for it

    levels, count = np.sort(-np.expm1(-rescaled_gaps)), len(rescaled_gaps)
    steps = (np.arange(count)[:, None] + [0, 1]) / count - levels[:, None]  # just before and just after each gap
    statistic = float(np.abs(steps).max())
    spread = np.linspace(0, count - 1, _CURVE_EVENTS).astype(int)
    shown = np.union1d(spread, [steps[:, 0].argmin(), steps[:, 1].argmax()])
    return Rescaling(
        statistic,
        float(stats.kstwo.sf(statistic, count)),
        float(stats.kstwo.isf(_LEVEL, count)),
        pd.Series(np.pad(steps[shown].ravel(), 1), np.concatenate([[0], levels[shown].repeat(2), [1]])),
        pd.Series(np.searchsorted(levels, _QUANTILES, "right") / count, _QUANTILES),
    )


class Reliability:
    """Every mark's probability at every event, grouped by size, beside how often that mark came.

    It is filled a chunk at a time, so that no table of events by marks is ever held.
    """

    def __init__(self) -> None:
        self._cases, self._expected, self._came = np.zeros((3, len(_PROBABILITY_EDGES) + 1))

    def add(self, probabilities: Floats, marks: Ints) -> None:
        """(N, M) and (N,). Events with a mark unseen in training are passed over."""
        probabilities, marks = probabilities[marks != UNSEEN], marks[marks != UNSEEN]
        groups, size = np.searchsorted(_PROBABILITY_EDGES, probabilities), len(self._cases)
        self._cases += np.bincount(groups.ravel(), minlength=size)
        self._expected += np.bincount(groups.ravel(), probabilities.ravel(), size)
        self._came += np.bincount(groups[np.arange(len(marks)), marks], minlength=size)

    def frame(self) -> pd.DataFrame:
        """A row a group: its mean `predicted` probability, the `observed` share, and its `cases`."""
        used = self._cases > 0
        cases = self._cases[used]
        shares = {"predicted": self._expected[used] / cases, "observed": self._came[used] / cases}
        return pd.DataFrame(shares | {"cases": cases.astype(int)})


def confusion(marks: pd.Series, guesses: pd.Series) -> pd.DataFrame:
    """Counts from two categoricals: a row for each true mark and a column for each guess.

    Past 16 marks, the commonest keep their own and the rest share one, as do marks unseen in training.
    """
    names, true, guessed = marks.cat.categories, marks.cat.codes.to_numpy(), guesses.cat.codes.to_numpy()
    kept = np.arange(len(names))
    if len(names) > _MOST_MARKS:
        kept = np.argsort(-np.bincount(true[true != UNSEEN], minlength=len(names)), kind="stable")[: _MOST_MARKS - 1]
    places = np.full(len(names) + 1, len(kept))  # the last is for UNSEEN
    places[kept] = np.arange(len(kept))
    labels = [*names[kept], *[OTHER_MARKS] * bool(len(kept) < len(names) or (true == UNSEEN).any())]
    counts = np.bincount(places[true] * len(labels) + places[guessed], minlength=len(labels) ** 2)
    return pd.DataFrame(counts.reshape(len(labels), -1), pd.Index(labels, name="true"), pd.Index(labels, name="guess"))
