"""From a design to the trainings that it needs."""

import hashlib
import importlib.util
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from nextpp import __version__
from nextpp.analysis.baselines import baselines_for
from nextpp.analysis.names import BASELINES
from nextpp.analysis.published import PAPER_LAYERS
from nextpp.analysis.rivals import TUNED, RivalSettings
from nextpp.analysis.rivals.networks import INSTALL
from nextpp.errors import NextppError
from nextpp.events.description import Description
from nextpp.model.settings import PRESETS, Settings, choose_settings
from nextpp.runs.studies import design as designs
from nextpp.runs.studies.design import KINDS, MODELS, PRESET_OF, RIVAL_OF, Design
from nextpp.runs.studies.record import Entry

_STABILITY_EPOCHS, _STABILITY_WIDTH = 100, 32  # as in Figure 6


@dataclass(frozen=True)
class Job:
    name: str
    title: str
    model: Settings | RivalSettings | str  # or a baseline's name
    level: float | None = None  # the size of a block, or the share of the training data
    fraction: float = 1.0
    split: str = "test"  # that it is scored on
    max_seconds: float | None = None
    seed: int = 0

    @property
    def entry(self) -> Entry:
        """Its key changes with anything that could change the result."""
        key = hashlib.sha256(f"{__version__} {self!r}".encode()).hexdigest()[:16]
        return Entry(key, self.name, self.title, self.seed, self.level)

    def seeded(self, seed: int) -> "Job":
        model = self.model if isinstance(self.model, str) else replace(self.model, seed=seed)
        return replace(self, model=model, seed=seed)


def choose_models(design: Design, description: Description, remote: bool) -> tuple[Design, list[str]]:
    """The design with its models named, and a notice if some had to be left out. A cluster has its own packages."""
    suited = [name for name in MODELS if name not in BASELINES or name in baselines_for(description)]
    if "etas" in design.models and "etas" not in suited:
        raise NextppError("ETAS needs magnitudes, and these events have named marks. Use the hawkes baseline.")
    models = tuple(dict.fromkeys(design.models)) or tuple(name for name in KINDS[design.kind].models if name in suited)
    if remote or not set(models) & set(RIVAL_OF) or importlib.util.find_spec("easy_tpp"):
        return replace(design, models=models), []
    if design.models:
        raise NextppError(INSTALL)
    return replace(design, models=tuple(name for name in models if name not in RIVAL_OF)), [
        f"The rivals are left out. {INSTALL}"
    ]


def jobs_for(design: Design, benchmark: str | None) -> list[Job]:
    """Seed by seed, so that a study that is cut short has every row. `benchmark` is the paper's name for the data."""
    rows = list(_rows(design, benchmark))
    designs.check_jobs(len(rows) * design.seeds)
    return [row.seeded(seed) for seed in range(design.seeds) for row in rows]


def _rows(design: Design, benchmark: str | None) -> Iterator[Job]:
    def ours(preset: str, **changes: Any) -> Settings:
        layers = PAPER_LAYERS.get(benchmark or "") if preset == "paper" else None
        return choose_settings(preset, **{"layers": layers, "epochs": design.epochs} | changes)

    def model(name: str) -> Settings | RivalSettings | str:
        if name in BASELINES:
            return name
        if name in PRESET_OF:
            return ours(PRESET_OF[name])
        rival = TUNED.get((benchmark or "").lower(), {}).get(RIVAL_OF[name], RivalSettings(RIVAL_OF[name]))
        return replace(rival, epochs=design.epochs or rival.epochs)

    def job(name: str, title: str, chosen: Settings | RivalSettings | str, **details: Any) -> Job:
        cap = None if isinstance(chosen, str) else design.max_seconds
        return Job(name, title, chosen, max_seconds=cap, **details)

    if design.kind == "compare":
        yield from (job(name, MODELS[name], model(name)) for name in design.models)
    elif design.kind == "stability":
        yield from (job(name, MODELS[name], _alike(model(name), design.epochs)) for name in design.models)
    elif design.kind == "fraction":
        for name, share in itertools.product(design.models, designs.FRACTIONS):
            yield job(f"{name}@{share:.0%}", MODELS[name], model(name), level=share, fraction=share)
    elif design.kind == "ablation":
        for name, (title, changes) in designs.ABLATIONS.items():
            if design.preset == "default" or not {"memory", "head"} & set(changes):  # the paper's has neither part
                yield job(name, title, ours(design.preset, **changes))
    elif design.kind == "blocks":
        window = max(PRESETS[design.preset].window, 2 * designs.BLOCKS[-1] - 1)
        for size in designs.BLOCKS:
            yield job(f"block-{size}", "NEXTPP", ours(design.preset, block=size, window=window), level=size)
    else:
        for changes in _grid(design):
            name = ", ".join(f"{field}={value}" for field, value in changes.items())
            yield job(name, name, ours(design.preset, **changes), split="validation")


def _alike(model: Settings | RivalSettings | str, epochs: int | None) -> Settings | RivalSettings | str:
    """One layer of one size, for the same number of epochs, with no early end."""
    if isinstance(model, str):
        return model
    epochs = epochs or _STABILITY_EPOCHS
    model = replace(model, layers=1, epochs=epochs, patience=epochs)
    if isinstance(model, RivalSettings):
        return replace(model, hidden_size=_STABILITY_WIDTH)
    return replace(model, width=_STABILITY_WIDTH, cross_width=min(model.cross_width, _STABILITY_WIDTH))


def _grid(design: Design) -> list[dict[str, Any]]:
    """Every combination. By default, of learning rates and widths around the preset's."""
    usual = vars(PRESETS[design.preset])
    values = {name: list(dict.fromkeys(map(designs.setting_value, texts))) for name, texts in design.vary.items()} or {
        "learning_rate": [usual["learning_rate"] * factor for factor in (0.5, 1, 2)],
        "width": [usual["width"], 2 * usual["width"]],
    }
    return [dict(zip(values, chosen, strict=True)) for chosen in itertools.product(*values.values())]
