"""Analyse and forecast event sequences with NEXTPP, a neural marked point process."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nextpp.errors import NextppError

if TYPE_CHECKING:
    from nextpp.api import Model, Predictor, baseline, export, fetch, fit, inspect, load, read, resume
    from nextpp.studying import load_study, study

__version__ = "0.1.0"
__all__ = [
    "Model",
    "NextppError",
    "Predictor",
    "baseline",
    "export",
    "fetch",
    "fit",
    "inspect",
    "load",
    "load_study",
    "read",
    "resume",
    "study",
]

_WITHOUT_TORCH = {
    "read": "sources.reader",
    "fetch": "sources.reader",
    "export": "exports",
    "inspect": "events.survey",
    "study": "studying",
    "load_study": "studying",
}


def __getattr__(name: str) -> Any:
    """Import on first use: PyTorch and Plotly take seconds to load, and `--help` needs neither."""
    if name == "figures":
        return import_module("nextpp.figures")
    if name in __all__:
        return getattr(import_module(f"nextpp.{_WITHOUT_TORCH.get(name, 'api')}"), name)
    raise AttributeError(f"module 'nextpp' has no attribute {name!r}")
