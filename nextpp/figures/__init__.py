"""Plotly figures of the library's results, for notebooks and the dashboard alike."""

from nextpp.figures.catalog import event_map, timeline
from nextpp.figures.forecasts import fan, futures
from nextpp.figures.heatmaps import attention
from nextpp.figures.rates import intensity
from nextpp.figures.training import latents, losses, tau, validation

__all__ = [
    "attention",
    "event_map",
    "fan",
    "futures",
    "intensity",
    "latents",
    "losses",
    "tau",
    "timeline",
    "validation",
]
