"""The model file: safetensors weights, under a header of settings, data description and format version."""

from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open

from nextpp import __version__
from nextpp.encoding import from_json, to_json
from nextpp.errors import NextppError
from nextpp.events.description import Description
from nextpp.model.grid import Grid
from nextpp.model.network import Network
from nextpp.model.settings import Settings
from nextpp.training.record import Record
from nextpp.training.trained import Trained, Weights

FORMAT_VERSION = 1
_SMALL = 128  # with no dimension longer than this, a network takes a few megabytes


@dataclass(frozen=True)
class _Header:
    settings: Settings
    description: Description
    grid: Grid
    record: Record


def model_bytes(trained: Trained) -> bytes:
    header = _Header(trained.settings, trained.description, trained.grid, trained.record)
    metadata = {"format": "nextpp", "format_version": str(FORMAT_VERSION), "written_by": __version__}
    return safetensors.torch.save(trained.weights, metadata | {"model": to_json(header).decode()})


def read_model(path: Path) -> Trained:
    metadata, weights = read_tensors(path)
    if metadata.get("format") != "nextpp":
        raise NextppError("This is a safetensors file, but not a NEXTPP model.")
    if metadata.get("format_version") != str(FORMAT_VERSION):
        raise NextppError("This model was saved in a newer format than this version reads. Upgrade NEXTPP.")
    try:
        header = from_json(_Header, metadata["model"])
        # Shapes only, so that a header cannot make us allocate much. But the meta device takes over a second to load.
        with torch.device("cpu" if _is_small(header) else "meta"), torch.random.fork_rng([]):
            expected = Network(header.settings, header.description, header.grid).state_dict()
        if _shapes(expected) != _shapes(weights) or not header.record.epochs:
            raise ValueError("the weights do not fit the header")
        if not all(value.isfinite().all() for value in weights.values()):
            raise ValueError("some weights are not numbers")
    except (KeyError, IndexError, ValueError, ArithmeticError, RuntimeError) as error:
        raise NextppError("This model file is damaged: its header and weights disagree. Save it again.") from error
    return Trained(header.settings, header.description, header.grid, header.record, weights)


def _is_small(header: _Header) -> bool:
    settings, grid = header.settings, header.grid
    lists = (header.description.marks, grid.knots, grid.tail_knots, grid.memory_scales)
    return max(settings.width, settings.cross_width, settings.latent, *map(len, lists)) <= _SMALL


def read_tensors(path: Path) -> tuple[dict[str, str], Weights]:
    try:
        with safe_open(path, "pt") as file:
            return file.metadata() or {}, {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except SafetensorError as error:
        raise NextppError(
            "This is not a NEXTPP model file, or it is cut short. Expected a .safetensors file."
        ) from error


def _shapes(weights: Weights) -> dict[str, tuple[torch.Size, torch.dtype]]:
    return {name: (value.shape, value.dtype) for name, value in weights.items()}
