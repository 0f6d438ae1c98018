"""Our flat sequences as padded batches. Long sequences are cut into pieces, as attention's cost is quadratic."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nextpp.events.description import Description
from nextpp.events.sequences import UNSEEN, Sequences
from nextpp.events.times import Ints

PIECE_EVENTS = 128


class Batch(NamedTuple):
    """Each is (B, L). Time is in mean gaps, from the first event of the piece."""

    times: Tensor
    gaps: Tensor
    marks: Tensor  # padding and unseen marks have the code after the last mark's
    present: Tensor
    scored: Tensor


def cut(sequences: Sequences, part: int, lead: int) -> Ints:
    """A row a piece: its first event, its first scored event and its end. Up to `lead` events only condition."""
    rows, pieces = sequences.scored(part), []
    firsts, lasts = rows[~np.isin(rows - 1, rows)], rows[~np.isin(rows + 1, rows)]
    for first, end in zip(firsts.tolist(), (lasts + 1).tolist(), strict=True):
        while first < end:
            start = first - min(lead, int(sequences.positions[first]))
            stop = min(start + PIECE_EVENTS, end)
            pieces.append((start, first, stop))
            first = stop
    return np.array(pieces, np.int64).reshape(-1, 3)


def gather(sequences: Sequences, description: Description, pieces: Ints) -> Batch:
    start, first, end = pieces.T[:, :, None]
    rows = start + np.arange((end - start).max())
    present = rows < end
    scored, rows = present & (rows >= first), np.minimum(rows, end - 1)
    times = (sequences.times[rows] - sequences.times[start]) / description.mean_gap
    marks = np.where(present & (sequences.marks[rows] != UNSEEN), sequences.marks[rows], len(description.marks))
    return Batch(
        torch.tensor(times, dtype=torch.float32),
        torch.tensor(np.diff(times, prepend=0.0), dtype=torch.float32),
        torch.tensor(marks, dtype=torch.int64),
        torch.tensor(present),
        torch.tensor(scored),
    )
