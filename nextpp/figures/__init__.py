"""Plotly figures of the library's results, for notebooks and the dashboard alike."""

from nextpp.figures.attention_checks import agreement, concentration, parentage
from nextpp.figures.backtests import backtest
from nextpp.figures.catalog import timeline
from nextpp.figures.contrasts import what_if, what_if_futures
from nextpp.figures.data import table, table_bytes
from nextpp.figures.evaluations import confusion, cumulative_gain, gains, gap_calibration, mark_calibration, rescaling
from nextpp.figures.forecasts import fan, futures
from nextpp.figures.glances import glance
from nextpp.figures.heatmaps import attention, attention_film, attention_grid, attention_influence
from nextpp.figures.maps import event_map
from nextpp.figures.next_events import next_mark, next_time
from nextpp.figures.rates import expected_counts, intensity
from nextpp.figures.runs import validations
from nextpp.figures.states import latent_means, latent_paths, latents
from nextpp.figures.studies import study_scores, study_tau
from nextpp.figures.surveys import completeness, frequency_magnitude, gaps, mark_counts
from nextpp.figures.training import losses, tau, tau_across, validation

__all__ = [
    "agreement",
    "attention",
    "attention_film",
    "attention_grid",
    "attention_influence",
    "backtest",
    "completeness",
    "concentration",
    "confusion",
    "cumulative_gain",
    "event_map",
    "expected_counts",
    "fan",
    "frequency_magnitude",
    "futures",
    "gains",
    "gap_calibration",
    "gaps",
    "glance",
    "intensity",
    "latent_means",
    "latent_paths",
    "latents",
    "losses",
    "mark_calibration",
    "mark_counts",
    "next_mark",
    "next_time",
    "parentage",
    "rescaling",
    "study_scores",
    "study_tau",
    "table",
    "table_bytes",
    "tau",
    "tau_across",
    "timeline",
    "validation",
    "validations",
    "what_if",
    "what_if_futures",
]
