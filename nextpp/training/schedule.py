"""How long to train, on which batches, at what learning rate."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from nextpp.events.description import Description
from nextpp.events.splits import TRAIN
from nextpp.model.devices import choose_device
from nextpp.model.settings import Settings

_EVENTS_SEEN = 400_000  # the default budget of a whole training
_WARM_UP = 0.03
_GPU_WORK = 1_024 * 32**2  # a step's events times its layers' weights: below this, launching kernels takes longer
_RUN = 32  # neighbours that stay together in a batch


@dataclass(frozen=True)
class Schedule:
    settings: Settings
    events: int  # scored in training

    @property
    def epochs(self) -> int:
        return self.settings.epochs or min(max(round(_EVENTS_SEEN / self.events), 3), 16)

    @property
    def batch_events(self) -> int:
        return self.settings.batch_events or min(max(self.events // 48, 32), max(512, self.events // 500))

    @property
    def patience(self) -> int:
        """Long by default: scores wander while the learning rate is high, and settle only as it falls."""
        return self.settings.patience or max(10, self.epochs // 2)

    @property
    def steps(self) -> int:
        """In one epoch."""
        return math.ceil(self.events / self.batch_events)

    @property
    def gains_from_gpu(self) -> bool:
        return self.batch_events * self.settings.width**2 * self.settings.layers >= _GPU_WORK

    def learning_rate(self, done: float) -> float:
        """At the given share of the whole training: a short rise, then a linear fall."""
        if not self.settings.one_cycle:
            return self.settings.learning_rate
        return self.settings.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))

    def newest_share(self, steps: int) -> float:
        """Of the latest weights in the average, after that many steps."""
        return 1 / max(self.settings.averaging * steps, 1)

    def batches(self, rows: Tensor) -> list[Tensor]:
        """Every row once, shuffled in runs of neighbours, which share the earlier events that attention needs."""
        length = min(max(self.batch_events // 8, 1), _RUN)
        runs = (torch.arange(len(rows)) + torch.randint(length, ())) // length
        order = torch.randperm(int(runs[-1]) + 1)[runs].argsort(stable=True)
        return [batch.sort().values for batch in rows[order].tensor_split(self.steps)]

    def takes_snapshot(self, epoch: int) -> bool:
        """The first epochs, where attention changes fastest, then about twenty more."""
        return epoch <= 5 or epoch % math.ceil(self.epochs / 20) == 0


def device_for(name: str, settings: Settings, description: Description) -> torch.device:
    """Where such a model trains and runs."""
    return choose_device(name, Schedule(settings, description.scored_events[TRAIN]).gains_from_gpu)
