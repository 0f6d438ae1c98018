"""What happened in training. Importing this does not load PyTorch."""

from dataclasses import asdict, dataclass
from typing import Literal

import pandas as pd

from nextpp.encoding import require

Ending = Literal["finished", "early", "diverged", "stopped"]


@dataclass(frozen=True)
class Epoch:
    """Losses are means over training events, in nats. Epoch 0 is the untrained network."""

    epoch: int
    loss: float
    likelihood_loss: float
    kl_loss: float
    continuity_loss: float
    validation_log_likelihood: float
    tau: tuple[float, ...]  # each latent dimension's mean over the validation events
    seconds: float  # since training began


@dataclass(frozen=True)
class Record:
    epochs: tuple[Epoch, ...] = ()
    ending: Ending | None = None  # None while training goes on

    def __post_init__(self) -> None:
        require(self.epochs or not self.ending, "an ending without an epoch")
        require(all(each.epoch == number for number, each in enumerate(self.epochs)), "an epoch is missing")
        require(all(0 < len(each.tau) == len(self.epochs[0].tau) for each in self.epochs), "τ changes its size")

    @property
    def final(self) -> bool:
        """Whether training has ended for good, so that there is nothing to resume."""
        return self.ending not in (None, "stopped")

    @property
    def best(self) -> Epoch:
        return max(self.epochs, key=lambda epoch: epoch.validation_log_likelihood)

    @property
    def message(self) -> str:
        last = self.epochs[-1].epoch
        how = {
            None: f"Trained up to epoch {last}.",
            "finished": f"Finished after epoch {last}.",
            "early": f"Finished early, after epoch {last}: the validation score had stopped improving.",
            "stopped": f"Stopped after epoch {last}.",
            "diverged": f"Training diverged in epoch {last + 1}. Train again with a lower learning rate.",
        }[self.ending]
        best = self.best
        if best.epoch == 0 < last and self.ending in ("finished", "early"):
            how += " The network never improved on its start, which by default is a Hawkes process."
        return (
            f"{how} Kept epoch {best.epoch}, with a validation log-likelihood of {best.validation_log_likelihood:.3f}."
        )

    def frame(self) -> pd.DataFrame:
        """A row an epoch. `tau` is the mean over dimensions, which follow as `tau_1`, `tau_2` and so on."""
        frame = pd.DataFrame([asdict(epoch) for epoch in self.epochs]).set_index("epoch")
        dimensions = pd.DataFrame(frame["tau"].tolist(), frame.index).rename(columns=lambda index: f"tau_{index + 1}")
        return frame.assign(tau=dimensions.mean(axis=1)).join(dimensions)


@dataclass(frozen=True)
class Progress:
    epoch: int  # the one under way
    epochs: int
    fraction: float  # of all the planned epochs
    seconds_left: float

    def __post_init__(self) -> None:
        require(0 <= self.fraction <= 1, "not a fraction")

    def __str__(self) -> str:
        minutes, seconds = divmod(round(self.seconds_left), 60)
        return f"Epoch {self.epoch} of {self.epochs}, about {f'{minutes} min ' if minutes else ''}{seconds} s left"
