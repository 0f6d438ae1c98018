"""A backtest's baseline, fitted to all that the model has seen of the data."""

from collections.abc import Iterator, Sequence

import numpy as np

from nextpp.analysis.baselines import baselines_for, fit_baseline
from nextpp.analysis.forecasts.simulation import Issue
from nextpp.analysis.names import title
from nextpp.analysis.scores import enough_to_fit
from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.events.splits import TRAIN, VALIDATION
from nextpp.events.times import Ints
from nextpp.model.process import Process

_GROWTH = 1.25  # of the known events, at which the baseline is fitted again


class Rival:
    """On `familiar` data it is fitted once, as the model was: to the training and validation events, and to those
    before the first `tested` row. Other data is all it has to learn from, so it is fitted again as more is known.
    """

    def __init__(
        self, description: Description, sequences: Sequences, tested: Ints, issues: Sequence[Issue], familiar: bool
    ) -> None:
        self.description, self.sequences, self.issues = description, sequences, issues
        self.name = baselines_for(description)[0]
        rows = sequences.scored()
        # When each row becomes known. Without a split in time, sequences that are not tested are known throughout.
        if description.split.by == "time":
            known_at, issued_at = sequences.times[rows], np.array([issue.time for issue in issues])
        else:
            ids = sequences.sequence_ids
            known_at = np.where(np.isin(ids[rows], ids[tested]), rows, -np.inf)
            issued_at = np.array([issue.row for issue in issues], dtype=float)
        if familiar:
            known_at = np.where(np.isin(sequences.parts[rows], (TRAIN, VALIDATION)), -np.inf, known_at)
            issued_at = np.full(len(issues), issued_at.min())
        order = np.argsort(known_at, kind="stable")
        self._rows = rows[order]
        known = np.searchsorted(known_at[order], issued_at, "right")
        # ETAS starts from generic parameters, but nothing generic is known of a log.
        self._sizes = known.clip(0 if description.law else enough_to_fit(description), len(rows))
        self.notices = [] if familiar else [self._notice(ahead=bool((self._sizes > known).any()))]

    def fits(self) -> Iterator[tuple[Ints, Process]]:
        """Each fit, after the places of the issues that it serves."""
        waiting = np.arange(len(self.issues))
        while len(waiting):
            size = self._sizes[waiting].min()
            served = self._sizes[waiting] <= size * _GROWTH
            yield waiting[served], fit_baseline(self.name, self.description, self.sequences, np.sort(self._rows[:size]))
            waiting = waiting[~served]

    def _notice(self, ahead: bool) -> str:
        name, fewest, most = title(self.name), self._sizes.min(), self._sizes.max()
        counts = f"{fewest:,}" if fewest == most else f"{fewest:,} to {most:,}"
        return (
            f"The model was trained on other events, which {name} does not have. {name} was fitted to this data as it "
            f"became known ({counts} events)."
        ) + ahead * f" Its first fit needed some of the events that it forecasts, which favours {name}."
