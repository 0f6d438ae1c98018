"""The model file: safetensors weights, under a header of settings, data description and format version."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open

from nextpp import __version__
from nextpp.encoding import FORMAT_VERSION, NewerFormatError, check_format, from_json, require, to_json
from nextpp.errors import NextppError
from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.model.grid import Grid
from nextpp.model.network import Network
from nextpp.model.process import History
from nextpp.model.settings import Settings
from nextpp.training.record import Record
from nextpp.training.soundness import check_description, check_grid
from nextpp.training.trained import Trained, Weights

_SMALL = 128  # with no layer wider than this, a network takes a few megabytes


@dataclass(frozen=True)
class _Header:
    settings: Settings
    description: Description
    grid: Grid
    record: Record

    def __post_init__(self) -> None:
        check_description(self.description)
        check_grid(self.grid, self.settings.knots)
        require(self.record.epochs and len(self.record.best.tau) == self.settings.latent, "another model's record")


def model_bytes(trained: Trained) -> bytes:
    header = _Header(trained.settings, trained.description, trained.grid, trained.record)
    metadata = {"format": "nextpp", "format_version": str(FORMAT_VERSION), "written_by": __version__}
    return safetensors.torch.save(trained.weights, metadata | {"model": to_json(header).decode()})


def read_model(path: Path) -> Trained:
    """The tensors are read only once the header has been found to describe them."""
    with _opened(path) as file:
        metadata = file.metadata() or {}
        if metadata.get("format") != "nextpp":
            raise NextppError("This is a safetensors file, but not a NEXTPP model.")
        try:
            check_format(int(metadata["format_version"]))
            header = from_json(_Header, metadata["model"])
            # Shapes only, so that a header cannot make us allocate much. But the meta device takes a second to load.
            small = max(header.settings.width, header.settings.cross_width, header.settings.latent) <= _SMALL
            with torch.device("cpu" if small else "meta"), torch.random.fork_rng([]):
                expected = Network(header.settings, header.description, header.grid).state_dict()
            trained = Trained(header.settings, header.description, header.grid, header.record, _take(file, expected))
            _try_out(trained)
        except NewerFormatError:
            raise NextppError(
                "This model was saved in a newer format than this version reads. Upgrade NEXTPP."
            ) from None
        except (LookupError, ValueError, ArithmeticError, RuntimeError) as error:
            raise NextppError(
                "This model file is damaged: its header and weights do not make a working model. Use another copy."
            ) from error
    return trained


def read_weights(path: Path, expected: Weights) -> Weights:
    """Tensors with the names, shapes and types of `expected`. Raises ValueError for any others."""
    with _opened(path) as file:
        return _take(file, expected)


def read_tensors(path: Path) -> tuple[dict[str, str], Weights]:
    with _opened(path) as file:
        return file.metadata() or {}, _tensors(file)


def check_weights(weights: Weights, expected: Weights) -> None:
    require(weights.keys() == expected.keys(), "other tensors")
    for name, value in weights.items():
        require((value.shape, value.dtype) == (expected[name].shape, expected[name].dtype), f"{name} has another form")
        require(value.isfinite().all(), f"{name} is not finite")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        if not path.is_file():
            raise SafetensorError("not a file")
        with safe_open(path, "pt") as file:
            yield file
    except SafetensorError as error:
        raise NextppError(
            "This is not a NEXTPP model file, or it is cut short. Expected a .safetensors file."
        ) from error
    except (OSError, MemoryError) as error:
        raise NextppError(f"Cannot read {str(path)!r}: {error}.") from error


def _take(file: Any, expected: Weights) -> Weights:
    shapes = {name: tuple(file.get_slice(name).get_shape()) for name in file.keys()}  # noqa: SIM118
    require(shapes == {name: value.shape for name, value in expected.items()}, "other tensors")
    check_weights(weights := _tensors(file), expected)
    return weights


def _tensors(file: Any) -> Weights:
    return {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118


def _try_out(trained: Trained) -> None:
    """Numbers can each be finite and still overflow together, so score a few ordinary events."""
    rows, zeros = np.arange(3), np.zeros(3, np.int64)
    events = Sequences(np.linspace(0, 2 * trained.description.mean_gap, 3), zeros, np.zeros(3), zeros, zeros, rows)
    history = History(trained.network(torch.device("cpu")), events)
    for _, outlook in history.outlooks(rows):
        terms = outlook.log_likelihoods(torch.ones(len(rows), dtype=torch.float64), torch.tensor(zeros))
        require(all(each.isfinite().all() for each in (outlook.curves.log_rates, *terms)), "its scores are not finite")
