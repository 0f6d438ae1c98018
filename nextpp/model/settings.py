"""The size of the network and how it is trained. Importing this does not load PyTorch."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_type_hints

from nextpp.encoding import convert
from nextpp.errors import NextppError, listing


@dataclass(frozen=True)
class Settings:
    preset: str = "default"
    embedding: Literal["memory", "position"] = "memory"  # "position" is Eq. 3
    head: Literal["hawkes", "softplus"] = "hawkes"  # "softplus" is Eq. 11
    width: int = 32
    latent: int = 8
    heads: int = 2
    layers: int = 1
    window: int = 24  # events that attention sees, the current one included
    knots: int = 16
    dropout: float = 0.0
    solver: Literal["euler", "midpoint", "rk4"] = "euler"
    adjoint: bool = False
    kl_weight: float = 0.003
    continuity_weight: float = 0.003
    learning_rate: float = 7e-3
    one_cycle: bool = True
    weight_decay: float = 0.01
    batch_events: int | None = None  # None: from the size of the data
    epochs: int | None = None  # likewise
    patience: int | None = None  # epochs without a better validation score that end training; None: half of them
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise NextppError(f"The setting {name} must be from {low:,} to {high:,}, not {value}.")
        if self.width % self.heads:
            raise NextppError(f"The width ({self.width}) must be a multiple of the number of heads ({self.heads}).")


_RANGES: dict[str, tuple[float, float]] = {
    "width": (2, 1024),
    "latent": (1, 256),
    "heads": (1, 32),
    "layers": (1, 12),
    "window": (1, 256),
    "knots": (2, 128),
    "dropout": (0, 0.9),
    "kl_weight": (0, 1_000),
    "continuity_weight": (0, 1_000),
    "learning_rate": (1e-8, 1_000),
    "weight_decay": (0, 1),
    "batch_events": (1, 32_768),
    "epochs": (1, 10_000),
    "patience": (1, 10_000),
    "seed": (0, 2**32 - 1),
}

PRESETS = {
    "default": Settings(),
    "paper": Settings(
        preset="paper",
        embedding="position",
        head="softplus",
        width=128,
        latent=32,
        layers=2,
        dropout=0.1,
        solver="rk4",
        kl_weight=1.0,
        continuity_weight=1.0,
        learning_rate=1e-3,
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
