"""How likely a log's sequence is to end, as a ticket does once it is closed."""

import numpy as np

from nextpp.events.sequences import UNSEEN, Sequences
from nextpp.events.splits import TRAIN

_FEWEST_ENDED = 10
_RARE = 0.01  # of the gaps: a silence that is longer still is taken for an end
_BEYOND_CHANCE = 3  # times as many such silences as long gaps would explain
_PRIOR_EVENTS = 0.5  # of each mark, which end their sequences as often as all events do


def ending_chances(sequences: Sequences, marks: int) -> tuple[float, ...] | None:
    """By mark, the share of training events that nothing follows; or None, if sequences are not seen to end.

    Only events that lie well before the last training event count, since what followed the others is not known yet.
    """
    training = sequences.where(sequences.parts == TRAIN)
    gaps, watched = np.sort(training.gaps[training.scored()]), training.times.max() - training.times
    outlasting = 1 - np.searchsorted(gaps, watched) / len(gaps)  # the chance that a gap is longer than was watched
    settled = (outlasting <= _RARE) & (training.marks != UNSEEN)
    last = np.append(training.positions[1:] == 0, True)[settled]
    if last.sum() < _FEWEST_ENDED + _BEYOND_CHANCE * outlasting[settled].sum():
        return None
    ended, seen = (np.bincount(training.marks[settled], weights, marks) for weights in (last, None))
    return tuple(((ended + _PRIOR_EVENTS * last.mean()) / (seen + _PRIOR_EVENTS)).tolist())
