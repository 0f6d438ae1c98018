"""A model and some events, prepared once for any number of views."""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Generic

import numpy as np
import pandas as pd

from nextpp.analysis import attention_checks as checks
from nextpp.analysis.attention import AttentionMaps, attention_maps
from nextpp.analysis.baselines import baselines_for, fit_baseline
from nextpp.analysis.curves import Curve, curve, span_of, zoomed
from nextpp.analysis.edits import Kind, edit
from nextpp.analysis.influence import Influence, influence, is_corrected
from nextpp.analysis.latent_paths import LatentPaths, latent_paths
from nextpp.analysis.latents import latents
from nextpp.analysis.names import BASELINES, title
from nextpp.analysis.tracks import Track
from nextpp.analysis.what_if import WhatIf
from nextpp.analysis.window import Window, select, whole
from nextpp.events.catalog import Events
from nextpp.events.description import FEWEST_TRAINING_EVENTS
from nextpp.events.splits import TRAIN
from nextpp.events.times import Moment
from nextpp.events.transfer import is_familiar
from nextpp.model.devices import threads_for
from nextpp.model.network import Network
from nextpp.model.process import History, P, Process
from nextpp.training.trained import Trained

Label = str | int | None  # of a sequence

SAMPLE = 256  # the events on which attention is measured
_KEPT = 8  # results of each kind
_MOST_FITTED = 20_000


class Explorer(Generic[P]):
    """Made by `explore`. `sequence`, `start` and `count` choose events as they do for the model's own methods."""

    def __init__(self, process: P, events: Events) -> None:
        process.description.check_kind(events)
        self.process, self._events = process, events
        self._sequence: Callable[[Label], Window[P]] = lru_cache(_KEPT)(self._prepare_sequence)
        self._tracks = lru_cache(_KEPT)(self._prepare_tracks)
        self._baseline = lru_cache(_KEPT)(self._prepare_baseline)

    def window(self, *, sequence: Label = None, start: Moment | None = None, count: int | None = 200) -> pd.DataFrame:
        """The chosen events, with the `event` numbers that `what_if` takes."""
        return self._window(sequence, start, count).frame()

    def curve(
        self,
        *,
        sequence: Label = None,
        start: Moment | None = None,
        count: int | None = 200,
        zoom: tuple[Moment, Moment] | None = None,
        compare: bool = True,
    ) -> Curve:
        """The intensity and the expected counts over the events, or between the two times of `zoom`.

        With `compare`, ETAS stands beside the model; for a log, a Hawkes process does.
        """
        window = self._window(sequence, start, count)
        shown, span = zoomed(window, zoom) if zoom else (window, span_of(window))
        tracks, notices = self._tracks(sequence), []
        if compare and self.process.name not in BASELINES:
            earlier = min(int(window.rows[0]), int(np.searchsorted(window.history.sequences.times, span.start)))
            baseline, notice = self._baseline(sequence, None if self._trained_baseline else earlier)
            tracks, notices = tracks | baseline, [notice]
        if self._familiar and (window.history.sequences.parts[shown.rows] == TRAIN).any():
            notices.append("The view includes training events, which flatters the fit.")
        with threads_for(self.process):
            return replace(curve(shown, span, tracks), notices=tuple(notices))

    def what_if(
        self,
        *,
        remove: Iterable[int] = (),
        change: Mapping[int, Kind] | None = None,
        add: Iterable[tuple[Moment, Kind]] = (),
        sequence: Label = None,
        start: Moment | None = None,
        count: int | None = 200,
    ) -> WhatIf:
        """Remove events by number, change their magnitudes or marks, or add pairs of a time and a magnitude or mark."""
        window = self._window(sequence, start, count)
        return WhatIf(window, self._tracks(sequence)[self.process.name], edit(window, remove, change or {}, add))

    def influence(
        self, *, sequence: Label = None, start: Moment | None = None, count: int = 24, elapsed: float | None = None
    ) -> Influence:
        """What removing each event does to the rate, `elapsed` time units (a mean gap) after each later one."""
        return influence(self._window(sequence, start, count), self._elapsed(elapsed))

    def _elapsed(self, elapsed: float | None) -> float:
        return self.process.description.mean_gap if elapsed is None else elapsed

    def _window(self, sequence: Label, start: Moment | None, count: int | None) -> Window[P]:
        return self._sequence(sequence).narrow(start, count)

    @cached_property
    def _everything(self) -> Window[P]:
        return whole(self.process, self._events)

    @cached_property
    def _familiar(self) -> bool:
        description = self.process.description
        return is_familiar(description, description.filter(self._events))

    def _prepare_sequence(self, sequence: Label) -> Window[P]:
        if sequence is None and len(self._events.require_any().sequences) == 1:
            return self._everything
        return select(self.process, self._events, sequence)

    def _prepare_tracks(self, sequence: Label) -> dict[str, Track]:
        history = self._sequence(sequence).history
        backbone = {"backbone": Track(history, backbone=True)} if is_corrected(history) else {}
        return {self.process.name: Track(history)} | backbone

    @cached_property
    def _trained_baseline(self) -> Process | None:
        """Fitted to the model's training events, if they are here."""
        if not self._familiar:
            return None
        description, sequences = self.process.description, self._everything.history.sequences
        return fit_baseline(baselines_for(description)[0], description, sequences, sequences.scored(TRAIN))

    def _prepare_baseline(self, sequence: Label, earlier: int | None) -> tuple[dict[str, Track], str]:
        """Its track, and a sentence on what it was fitted to: the training events, or else the `earlier` first ones."""
        description, sequences = self.process.description, self._sequence(sequence).history.sequences
        name, baseline, how = baselines_for(description)[0], self._trained_baseline, "the model's training events"
        if baseline is None:
            rows = np.arange(1, earlier or 0)[-_MOST_FITTED:]
            few = len(rows) < FEWEST_TRAINING_EVENTS
            if few and description.law is None:
                return {}, f"Too few events precede this view to fit {title(name)} to."
            baseline = fit_baseline(name, description, sequences, rows)
            how = f"the {len(rows):,} events before this view"
            if few:
                notice = f"Few events precede this view, so {title(name)} has generic parameters."
                return {name: Track(History(baseline, sequences))}, notice
        return {name: Track(History(baseline, sequences))}, f"{title(name)} is fitted to {how}."


