"""Several trainings together."""

from collections.abc import Mapping
from itertools import cycle

import pandas as pd
import plotly.graph_objects as go

from nextpp.figures import theme


def validations(histories: Mapping[str, pd.DataFrame]) -> go.Figure:
    """The validation log-likelihood of each named history, with a ring on the epoch that is kept."""
    figure = go.Figure()
    for (name, history), colour in zip(histories.items(), cycle(theme.COLOURS)):
        scores = history["validation_log_likelihood"]
        kept = scores.index == scores.idxmax()
        figure.add_scatter(
            x=scores.index,
            y=scores.to_numpy(),
            name=theme.literal(name),
            mode="lines+markers",
            line_color=colour,
            marker={"size": 5 + 10 * kept, "symbol": 100 * kept, "opacity": 1, "line_width": 2 * kept},
            hovertemplate="Epoch %{x}: %{y:.4g}",
        )
    return theme.styled(
        figure, 360, showlegend=True, xaxis_title="Epoch", yaxis_title="Log-likelihood (nats per event)"
    )
