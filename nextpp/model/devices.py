"""Choosing a device, and making a seed repeat on it."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import numpy as np
import torch
from torch import nn

from nextpp.errors import NextppError

_WEIGHTS_FOR_THREADS = 100_000


def choose_device(name: str, gains: bool = True) -> torch.device:
    """`auto` takes a GPU only for work that `gains` from one."""
    if name not in ("auto", "cpu", "cuda"):
        raise NextppError(f"Unknown device {name!r}. Choose auto, cpu or cuda.")
    if name == "cpu" or (name == "auto" and not gains):
        return torch.device("cpu")
    if torch.cuda.is_available():
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # cuBLAS repeats its results only with this set
        return torch.device("cuda")
    if name == "cuda":
        raise NextppError("PyTorch finds no CUDA device here. Use --device cpu, or install a CUDA build of PyTorch.")
    return torch.device("cpu")


@contextmanager
def seeded(device: torch.device, *key: int) -> Iterator[None]:
    """Draw from a stream that depends on `key` alone, and leave the caller's random state as it was."""
    cuda = device.type == "cuda"
    seed = int(np.random.SeedSequence(key).generate_state(1)[0])
    was_deterministic = torch.are_deterministic_algorithms_enabled()
    with torch.random.fork_rng([torch.cuda.current_device()] if cuda else []):
        torch.default_generator.manual_seed(seed)
        if cuda:
            torch.cuda.manual_seed(seed)
            torch.use_deterministic_algorithms(True)
        try:
            yield
        finally:
            if cuda:
                torch.use_deterministic_algorithms(was_deterministic)


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Give PyTorch this many CPU threads for a while."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def threads_for(model: nn.Module) -> AbstractContextManager[None]:
    """One, for a small model. More gain it little, and take several times as long once another program wants a core."""
    small = sum(weights.numel() for weights in model.parameters()) < _WEIGHTS_FOR_THREADS
    return threads(1) if small else nullcontext()
