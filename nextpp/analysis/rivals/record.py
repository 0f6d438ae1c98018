"""How a rival is trained, and what came of it."""

import math
from dataclasses import dataclass
from typing import Literal

from nextpp.analysis.names import RIVALS
from nextpp.errors import NextppError, listing

RivalEnding = Literal["finished", "early", "capped", "diverged"]


@dataclass(frozen=True)
class RivalSettings:
    name: str
    learning_rate: float = 1e-2
    hidden_size: int = 32
    layers: int = 2  # THP, SAHP, AttNHP and S2P2; the others have one
    components: int = 32  # of IFTPP's mixture
    batch_size: int = 64  # sequences, or pieces of long ones
    seed: int = 0
    epochs: int = 300
    patience: int = 20  # epochs without a better validation score that end training
    max_seconds: float = math.inf

    def __post_init__(self) -> None:
        if self.name not in RIVALS:
            raise NextppError(f"Unknown rival {self.name!r}. Choose from {listing(RIVALS)}.")
        for name, value in vars(self).items():
            if name not in ("name", "seed") and not value > 0:
                raise NextppError(f"The rival's setting {name} must be above 0, not {value}.")
        if self.seed < 0:
            raise NextppError(f"The rival's seed must be 0 or more, not {self.seed}.")
        if self.hidden_size % 2:
            raise NextppError(f"The rival's hidden_size must be even, not {self.hidden_size}.")


@dataclass(frozen=True)
class RivalEpoch:
    epoch: int
    validation_log_likelihood: float  # nats per scored event, in the data's time unit
    seconds: float  # so far, with preprocessing and validation


@dataclass(frozen=True)
class RivalResult:
    settings: RivalSettings
    epochs: tuple[RivalEpoch, ...]
    best: RivalEpoch
    ending: RivalEnding
    test_log_likelihood: float | None  # of the best epoch; None without test events
