"""The size of the network and how it is trained. Importing this does not load PyTorch."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_type_hints

from nextpp.encoding import convert
from nextpp.errors import NextppError, listing


@dataclass(frozen=True)
class Settings:
    preset: Literal["default", "paper"] = "default"
    embedding: Literal["memory", "position"] = "memory"  # "position" is Eq. 3
    head: Literal["hawkes", "softplus"] = "hawkes"  # "softplus" is Eq. 11
    latent_from: Literal["attention", "embedding"] = "attention"  # "embedding" is Eq. 4
    width: int = 32
    latent: int = 16
    heads: int = 2
    layers: int = 1
    cross_width: int = 16
    cross_heads: int = 1
    window: int = 17  # events that attention sees, the current one included
    recency: float = 0.2  # how much attention favours the latest of them
    knots: int = 20  # of the intensity
    nodes: int = 4  # of the ODE and cross-attention; the softplus head has one at every knot
    first_tau: float = 0.05
    dropout: float = 0.0
    noise: float = 0.4  # added to the slowest of the standardised memory in training, and less to the quicker
    solver: Literal["euler", "midpoint", "rk4"] = "euler"
    adjoint: bool = False
    kl_weight: float = 1e-4
    continuity_weight: float = 1e-4
    optimizer: Literal["muon", "adam"] = "muon"
    learning_rate: float = 0.015
    one_cycle: bool = True
    averaging: float = 0.2  # the share of the steps so far that the kept weights average over
    weight_decay: float = 0.01
    batch_events: int | None = None  # None: from the size of the data
    epochs: int | None = None  # likewise
    patience: int | None = None  # epochs without a better validation score that end training; None: half of them
    seed: int = 0
    # The ablations.
    evolution: Literal["ode", "gru", "lstm", "none"] = "ode"
    cross_attention: bool = True
    memory: bool = True  # whether the embedding reads it; the backbone always does
    block: int = 1  # events that share one latent state

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise NextppError(f"The setting {name} must be from {low:,} to {high:,}, not {value}.")
        for width, heads in ((self.width, self.heads), (self.cross_width, self.cross_heads)):
            if width % heads:
                raise NextppError(f"The width ({width}) must be a multiple of the number of heads ({heads}).")
        if self.window < 2 * self.block - 1:
            raise NextppError(f"Blocks of {self.block} events need a window of at least {2 * self.block - 1}.")


_RANGES: dict[str, tuple[float, float]] = {
    "width": (2, 1024),
    "latent": (1, 256),
    "heads": (1, 32),
    "layers": (1, 12),
    "cross_width": (2, 1024),
    "cross_heads": (1, 32),
    "window": (1, 256),
    "recency": (0, 10),
    "knots": (2, 128),
    "nodes": (2, 128),
    "first_tau": (1e-4, 10),
    "noise": (0, 10),
    "averaging": (0, 0.5),
    "dropout": (0, 0.9),
    "kl_weight": (0, 1_000),
    "continuity_weight": (0, 1_000),
    "learning_rate": (1e-8, 1_000),
    "weight_decay": (0, 1),
    "batch_events": (1, 32_768),
    "epochs": (1, 10_000),
    "patience": (1, 10_000),
    "seed": (0, 2**32 - 1),
    "block": (1, 128),
}

PRESETS = {
    "default": Settings(),
    "paper": Settings(
        preset="paper",
        embedding="position",
        head="softplus",
        latent_from="embedding",
        width=128,
        latent=32,
        layers=2,
        cross_width=128,
        cross_heads=2,
        window=24,
        recency=0.0,
        knots=16,
        first_tau=1.0,
        dropout=0.1,
        solver="rk4",
        kl_weight=1.0,
        continuity_weight=1.0,
        optimizer="adam",
        learning_rate=1e-3,
        averaging=0.0,
        one_cycle=False,
        weight_decay=0.0,
        epochs=150,
        patience=20,
    ),
}


def choose_settings(preset: str = "default", **changes: Any) -> Settings:
    """A preset with some fields changed. A change of None keeps the preset's value."""
    if preset not in PRESETS:
        raise NextppError(f"Unknown preset {preset!r}. Choose from {listing(PRESETS)}.")
    kinds, given = get_type_hints(Settings), {}
    if unknown := [name for name in changes if name not in kinds]:
        raise NextppError(f"Unknown setting {listing(unknown)}. The settings are {listing(kinds, len(kinds))}.")
    for name, value in changes.items():
        try:
            if value is not None:
                given[name] = convert(kinds[name], value)
        except ValueError as error:
            raise NextppError(f"The setting {name} is wrong: {error}, not {value!r}.") from None
    return replace(PRESETS[preset], **given)
