"""One step of descent: Muon for the hidden layers' matrices, and AdamW for the other weights.

Muon (Jordan and others, 2024) replaces a matrix's momentum by the nearest orthogonal matrix. PyTorch's version takes
the matrices one by one in bfloat16, which for a network this small costs more than the gradients do.
"""

from typing import Any

import torch
from torch import Tensor, nn

from nextpp.model.network import Network
from nextpp.training.trained import Weights

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_MOMENTUM = 0.9
_FEW_EVENTS = 500  # with fewer, the network's correction is pulled hard towards none
_MUON_SHARE = 0.8  # of the learning rate


class Optimizer:
    def __init__(self, network: Network) -> None:
        settings, self.weights = network.settings, list(network.parameters())
        hidden = [
            layer.weight
            for name, layer in network.named_modules()
            if isinstance(layer, nn.Linear) and not name.startswith("head") and settings.optimizer == "muon"
        ]
        backbone = list(network.excitation.parameters()) if network.excitation else []
        self._head = [weight for weight in network.head.parameters() if backbone and weight not in set(backbone)]
        self._pull = (_FEW_EVENTS / network.evidence) ** 2
        apart = {*hidden, *backbone}
        others = [weight for weight in self.weights if weight not in apart]
        groups: list[dict[str, Any]] = [{"params": others}, {"params": backbone, "weight_decay": 0.0}]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=settings.weight_decay, fused=True)
        self.hidden, self.decay = hidden, settings.weight_decay
        # Each matrix lies on its long side in a corner of one stack. The zeros around it stay zero.
        sides = [max((pick(weight.shape) for weight in hidden), default=0) for pick in (min, max)]
        self.momentum, self._stack = torch.zeros(2, len(hidden), *sides, device=network.device)
        self._corners = [_corner(layer, *weight.shape) for layer, weight in zip(self._stack, hidden, strict=True)]
        scales = [max(1, len(weight) / weight.shape[1]) ** 0.5 for weight in hidden]
        self._scales = self._stack.new_tensor(scales)[:, None, None]

    def state(self) -> Weights:
        moments = self.adam.state_dict()["state"]
        named = {f"{index}.{name}": value for index, each in moments.items() for name, value in each.items()}
        return named | {"momentum": self.momentum}

    def restore(self, state: Weights) -> None:
        self.momentum.copy_(state.pop("momentum"))
        moments: dict[int, Weights] = {}
        for key, value in state.items():
            index, name = key.split(".")
            moments.setdefault(int(index), {})[name] = value
        self.adam.load_state_dict(self.adam.state_dict() | {"state": moments})

    def step(self, loss: Tensor, rate: float) -> None:
        for weight in self.weights:
            weight.grad = None
        loss.backward()
        for weight in self._head:
            assert weight.grad is not None
            weight.grad.add_(weight.detach(), alpha=self._pull)
        nn.utils.clip_grad_norm_(self.weights, 1.0, foreach=True)
        for group in self.adam.param_groups:
            group["lr"] = rate
        self.adam.step()
        if self.hidden:
            self._muon(rate * _MUON_SHARE)

    @torch.no_grad()
    def _muon(self, rate: float) -> None:
        for corner, weight in zip(self._corners, self.hidden, strict=True):
            assert weight.grad is not None
            corner.copy_(weight.grad)
        self.momentum.lerp_(self._stack, 1 - _MOMENTUM)
        torch.mul(orthogonalised(self._stack.lerp(self.momentum, _MOMENTUM)), self._scales, out=self._stack)
        for corner, weight in zip(self._corners, self.hidden, strict=True):
            weight.mul_(1 - rate * self.decay).sub_(corner, alpha=rate)


def _corner(layer: Tensor, rows: int, columns: int) -> Tensor:
    return layer[:rows, :columns] if rows <= columns else layer[:columns, :rows].T


def orthogonalised(matrices: Tensor) -> Tensor:
    """Each of a stack of wide matrices, with its singular values brought near 1."""
    a, b, c = _NEWTON_SCHULZ
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = torch.baddbmm(matrices, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices
