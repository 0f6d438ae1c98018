"""The Python interface: `read`, `fit`, `load`, and the `Model` that they give."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from nextpp.analysis import curves, forecasts, scores
from nextpp.analysis.attention import AttentionMaps, attention_maps
from nextpp.analysis.latents import latents
from nextpp.analysis.outcome import Forecast
from nextpp.analysis.window import select
from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.description import Description, describe
from nextpp.events.options import ReadOptions
from nextpp.events.splits import Periods
from nextpp.events.survey import inspect
from nextpp.events.times import Moment, parse_times
from nextpp.model.devices import choose_device
from nextpp.model.settings import Settings, choose_settings
from nextpp.runs.contents import load_run, train_run
from nextpp.runs.folder import Plan, Run
from nextpp.sources.export import export
from nextpp.sources.reader import Data, fetch, read, read_events
from nextpp.storage import write_atomically
from nextpp.training.loop import Trainer
from nextpp.training.model_file import model_bytes, read_model
from nextpp.training.record import Progress, Record
from nextpp.training.trained import Trained

__all__ = ["Model", "export", "fetch", "fit", "inspect", "load", "read", "resume"]

Location = str | os.PathLike[str]


class Model:
    """A trained NEXTPP. Its methods apply the filters that it was trained with.

    Where events hold several sequences, `sequence` names one, and the default is the last. `start` and `count` choose
    consecutive events; without a start they are the latest.
    """

    def __init__(self, trained: Trained, device: str = "auto") -> None:
        self._trained = trained
        self.network = trained.network(choose_device(device))

    def __repr__(self) -> str:
        return f"Model(preset={self.settings.preset!r}, trained_on={self.description.source.name!r})"

    @property
    def settings(self) -> Settings:
        return self._trained.settings

    @property
    def description(self) -> Description:
        """The filters, split, marks and statistics of the training data."""
        return self._trained.description

    @property
    def record(self) -> Record:
        """How training went, and why it ended."""
        return self._trained.record

    @property
    def history(self) -> pd.DataFrame:
        """A row an epoch: each loss term, the validation log-likelihood and τ."""
        return self.record.frame()

    @property
    def epochs(self) -> list[int]:
        """The epochs that `attention` can show."""
        return self._trained.epochs

    def save(self, path: Location) -> None:
        """Write the best weights to one safetensors file."""
        write_atomically(Path(path).expanduser(), model_bytes(self._trained))

    def read(self, data: Data, **options: Any) -> Events:
        """As `nextpp.read`. A table with the training file's header is read with the training file's options."""
        return read_events(data, ReadOptions(**options), self.description.source)

    def intensity(
        self, events: Events, times: Moment | Iterable[Moment], *, sequence: str | int | None = None
    ) -> pd.DataFrame:
        """Events per time unit, given the events before each time: a row a time, a column a mark."""
        return curves.intensity(select(self.network, events, sequence).history, parse_times(times, events.dated))

    def curve(
        self, events: Events, *, sequence: str | int | None = None, start: Moment | None = None, count: int = 200
    ) -> curves.Curve:
        """The intensity over `count` events, at times chosen for drawing it."""
        return curves.curve(select(self.network, events, sequence, start, count))

    def attention(
        self,
        events: Events,
        *,
        sequence: str | int | None = None,
        start: Moment | None = None,
        count: int = 24,
        epoch: int | None = None,
        elapsed: float | None = None,
    ) -> AttentionMaps:
        """Both attention maps after `epoch`, with cross-attention read `elapsed` time units after each event."""
        network = self.network if epoch is None else self._trained.network(self.network.device, epoch)
        return attention_maps(select(network, events, sequence, start, count), elapsed)

    def latents(
        self,
        events: Events,
        *,
        sequence: str | int | None = None,
        start: Moment | None = None,
        count: int | None = None,
    ) -> pd.DataFrame:
        """A row an event, with the latent mean `gamma_k` and standard deviation `tau_k` of each dimension."""
        return latents(select(self.network, events, sequence, start, count))

    def evaluate(self, events: Events, *, split: str = "test") -> scores.Evaluation:
        """Score the model's `test`, `validation` or `train` split, or `all` events, beside a Poisson process."""
        return scores.evaluate(self.network, events, split)

    def forecast(
        self,
        events: Events,
        *,
        at: Moment | None = None,
        days: float | Sequence[float] | None = None,
        futures: int = 1_000,
        seed: int = 0,
        sequence: str | int | None = None,
        method: str = "inversion",
        max_events: int = 20_000,
        cap_outliers: bool = False,
        progress: Callable[[float], None] | None = None,
    ) -> Forecast:
        """Sample futures from the events before `at`; by default, from just after the file's last row.

        A few runaway futures can take most of the time. `cap_outliers` lowers the event cap to five times the count
        that 99% of futures stay under, and to no less than 1,000.
        """
        request = forecasts.Request(at, days, futures, seed, sequence, method, max_events, cap_outliers)
        return forecasts.forecast(self.network, events, request, progress)


def fit(
    events: Events,
    *,
    preset: str = "default",
    device: str = "auto",
    out: Location | None = None,
    train_start: Moment | None = None,
    val_start: Moment | None = None,
    test_start: Moment | None = None,
    test_end: Moment | None = None,
    progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Model:
    """Train, and keep the epoch that scores best on validation. `out` names a new run folder to write as it goes.

    `settings` change the preset: `seed`, `epochs`, `learning_rate`, or any other field of `Settings`.
    """
    if not isinstance(events, Events):
        raise NextppError("Read the data first: nextpp.fit(nextpp.read(data)).")
    chosen, hardware = choose_settings(preset, **settings), choose_device(device)
    description = describe(events, Periods(train_start, val_start, test_start, test_end))
    if out is not None:
        run = Run.create(Path(out).expanduser(), Plan(chosen, description, device))
        return resume(events, run.path, device=device, progress=progress)
    trainer = Trainer(description.encode(description.conform(events)), description, chosen, hardware)
    for _ in trainer.train(progress):
        pass
    return _finish(trainer.trained, device)


def resume(
    events: Events, run: Location, *, device: str = "auto", progress: Callable[[Progress], None] | None = None
) -> Model:
    """Continue a stopped or interrupted run from its last whole epoch, with its own settings."""
    folder = Run(Path(run).expanduser())
    if folder.record.final:
        raise NextppError(f"This run has already ended. {folder.record.message} To train longer, start a new run.")
    with folder.claimed():
        folder.stop_path.unlink(missing_ok=True)
        train_run(folder, events, device, progress)
    return _finish(load_run(folder), device)


def load(path: Location, *, device: str = "auto") -> Model:
    """A model from a model file, or from a run folder, which adds the snapshots over training."""
    location = Path(path).expanduser()
    if not location.exists():
        raise NextppError(f"There is no model file or run folder {str(location)!r}. Train one with `nextpp train`.")
    return Model(load_run(Run(location)) if location.is_dir() else read_model(location), device)


def _finish(trained: Trained, device: str) -> Model:
    if trained.record.ending == "diverged":
        warnings.warn(trained.record.message, RuntimeWarning, stacklevel=3)
    return Model(trained, device)
