"""A log's marks: which the model learns one by one, and which are too rare for that."""

from dataclasses import dataclass

import pandas as pd

from nextpp.errors import listing

POOL = "(rare marks)"
_FEWEST_EVENTS = 5
_RARE_SHARE = 0.01


@dataclass(frozen=True)
class Vocabulary:
    """Decided by the training rows. Marks that only later rows have join the pool if there is one."""

    marks: tuple[str, ...]
    pooled: tuple[str, ...] = ()
    held_out: tuple[str, ...] = ()  # in the file, but on no training row, and with no pool to join

    @property
    def notices(self) -> list[str]:
        if self.pooled:
            return [
                f"Marks with under {_FEWEST_EVENTS} training events are pooled as {POOL!r}: {listing(self.pooled)}."
            ]
        if self.held_out:
            return [
                f"No training event has the marks {listing(self.held_out)}. Their times are scored, but the model "
                "cannot predict them. To include them, train on a period or on sequences that have them."
            ]
        return []


def choose_marks(training: pd.Series) -> Vocabulary:
    """From the training rows' marks, whose categories are those of the whole file."""
    counts = training.value_counts(sort=False)
    rare = (counts < _FEWEST_EVENTS) & (counts < _RARE_SHARE * len(training)) | (counts.index == POOL)
    if counts[rare].any():
        return Vocabulary((*counts.index[~rare], POOL), pooled=tuple(counts.index[rare]))
    return Vocabulary(tuple(counts.index[counts > 0]), held_out=tuple(counts.index[counts == 0]))
