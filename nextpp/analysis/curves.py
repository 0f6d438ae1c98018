"""The intensity at any time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from nextpp.analysis.window import Window
from nextpp.events.times import Floats, to_axis
from nextpp.model.process import History

_EVEN_POINTS = 600
_MOST_JUMPS = 400
_POINTS_AFTER_JUMP = 7


def intensity(history: History, times: Floats) -> pd.DataFrame:
    """Events per time unit, given the events strictly before each time: a row a time, a column a mark.

    Until the first event the history is unknown, so the rate there is the training average.
    """
    process, event_times = history.process, history.sequences.times
    description = process.description
    rates = np.tile(description.observed_shares, (len(times), 1))
    previous = np.searchsorted(event_times, times, side="left") - 1
    for rows, outlook in history.outlooks(np.unique(previous[previous >= 0])):
        asked = np.flatnonzero((previous >= rows[0]) & (previous <= rows[-1]))
        for chunk in np.array_split(asked, len(asked) // 8_192 + 1):
            chosen = outlook.take(torch.tensor(np.searchsorted(rows, previous[chunk])))
            elapsed = (times[chunk] - event_times[previous[chunk]]) / description.mean_gap
            gaps = torch.tensor(elapsed[:, None], device=process.device)
            rates[chunk] = (chosen.curves.log_rate(gaps) + chosen.mark_log_shares(gaps)[:, 0]).exp().cpu().numpy()
    return pd.DataFrame(rates / description.mean_gap, to_axis(times, description.dated), list(description.marks))


@dataclass(frozen=True, eq=False)
class Curve:
    rates: pd.DataFrame  # as `intensity` gives them
    events: pd.DataFrame
    time_unit: str
    jumps_drawn: int  # the events whose jump is exact; fewer than all in a long window


def curve(window: Window) -> Curve:
    """The intensity across a window, at times chosen to show the jump at each event and the decay after it."""
    sequences, description = window.history.sequences, window.history.process.description
    times = sequences.times[window.rows]
    following = window.rows[-1] + 1
    run_out = max((times[-1] - times[0]) / 25, description.mean_gap / len(times))
    end = min(times[-1] + run_out, sequences.times[following] if following < len(sequences) else np.inf)
    lengths = np.diff(times, append=end)
    # In a long window: the largest earthquakes, and otherwise the events before the longest gaps.
    jumps = np.lexsort((lengths, sequences.magnitudes[window.rows]))[-_MOST_JUMPS:]
    decays = times[jumps, None] + lengths[jumps, None] * np.geomspace(0.003, 1, _POINTS_AFTER_JUMP)
    points = [
        np.linspace(times[0], end, _EVEN_POINTS),
        times[jumps],
        np.nextafter(times[jumps], np.inf),
        decays.ravel(),
    ]
    chosen = np.unique(np.concatenate(points))
    rates = intensity(window.history, chosen[chosen > sequences.times[0]])
    return Curve(rates, window.frame(), description.time_unit, len(jumps))
