"""Everything that a trainer needs to carry on, in one safetensors file."""

from pathlib import Path

import safetensors.torch

from nextpp.encoding import from_json, to_json
from nextpp.training.loop import Trainer
from nextpp.training.model_file import read_tensors
from nextpp.training.record import Record
from nextpp.training.trained import Weights


def checkpoint_bytes(trainer: Trainer) -> bytes:
    groups = {
        "latest": trainer.network.state_dict(),
        "average": trainer.average.state_dict(),
        "best": trainer.best,
        "optimizer": trainer.optimizer.state(),
    }
    tensors = {f"{group}/{name}": value.cpu() for group, values in groups.items() for name, value in values.items()}
    return safetensors.torch.save(tensors, {"record": to_json(trainer.record).decode()})


def restore(trainer: Trainer, path: Path) -> None:
    metadata, tensors = read_tensors(path)
    groups: dict[str, Weights] = {}
    for key, value in tensors.items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = value
    trainer.record, trainer.best = from_json(Record, metadata["record"]), groups["best"]
    trainer.network.load_state_dict(groups["latest"])
    trainer.average.load_state_dict(groups["average"])
    trainer.optimizer.restore(groups["optimizer"])
