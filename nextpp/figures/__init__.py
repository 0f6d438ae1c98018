"""Plotly figures of the library's results, for notebooks and the dashboard alike."""

from nextpp.figures.backtests import backtest
from nextpp.figures.catalog import timeline
from nextpp.figures.data import table, table_bytes
from nextpp.figures.evaluations import confusion, cumulative_gain, gains, gap_calibration, mark_calibration, rescaling
from nextpp.figures.forecasts import fan, futures
from nextpp.figures.glances import glance
from nextpp.figures.heatmaps import attention
from nextpp.figures.maps import event_map
from nextpp.figures.next_events import next_mark, next_time
from nextpp.figures.rates import intensity
from nextpp.figures.runs import validations
from nextpp.figures.surveys import completeness, frequency_magnitude, gaps, mark_counts
from nextpp.figures.training import latents, losses, tau, validation

__all__ = [
    "attention",
    "backtest",
    "completeness",
    "confusion",
    "cumulative_gain",
    "event_map",
    "fan",
    "frequency_magnitude",
    "futures",
    "gains",
    "gap_calibration",
    "gaps",
    "glance",
    "intensity",
    "latents",
    "losses",
    "mark_calibration",
    "mark_counts",
    "next_mark",
    "next_time",
    "rescaling",
    "table",
    "table_bytes",
    "tau",
    "timeline",
    "validation",
    "validations",
]
