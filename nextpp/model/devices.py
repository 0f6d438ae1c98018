"""Choosing a device, and making a seed repeat on it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from nextpp.errors import NextppError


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
