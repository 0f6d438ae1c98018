"""One training loop for every rival."""

import math
import time
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import pandas as pd
import torch

from nextpp.analysis.rivals import networks
from nextpp.analysis.rivals.batches import PIECE_EVENTS, Batch, cut, gather
from nextpp.analysis.rivals.predictions import predict
from nextpp.analysis.rivals.record import RivalEnding, RivalEpoch, RivalResult, RivalSettings
from nextpp.errors import NextppError
from nextpp.events.description import Description
from nextpp.events.sequences import UNSEEN, Sequences
from nextpp.events.splits import PARTS, TEST, TRAIN, VALIDATION
from nextpp.model.devices import seeded

_CPU = torch.device("cpu")
_PREDICTING_PIECES = 16


class RivalTrainer:
    """The clock runs only while the rival works: not during imports, nor while the caller holds an epoch."""

    def __init__(self, sequences: Sequences, description: Description, settings: RivalSettings) -> None:
        networks.import_easy_tpp()
        began = time.monotonic()
        self.sequences, self.description, self.settings = sequences, description, settings
        self._training_pieces = cut(sequences, TRAIN, lead=1)
        self._scoring_pieces = [cut(sequences, part, lead=PIECE_EVENTS // 2) for part in range(len(PARTS))]
        gaps = sequences.gaps[sequences.scored(TRAIN)] / description.mean_gap
        with seeded(_CPU, settings.seed):
            self.network = networks.build(settings, len(description.marks), gaps)
        self.optimizer = torch.optim.Adam(self.network.parameters(), settings.learning_rate, foreach=True)
        self.epochs: list[RivalEpoch] = []
        self.ending: RivalEnding | None = None
        self._best_weights: dict[str, Any] = {}
        self._seconds = time.monotonic() - began

    @property
    def best(self) -> RivalEpoch:
        return max(self.epochs, key=lambda epoch: epoch.validation_log_likelihood)

    def train(self) -> Iterator[RivalEpoch]:
        """Yields after each epoch, and leaves the network with its best weights. The time cap cuts an epoch short."""
        while not self.ending:
            began = time.monotonic()
            with seeded(_CPU, self.settings.seed, 1, len(self.epochs)):
                finite = self._descend(deadline=began + self.settings.max_seconds - self._seconds)
            score = self.score(VALIDATION) if finite else math.nan
            self._seconds += time.monotonic() - began
            if not math.isfinite(score):
                self.ending = "diverged"
                break
            self.epochs.append(epoch := RivalEpoch(len(self.epochs) + 1, score, self._seconds))
            if self.best is epoch:
                self._best_weights = deepcopy(self.network.state_dict())
            self.ending = self._ending(epoch)
            yield epoch
        if not self.epochs:
            raise NextppError(f"{self.settings.name} diverged in its first epoch. Lower its learning rate.")
        self.network.load_state_dict(self._best_weights)

    def _ending(self, last: RivalEpoch) -> RivalEnding | None:
        if last.seconds >= self.settings.max_seconds:
            return "capped"
        if last.epoch >= self.settings.epochs:
            return "finished"
        return "early" if last.epoch - self.best.epoch >= self.settings.patience else None

    def _descend(self, deadline: float) -> bool:
        """Whether the loss stayed finite."""
        self.network.train()
        for chosen in torch.randperm(len(self._training_pieces)).split(self.settings.batch_size):
            batch = gather(self.sequences, self.description, self._training_pieces[chosen.numpy()])
            loss = networks.training_loss(self.network, batch)
            self.optimizer.zero_grad()
            loss.backward()
            if not (loss + torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0, foreach=True)).isfinite():
                return False
            self.optimizer.step()
            if time.monotonic() >= deadline:
                break
        return True

    @torch.no_grad()
    def terms(self, part: int) -> tuple[torch.Tensor, torch.Tensor]:
        """A time term for each of `sequences.scored(part)`, and a mark term for each whose mark training has seen."""
        batches = self._batches(part, self.settings.batch_size)
        terms = [networks.log_likelihoods(self.network, self.settings.name, batch) for batch in batches]
        time_terms, mark_terms = (torch.cat(column).double() for column in zip(*terms, strict=True))
        return time_terms - math.log(self.description.mean_gap), mark_terms

    def _batches(self, part: int, size: int) -> Iterator[Batch]:
        pieces = self._scoring_pieces[part]
        if not len(pieces):
            raise NextppError(f"There is no event to score in the {PARTS[part]} split.")
        self.network.eval()
        for at in range(0, len(pieces), size):
            yield gather(self.sequences, self.description, pieces[at : at + size])

    @torch.no_grad()
    def event_scores(self, part: int) -> pd.DataFrame:
        """A row for each of `sequences.scored(part)`, with the columns that `evaluate` makes its scores from."""
        sequences, unit = self.sequences, self.description.mean_gap
        longest = float(sequences.gaps[sequences.scored(TRAIN)].max()) / unit
        size = max(1, _PREDICTING_PIECES * 32 // max(32, len(self.description.marks)))
        guesses = [predict(self.network, self.settings.name, batch, longest) for batch in self._batches(part, size)]
        gaps, marks, marks_given_time = (torch.cat(column).numpy() for column in zip(*guesses, strict=True))
        time_terms, mark_terms = self.terms(part)
        known = torch.tensor(sequences.marks[sequences.scored(part)] != UNSEEN)
        return pd.DataFrame(
            {
                "time_log_likelihood": time_terms.numpy(),
                "mark_log_likelihood": torch.zeros_like(time_terms).masked_scatter(known, mark_terms).numpy(),
                "expected_gap": gaps * unit,
                "predicted_mark": marks,
                "predicted_mark_given_time": marks_given_time,
            }
        )

    def score(self, part: int) -> float:
        """The log-likelihood in nats per scored event, as `evaluate` defines it."""
        time_terms, mark_terms = self.terms(part)
        return float(time_terms.mean() + mark_terms.sum() / max(len(mark_terms), 1))


def train_rival(sequences: Sequences, description: Description, settings: RivalSettings) -> RivalResult:
    """Train to the end, then score the best epoch on the test split, outside the clock."""
    trainer = RivalTrainer(sequences, description, settings)
    epochs = tuple(trainer.train())
    assert trainer.ending
    test = trainer.score(TEST) if len(sequences.scored(TEST)) else None
    return RivalResult(settings, epochs, trainer.best, trainer.ending, test)
