"""A trained model as plain data: all that is needed to rebuild its network."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import torch
from torch import Tensor

from nextpp.errors import NextppError
from nextpp.events.description import Description
from nextpp.model.grid import Grid
from nextpp.model.network import Network
from nextpp.model.settings import Settings
from nextpp.training.record import Record

Weights = dict[str, Tensor]  # always on the CPU


@dataclass(frozen=True, eq=False)
class Trained:
    settings: Settings
    description: Description
    grid: Grid
    record: Record
    weights: Weights  # of the best epoch
    snapshots: Mapping[int, Weights] = field(default_factory=dict)

    @property
    def epochs(self) -> list[int]:
        """The epochs whose weights are at hand."""
        return sorted({*self.snapshots, self.record.best.epoch})

    def network(self, device: torch.device, epoch: int | None = None) -> Network:
        """The network after the given epoch, by default the best, ready to evaluate."""
        if epoch is not None and epoch not in self.epochs:
            raise NextppError(
                f"There is no snapshot of epoch {epoch}, only of {', '.join(map(str, self.epochs))}. "
                "A run folder has snapshots; a model file has the best epoch alone."
            )
        with torch.random.fork_rng([]):  # the random start is overwritten at once, so it should not use up draws
            network = Network(self.settings, self.description, self.grid)
        network.load_state_dict(self.weights if epoch is None else self.snapshots.get(epoch, self.weights))
        return network.to(device).eval().requires_grad_(False)
