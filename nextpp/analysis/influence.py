"""What each event does to the intensity, measured by removing it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch

from nextpp.analysis.tracks import backbone_curves, gaps_for
from nextpp.analysis.window import Window, waits_after
from nextpp.events.times import Floats, Ints
from nextpp.limits import MAX_ATTENTION_EVENTS, check_limit
from nextpp.model.process import History


@dataclass(frozen=True, eq=False)
class Influence:
    """Cell [i, j] is 1 − λ without event j / λ with it, some time after event i; NaN where j is later than i.

    So 0.3 means that the rate would be 30% lower without j, and a negative value that j holds the rate down.
    """

    on_rate: Floats  # (n, n)
    on_correction: Floats | None  # the same for the network's factor alone, if it has a backbone
    events: pd.DataFrame


def influence(window: Window, elapsed: float | Floats) -> Influence:
    """`elapsed` is the time after each event at which the rate is read: one for all, or one for each."""
    history, rows = window.history, window.rows
    check_limit(len(rows), MAX_ATTENTION_EVENTS, "events in an influence map", "Ask for a shorter window.")
    waits, sequences = waits_after(window, elapsed), history.sequences
    ids = sequences.sequence_ids[rows]
    removed, asking = np.nonzero(np.triu(ids[:, None] == ids))
    copies, origins = _without_each(history, rows)

    # Without event i itself, the time after it runs from the event before. With none, the rate is the average.
    own = removed == asking
    has_history = ~own | (sequences.positions[rows[removed]] > 0)
    keys = copies.sequences.sequence_ids * len(sequences) + origins
    latest = np.searchsorted(keys, removed * len(sequences) + rows[asking], "right") - 1
    lengths = waits[asking] + own * sequences.gaps[rows[asking]]
    without = np.zeros((2, len(removed)))
    without[:, has_history] = _log_rates(copies, latest[has_history], lengths[has_history])

    cells = np.full((2, len(rows), len(rows)), np.nan)
    cells[:, asking, removed] = -np.expm1(without - _log_rates(history, rows, waits)[:, asking])
    return Influence(cells[0], cells[1] if is_corrected(history) else None, window.frame())


def is_corrected(history: History) -> bool:
    """Whether the process is a network on top of a backbone."""
    return bool(history.process.layers) and history.process.excitation is not None


def _log_rates(history: History, rows: Ints, elapsed: Floats) -> Floats:
    """The logs of the rate and of the network's factor in it, after events whose rows increase strictly: (2, N)."""
    values, done = np.zeros((2, len(rows))), 0
    for chunk, outlook in history.outlooks(rows):
        place, done = slice(done, done + len(chunk)), done + len(chunk)
        gaps = gaps_for(history, elapsed[place])
        total = outlook.curves.log_rate(gaps)
        correction = total - backbone_curves(history, chunk).log_rate(gaps) if is_corrected(history) else 0 * total
        values[:, place] = torch.cat([total, correction], 1).T.cpu().numpy()
    return values


def _without_each(history: History, rows: Ints) -> tuple[History, Ints]:
    """A sequence for each of `rows`, which lacks that event; and the row that each of their events was copied from.

    A copy starts only as far back as attention can reach. The long memory of all earlier events is carried into it.
    """
    process, sequences = history.process, history.sequences
    reach = (process.layers + 1) * process.window + 1
    ids = sequences.sequence_ids
    starts = rows - np.minimum(sequences.positions[rows], reach)
    ends = np.minimum(np.searchsorted(ids, ids[rows], "right"), rows[-1] + 1)
    pieces = [np.delete(np.arange(start, end), row - start) for start, row, end in zip(starts, rows, ends, strict=True)]
    origins, owners = np.concatenate(pieces), np.repeat(np.arange(len(rows)), [len(piece) for piece in pieces])
    if not len(origins):  # a lone event leaves nothing to copy
        origins, owners = rows[:1], np.array([len(rows)])
        return History(process, replace(sequences.where(origins), sequence_ids=owners)), origins
    copies = History(process, replace(sequences.where(origins), sequence_ids=owners))

    first = starts[owners]
    cut = torch.tensor(sequences.positions[first] > 0, device=process.device)
    since = gaps_for(history, np.abs(sequences.times[origins] - sequences.times[first - 1]))
    fading = torch.exp(-since / process.scales).float() * cut[:, None]
    copies.inputs = copies.inputs._replace(
        sums=copies.inputs.sums + history.inputs.sums[torch.tensor(first - 1)] * fading[:, None],
        ages=copies.inputs.ages + history.inputs.ages[torch.tensor(first)],
        positions=copies.inputs.positions + history.inputs.positions[torch.tensor(first)],  # which blocks go by
    )
    return copies, origins
