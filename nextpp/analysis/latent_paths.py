"""Where the ODE carries the latent state between events (Eq. 7), seen in a plane."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from nextpp.analysis.tracks import gaps_for
from nextpp.analysis.window import Window
from nextpp.events.times import Floats
from nextpp.limits import MAX_ATTENTION_EVENTS, check_limit
from nextpp.model.network import LatentOutlook, Network

_POINTS = 32  # along each path


@dataclass(frozen=True, eq=False)
class LatentPaths:
    """Path i starts at γ of event i and ends as event i + 1 comes. The last event's path has no length."""

    states: Floats  # (n, points, d)
    elapsed: Floats  # (n, points) since the event, in the data's unit
    plane: Floats  # (n, points, 2) the states' first two principal components
    explained: Floats  # (2,) their shares of the states' variance
    events: pd.DataFrame
    time_unit: str

    @property
    def drifts(self) -> Floats:
        """How far the ODE moves the state before the next event, in all dimensions."""
        return np.linalg.norm(self.states[:-1, -1] - self.states[:-1, 0], axis=1)

    @property
    def jumps(self) -> Floats:
        """How far the next event then moves it. The continuity loss (Eq. 14) is about the square of this."""
        return np.linalg.norm(self.states[1:, 0] - self.states[:-1, -1], axis=1)

    @property
    def steps(self) -> Floats:
        """How far the next event would move it if the ODE stood still."""
        return np.linalg.norm(np.diff(self.states[:, 0], axis=0), axis=1)


def latent_paths(window: Window[Network]) -> LatentPaths:
    """The plane is fitted to the window's own paths, so that no later event turns it."""
    check_limit(len(window.rows), MAX_ATTENTION_EVENTS, "latent paths", "Ask for a shorter window.")
    history, process = window.history, window.history.process
    waits = gaps_for(history, np.append(history.sequences.gaps[window.rows[1:]], 0))
    # Evenly on the ODE's logarithmic clock.
    gaps = process.clock.gaps(torch.log1p(waits / process.clock.offset) * waits.new_tensor(np.linspace(0, 1, _POINTS)))
    with torch.no_grad():
        outlook = history.outlook(torch.tensor(window.rows))
        assert isinstance(outlook, LatentOutlook)
        states = outlook.state(gaps).double().cpu().numpy()

    centred = states - states.mean((0, 1))
    points = np.pad(centred.reshape(-1, states.shape[2]), ((0, 0), (0, 1)))  # a plane even for one dimension
    variances, directions = (each[..., :-3:-1] for each in np.linalg.eigh(points.T @ points))
    directions = directions * np.sign(directions[np.abs(directions).argmax(0), [0, 1]])  # the solver's signs are free
    explained = variances.clip(min=0) / max(np.square(points).sum(), np.finfo(float).tiny)
    elapsed = gaps.cpu().numpy() * process.description.mean_gap
    return LatentPaths(states, elapsed, centred @ directions[:-1], explained, window.frame(), window.events.time_unit)
