"""The training loop."""

import copy
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import torch
from torch import Tensor

from nextpp.errors import NextppError
from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.events.splits import TRAIN, VALIDATION
from nextpp.model.devices import seeded, threads_for
from nextpp.model.loss import training_loss
from nextpp.model.network import LatentOutlook, untrained
from nextpp.model.process import History
from nextpp.model.settings import Settings
from nextpp.training.backbone import fit_backbone
from nextpp.training.optimizer import Optimizer
from nextpp.training.record import Ending, Epoch, Progress, Record
from nextpp.training.schedule import Schedule
from nextpp.training.trained import Trained, Weights

_FIRST_BATCHES = 8  # that measure the untrained loss
_DIVERGED_NATS = 50.0  # a training loss this far above the untrained network's is no passing wobble


class Trainer:
    """Each epoch draws from its own random stream, so a resumed training ends exactly as an unbroken one."""

    def __init__(
        self, sequences: Sequences, description: Description, settings: Settings, device: torch.device
    ) -> None:
        with seeded(torch.device("cpu"), settings.seed):
            self.network = untrained(settings, description, sequences).to(device)
        self.history = History(self.network, sequences)
        self.rows = torch.tensor(sequences.scored(TRAIN))
        self.schedule = Schedule(settings, len(self.rows))
        self.optimizer = Optimizer(self.network)
        self.average = copy.deepcopy(self.network).eval().requires_grad_(False)  # what is validated and kept
        self._judged = copy.copy(self.history)
        self._judged.process = self.average
        self.record = Record()
        self.best: Weights = {}
        self.snapshots: dict[int, Weights] = {}

    @property
    def trained(self) -> Trained:
        """The best model so far."""
        network = self.network
        return Trained(network.settings, network.description, network.grid, self.record, self.best, self.snapshots)

    def train(
        self, progress: Callable[[Progress], None] | None = None, stop: Callable[[], bool] = lambda: False
    ) -> Iterator[Record]:
        """Yields after each epoch, and once more with the ending. An epoch that is cut short is discarded."""
        self.record = replace(self.record, ending=None)
        while not (ending := self._ending()):
            with threads_for(self.network):
                if ending := self._run_epoch(progress, stop):
                    break
            yield self.record
        self.record = replace(self.record, ending=ending)
        yield self.record

    def _ending(self) -> Ending | None:
        if not self.record.epochs:
            return None
        last = self.record.epochs[-1].epoch
        if last >= self.schedule.epochs:
            return "finished"
        return "early" if last - self.record.best.epoch >= self.schedule.patience else None

    def _run_epoch(self, progress: Callable[[Progress], None] | None, stop: Callable[[], bool]) -> Ending | None:
        number, began = len(self.record.epochs), time.monotonic()
        with seeded(self.network.device, self.network.settings.seed, 1, number):
            self.network.train()
            losses = self._descend(number, progress, stop) if number else self._start()
        if losses is None:
            return "stopped"
        unit = math.log(self.network.description.mean_gap)  # from mean gaps to the data's own time unit
        total, likelihood, kl, continuity = losses.tolist()
        score, tau = self._validate()
        seconds = time.monotonic() - began + (self.record.epochs[-1].seconds if number else 0)
        epoch = Epoch(number, total + unit, likelihood + unit, kl, continuity, score - unit, tau, seconds)

        weights = {name: value.detach().cpu().clone() for name, value in self.average.state_dict().items()}
        finite = math.isfinite(total + score + sum(tau)) and all(value.isfinite().all() for value in weights.values())
        if not (finite or number):
            raise NextppError("These events cannot be scored at all. Check the file for wrong times or magnitudes.")
        if not finite or (number and epoch.loss > self.record.epochs[0].loss + _DIVERGED_NATS):
            return "diverged"
        self.record = Record((*self.record.epochs, epoch))
        if self.record.best is epoch:
            self.best = weights
        if self.schedule.takes_snapshot(number) or self._ending():
            self.snapshots[number] = weights
        return None

    def _start(self) -> Tensor:
        fit_backbone(self.history, self.rows)
        self.average.load_state_dict(self.network.state_dict())
        with torch.no_grad():
            batches = self.schedule.batches(self.rows)[:_FIRST_BATCHES]
            return torch.stack([torch.stack(training_loss(self.history, batch)) for batch in batches]).mean(0)

    def _descend(
        self, number: int, progress: Callable[[Progress], None] | None, stop: Callable[[], bool]
    ) -> Tensor | None:
        schedule, began, losses = self.schedule, time.monotonic(), []
        all_steps, averages = schedule.epochs * schedule.steps, tuple(self.average.parameters())
        for step, batch in enumerate(schedule.batches(self.rows), 1):
            if stop():
                return None
            done = (number - 1) * schedule.steps + step
            loss = training_loss(self.history, batch)
            self.optimizer.step(loss.total, schedule.learning_rate((done - 0.5) / all_steps))
            with torch.no_grad():
                torch._foreach_lerp_(averages, tuple(self.optimizer.weights), schedule.newest_share(done))
            losses.append(torch.stack(loss).detach())
            if progress:
                earlier = self.record.epochs[-1].seconds - self.record.epochs[0].seconds
                pace = (earlier + time.monotonic() - began) / done
                progress(Progress(number, schedule.epochs, done / all_steps, pace * (all_steps - done)))
        return torch.stack(losses).mean(0)

    @torch.no_grad()
    def _validate(self) -> tuple[float, tuple[float, ...]]:
        """The mean log-likelihood, and each latent dimension's mean τ."""
        times, marks, taus = [], [], []
        for rows, outlook in self._judged.outlooks(self.history.sequences.scored(VALIDATION) - 1):
            assert isinstance(outlook, LatentOutlook)
            following = self.history.inputs.take(torch.tensor(rows + 1))
            time_terms, mark_terms = outlook.log_likelihoods(following.gaps, following.marks)
            times.append(time_terms)
            marks.append(mark_terms[following.marks >= 0])
            taus.append(outlook.tau)
        known = torch.cat(marks)
        score = torch.cat(times).mean() + known.sum() / max(len(known), 1)
        return float(score), tuple(torch.cat(taus).mean(0).tolist())
