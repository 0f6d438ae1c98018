"""Everything that a trainer needs to carry on, in one safetensors file."""

from pathlib import Path

import safetensors.torch
import torch

from nextpp.encoding import from_json, require, to_json
from nextpp.training.loop import Trainer
from nextpp.training.model_file import check_weights, read_tensors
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
    """Raises ValueError unless the file is a checkpoint of just this network."""
    metadata, tensors = read_tensors(path)
    groups: dict[str, Weights] = {"latest": {}, "average": {}, "best": {}, "optimizer": {}}
    for key, value in tensors.items():
        group, name = key.split("/")
        require(group in groups, "other tensors")
        groups[group][name] = value
    record, state = from_json(Record, metadata.get("record", "")), groups.pop("optimizer")
    require(record.epochs and len(record.best.tau) == trainer.network.settings.latent, "another model's record")
    for weights in groups.values():
        check_weights(weights, trainer.network.state_dict())
    check_weights(state, _optimizer_state(trainer, {name.partition(".")[0] for name in state}))
    trainer.record, trainer.best = record, groups["best"]
    trainer.network.load_state_dict(groups["latest"])
    trainer.average.load_state_dict(groups["average"])
    trainer.optimizer.restore(state)


def _optimizer_state(trainer: Trainer, stepped: set[str]) -> Weights:
    """Its form, once the weights of those numbers have had a step. Adam's fused kernel trusts the shapes."""
    state = trainer.optimizer.state()
    for number, weight in enumerate(each for group in trainer.optimizer.adam.param_groups for each in group["params"]):
        if str(number) in stepped:
            state |= {f"{number}.step": torch.zeros(()), f"{number}.exp_avg": weight, f"{number}.exp_avg_sq": weight}
    return state
