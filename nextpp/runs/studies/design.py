"""What a study is asked to do. Importing this does not load PyTorch."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple

from nextpp.analysis.names import RIVALS
from nextpp.errors import NextppError, listing
from nextpp.limits import MAX_STUDY_JOBS, check_limit
from nextpp.model.settings import choose_settings


class Kind(NamedTuple):
    title: str
    in_paper: str
    models: tuple[str, ...] = ()  # the usual ones, where the user may choose


class Ablation(NamedTuple):
    title: str
    changes: dict[str, Any]


PRESET_OF = {"nextpp": "default", "nextpp-paper": "paper"}
RIVAL_OF = {name.lower(): name for name in RIVALS}
MODELS = {
    "nextpp": "NEXTPP",
    "nextpp-paper": "NEXTPP, paper preset",
    "poisson": "Poisson",
    "hawkes": "MHP (Hawkes)",
    "etas": "ETAS",
    **RIVAL_OF,
}
KINDS = {
    "compare": Kind("Comparison with other models", "Tables 2 and 3", tuple(MODELS)),
    "ablation": Kind("Ablations", "Table 4"),
    "blocks": Kind("Evolution in blocks of events", "Figure 3"),
    "fraction": Kind("Less training data", "Figure 5", ("nextpp", "hawkes", "nhp", "thp", "attnhp")),
    "stability": Kind("Stability and training time", "Figure 6", ("nextpp", "nextpp-paper", "odetpp")),
    "search": Kind("Search over settings", ""),
}
ABLATIONS = {
    "nextpp": Ablation("NEXTPP", {}),
    "no-evolution": Ablation("Without neural evolution", {"evolution": "none"}),
    "no-cross-attention": Ablation("Without cross-attention", {"cross_attention": False}),
    "gru": Ablation("GRU for the ODE", {"evolution": "gru"}),
    "lstm": Ablation("LSTM for the ODE", {"evolution": "lstm"}),
    "no-memory": Ablation("Without memory", {"memory": False}),
    "no-backbone": Ablation("Without the backbone", {"head": "softplus"}),
    "no-memory-or-backbone": Ablation("Without memory or backbone", {"memory": False, "head": "softplus"}),
}
BLOCKS = (1, 2, 4, 8)
FRACTIONS = (0.14, 0.28, 0.42, 0.56)


@dataclass(frozen=True)
class Design:
    kind: str = "compare"
    seeds: int = 5
    epochs: int | None = None  # the most for each neural model; None leaves each its own
    max_seconds: float | None = None  # of training, for each run of a neural model
    models: tuple[str, ...] = ()  # none: the kind's usual ones
    preset: str = "default"  # that an ablation, blocks or a search start from
    vary: dict[str, tuple[str, ...]] = field(default_factory=dict)  # a search's values, as text

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise NextppError(f"Unknown kind of study {self.kind!r}. Choose from {listing(KINDS)}.")
        if not (isinstance(self.seeds, Integral) and self.seeds >= 1):
            raise NextppError(f"The number of seeds must be a whole number from 1, not {self.seeds!r}.")
        if not (self.max_seconds is None or (isinstance(self.max_seconds, Real) and 0 < self.max_seconds < math.inf)):
            raise NextppError(f"The time cap must be a number of seconds above 0, not {self.max_seconds!r}.")
        choose_settings(self.preset, epochs=self.epochs)
        for name, plain in (("seeds", int), ("epochs", int), ("max_seconds", float)):  # NumPy's numbers are not JSON
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, plain(value))
        if unknown := [name for name in self.models if name not in MODELS]:
            raise NextppError(f"Unknown model {listing(unknown)}. Choose from {listing(MODELS, len(MODELS))}.")
        if self.models and not KINDS[self.kind].models:
            raise NextppError(f"A study of kind {self.kind} trains NEXTPP alone. Leave out --models.")
        if self.preset != "default" and KINDS[self.kind].models:
            raise NextppError(f"A study of kind {self.kind} has no --preset. Name nextpp-paper in --models.")
        if self.vary and self.kind != "search":
            raise NextppError("Only a search varies settings. Leave out --vary, or use --kind search.")
        if fixed := [name for name, values in self.vary.items() if name in ("seed", "preset") or not values]:
            raise NextppError(f"A search cannot vary {listing(fixed)}. Give a setting and values, as in width=32,64.")
        check_jobs(self.seeds * math.prod(map(len, self.vary.values())))


def check_jobs(count: int) -> None:
    check_limit(count, MAX_STUDY_JOBS, "trainings in a study", "Use fewer seeds, or vary fewer settings.")


def parse_vary(texts: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """From texts such as "width=32,64". A setting that is named twice gets all its values."""
    vary: dict[str, tuple[str, ...]] = {}
    for name, _, values in (text.partition("=") for text in texts if text.strip()):
        setting = name.strip().replace("-", "_")
        vary[setting] = (*vary.get(setting, ()), *values.replace(",", " ").split())
    return vary


def setting_value(text: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text.lower(), text)
