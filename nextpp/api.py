"""The Python interface: `read`, `fit`, `load`, and the `Model` that they give."""

import os
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from nextpp.analysis.attention import AttentionMaps, attention_maps
from nextpp.analysis.baselines import fit_baseline
from nextpp.analysis.latents import latents
from nextpp.analysis.window import select
from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.description import Description, describe
from nextpp.events.splits import TRAIN, Periods
from nextpp.events.survey import inspect
from nextpp.events.times import Moment
from nextpp.events.transfer import describe_few
from nextpp.explorer import NetworkExplorer
from nextpp.exports import export
from nextpp.model.settings import Settings, choose_settings
from nextpp.predictor import Predictor
from nextpp.runs import bundled
from nextpp.runs.contents import load_run, train_run
from nextpp.runs.folder import Plan, Run
from nextpp.sources.reader import fetch, read
from nextpp.storage import write_atomically
from nextpp.training.loop import Trainer
from nextpp.training.model_file import model_bytes, read_model
from nextpp.training.record import Progress, Record
from nextpp.training.schedule import device_for
from nextpp.training.trained import Trained

__all__ = ["Model", "Predictor", "baseline", "export", "fetch", "fit", "inspect", "load", "read", "resume"]

Location = str | os.PathLike[str]


class Model(Predictor):
    """A trained NEXTPP."""

    def __init__(self, trained: Trained, device: str = "auto") -> None:
        self._trained = trained
        self.network = trained.network(device_for(device, trained.settings, trained.description))
        super().__init__(self.network)

    @property
    def settings(self) -> Settings:
        return self._trained.settings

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

    def explore(self, events: Events) -> NetworkExplorer:
        """Prepare the events once, for quick views of the intensity, attention and the latent state."""
        return NetworkExplorer(self.network, self._trained, events)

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
    chosen = choose_settings(preset, **settings)
    description = _describe(events, Periods(train_start, val_start, test_start, test_end))
    hardware = device_for(device, chosen, description)
    if out is not None:
        run = Run.create(Path(out).expanduser(), Plan(chosen, description, device))
        return resume(events, run.path, device=device, progress=progress)
    trainer = Trainer(description.encode(description.conform(events)), description, chosen, hardware)
    for _ in trainer.train(progress):
        pass
    return _finish(trainer.trained, device)


def baseline(
    name: str,
    events: Events,
    *,
    train_start: Moment | None = None,
    val_start: Moment | None = None,
    test_start: Moment | None = None,
    test_end: Moment | None = None,
) -> Predictor:
    """Fit `etas`, `hawkes` or `poisson` to the training split that `fit` would choose.

    ETAS starts from generic parameters, so it also takes earthquakes that are too few to split.
    """
    periods = Periods(train_start, val_start, test_start, test_end)
    try:
        description = _describe(events, periods)
    except NextppError:
        if not (name == "etas" and periods == Periods() and isinstance(events, Events) and events.seismic):
            raise
        description = describe_few(events)
    sequences = description.encode(description.conform(events))
    return Predictor(fit_baseline(name, description, sequences, sequences.scored(TRAIN)))


def resume(
    events: Events, run: Location, *, device: str = "auto", progress: Callable[[Progress], None] | None = None
) -> Model:
    """Continue a stopped or interrupted run from its last whole epoch, with its own settings."""
    folder = Run(Path(run).expanduser())
    if folder.record.final:
        raise NextppError(f"This run has already ended. {folder.record.message} To train longer, start a new run.")
    with folder.claimed():
        train_run(folder, events, device, progress)
    return _finish(load_run(folder), device)


def load(path: Location, *, device: str = "auto") -> Model:
    """A model file; or a run folder or a bundled model's name, which add the snapshots over training."""
    location = bundled.locate(path)
    if not location.exists():
        raise NextppError(
            f"There is no model file or run folder {str(location)!r}. Train one with `nextpp train`, or name a bundled "
            f"model: {', '.join(bundled.MODELS)}."
        )
    trained = load_run(Run(location)) if location.is_dir() else read_model(location)
    if Run(location).bundled:
        trained = replace(trained, description=replace(trained.description, lent=True))
    return Model(trained, device)


def _describe(events: Events, periods: Periods) -> Description:
    if not isinstance(events, Events):
        raise NextppError("Read the data first, with nextpp.read(data).")
    return describe(events, periods)


def _finish(trained: Trained, device: str) -> Model:
    if trained.record.ending == "diverged":
        warnings.warn(trained.record.message, RuntimeWarning, stacklevel=3)
    return Model(trained, device)