class NetworkExplorer(Explorer[Network]):
    """NEXTPP's adds attention and the latent state. `parents` gives each event's parent's time, by its own time."""

    def __init__(self, network: Network, trained: Trained, events: Events) -> None:
        super().__init__(network, events)
        self._trained, self.kept_epoch = trained, trained.record.best.epoch
        self._concentration = lru_cache(_KEPT)(self._measure_concentration)

    def attention(
        self, *, sequence: Label = None, start: Moment | None = None, count: int = 24, elapsed: float | None = None
    ) -> dict[int, AttentionMaps]:
        """Both maps after each epoch that has a snapshot."""
        windows = self._by_epoch(self._window(sequence, start, count))
        return {epoch: attention_maps(window, elapsed) for epoch, window in windows.items()}

    def concentration(self, *, elapsed: float | None = None, sample: int = SAMPLE) -> checks.Concentration:
        """How many events each attention spreads over, by epoch, on a sample from all the sequences."""
        return self._concentration(self._elapsed(elapsed), sample)

    def agreement(self, *, parents: pd.Series | None = None, sample: int = SAMPLE) -> checks.Agreement:
        """How well attention agrees with measured influence and with true parents, on the same sample."""
        data = self._everything
        rows = None if parents is None else checks.parent_rows(data, parents)
        return checks.agreement(data, checks.take_sample(data, sample), rows)

    def parents(
        self, parents: pd.Series, *, sequence: Label = None, start: Moment | None = None, count: int = 24
    ) -> pd.Series:
        """By event number, the number of its parent, for the chosen events whose parent is among them."""
        window = self._window(sequence, start, count)
        rows = checks.parent_rows(window, parents)[window.rows]
        return pd.Series(rows + 1, pd.Index(window.rows + 1, name="event"), name="parent")[rows >= window.rows[0]]

    def latents(self, *, sequence: Label = None, start: Moment | None = None, count: int | None = 50) -> pd.DataFrame:
        """As `Model.latents`."""
        return latents(self._window(sequence, start, count))

    def paths(self, *, sequence: Label = None, start: Moment | None = None, count: int = 24) -> LatentPaths:
        """The latent state's paths between the events, and their projection on a plane."""
        return latent_paths(self._window(sequence, start, count))

    @cached_property
    def _networks(self) -> dict[int, Network]:
        return {
            epoch: self.process if epoch == self.kept_epoch else self._trained.network(self.process.device, epoch)
            for epoch in self._trained.epochs
        }

    def _by_epoch(self, window: Window[Network]) -> dict[int, Window[Network]]:
        """A history's inputs hold nothing that is learned, so all epochs share them."""
        windows = {}
        for epoch, network in self._networks.items():
            history = copy.copy(window.history)
            history.process = network
            windows[epoch] = replace(window, history=history)
        return windows

    def _measure_concentration(self, elapsed: float, sample: int) -> checks.Concentration:
        data = self._everything
        return checks.concentration(self._by_epoch(data), self.kept_epoch, checks.take_sample(data, sample), elapsed)
