"""Past forecasts beside what followed them."""

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nextpp.analysis.names import title
from nextpp.errors import NextppError
from nextpp.figures import theme
from nextpp.figures.data import with_table
from nextpp.figures.evaluations import MODEL_COLOURS

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.scorecard import Backtest

_COUNTS = np.array([0, *(step * 10**power for power in range(7) for step in (1, 3))])
_OBSERVED = theme.MAGNITUDE_COLOURS[-1]  # apart from every model's colour
_MOST_LABELS = {"after_mainshocks": 20, "regular": 6}


def backtest(result: "Backtest", kind: str = "regular") -> go.Figure:
    """Each model's median and 95% range, and the observed count, for the `regular` or `after_mainshocks` forecasts.

    The axis is logarithmic in 1 + count, so that it has room for zero.
    """
    rows = result.by_forecast[result.by_forecast["kind"] == kind]
    if rows.empty:
        raise NextppError(f"This backtest has no forecasts of the kind {kind!r}.")
    if result.description.dated:
        rows = rows.sort_values("issue_time", kind="stable")
    issues = rows[rows["model"] == result.models[0]]
    figure, places, labels = go.Figure(), np.arange(len(issues)), _labels(issues, result.description.dated)
    few = len(issues) <= 30
    for index, model in enumerate(result.models):
        low, median, high = rows.loc[rows["model"] == model, ["low", "median", "high"]].to_numpy().T
        figure.add_scatter(
            x=places + 0.36 * (index - (len(result.models) - 1) / 2),
            y=1 + median,
            name=title(model),
            mode="markers",
            marker={"color": MODEL_COLOURS[model], "size": 8 if few else 4},
            error_y={"array": high - median, "arrayminus": median - low, "width": 0, "thickness": 2.5 if few else 1.3},
            text=labels,
            customdata=np.column_stack([low, median, high]),
            hovertemplate="%{text}<br>Median %{customdata[1]:,}, range %{customdata[0]:,} to %{customdata[2]:,}",
        )
    figure.add_scatter(
        x=places,
        y=1 + issues["observed"].to_numpy(),
        name="Observed",
        mode="markers",
        marker={
            "symbol": "x-thin",
            "size": 9 if few else 6,
            "line": {"color": _OBSERVED, "width": 2},
        },
        text=labels,
        customdata=issues["observed"].to_numpy(),
        hovertemplate="%{text}<br>%{customdata:,} events",
    )
    step = math.ceil(len(issues) / _MOST_LABELS[kind])
    across = {
        "title": "Issue time (UTC)" if result.description.dated else "Issue time",
        "tickvals": places[::step],
        "ticktext": labels[::step],
        "range": [-0.8, len(issues) - 0.2],
        "showgrid": False,
        "ticklabeloverflow": "allow",
        "tickangle": -35 if kind == "after_mainshocks" and len(issues) > 6 else None,
    }
    counts = {"title": "Events", "type": "log", "tickvals": 1 + _COUNTS, "ticktext": [f"{each:,}" for each in _COUNTS]}
    drawn = rows[["sequence", "issue_time", "model", "low", "median", "high", "observed"]]
    return theme.styled(with_table(figure, drawn), 380, xaxis=across, yaxis=counts)


def _labels(issues: pd.DataFrame, dated: bool) -> list[str]:
    """Each forecast's time, with its mainshock or its sequence where there is one to name."""
    times = issues["issue_time"]
    if dated:
        labels = times.dt.strftime(
            "%Y-%m-%d" if times.max() - times.min() > pd.Timedelta(days=30) else "%Y-%m-%d %H:%M"
        )
    else:
        labels = times.map("{:.6g}".format)
    if issues["mainshock"].notna().all():
        labels = labels + issues["mainshock"].map(" M{:.1f}".format)
    if issues["sequence"].nunique() > 1:
        labels = labels + "<br>" + issues["sequence"].astype(str).map(theme.literal)
    return labels.tolist()
