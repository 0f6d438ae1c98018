"""Training's curves, and the latent state that it shapes."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from nextpp.figures import theme

_LOSSES = {"likelihood_loss": "Likelihood (Eq. 12)", "kl_loss": "KL (Eq. 13)", "continuity_loss": "Continuity (Eq. 14)"}


def _by_epoch(values: pd.Series, name: str, colour: str, **style: object) -> go.Scatter:
    line = go.Scatter(x=values.index, y=values.to_numpy(), name=name, mode="lines+markers", line={"color": colour})
    return line.update(marker_size=5, hovertemplate="Epoch %{x}: %{y:.4g}").update(**style)


def _epoch_axis(history: pd.DataFrame) -> dict[str, object]:
    return {"title": "Epoch", "dtick": 1 if len(history) < 7 else None}


def validation(history: pd.DataFrame) -> go.Figure:
    """The log-likelihood of the validation events, with the epoch that is kept."""
    scores = history["validation_log_likelihood"]
    ring = {"size": 14, "symbol": "circle-open", "color": theme.RED, "line": {"width": 2}}
    lines = [
        _by_epoch(scores, "Validation", theme.BLUE),
        _by_epoch(scores.nlargest(1), "Kept", theme.RED, mode="markers", marker=ring),
    ]
    return theme.styled(
        go.Figure(lines), 320, xaxis=_epoch_axis(history), yaxis_title="Log-likelihood (nats per event)"
    )


def losses(history: pd.DataFrame) -> go.Figure:
    """The three terms of the loss, before their weights."""
    figure = make_subplots(1, 3, subplot_titles=list(_LOSSES.values()), horizontal_spacing=0.08)
    for column, (term, name) in enumerate(_LOSSES.items(), 1):
        figure.add_trace(_by_epoch(history[term], name, theme.BLUE), 1, column)
    figure.update_xaxes(_epoch_axis(history)).update_annotations(font_size=14)
    return theme.styled(figure, 260, showlegend=False, yaxis_title="Loss per event")


def tau(history: pd.DataFrame) -> go.Figure:
    """The latent standard deviation over epochs (the paper's Figure 6a)."""
    lines = [
        _by_epoch(
            history[name],
            "Each dimension",
            theme.GREY,
            mode="lines",
            line_width=1,
            opacity=0.6,
            legendgroup="each",
            showlegend=not index,
        )
        for index, name in enumerate(history.filter(regex=r"^tau_\d"))
    ]
    figure = go.Figure([*lines, _by_epoch(history["tau"], "Mean", theme.BLUE, line_width=3)])
    axis = {"title": "τ, the latent standard deviation", "rangemode": "tozero"}
    return theme.styled(figure, 320, xaxis=_epoch_axis(history), yaxis=axis)


def latents(frame: pd.DataFrame, *, dimension: int = 1) -> go.Figure:
    """γ ± τ of one latent dimension, event by event, over the events' magnitudes or marks."""
    numbers = np.arange(1, len(frame) + 1)
    figure = make_subplots(2, 1, shared_xaxes=True, row_heights=[0.66, 0.34], vertical_spacing=0.05)
    figure.add_scatter(
        x=numbers,
        y=frame[f"gamma_{dimension}"].to_numpy(),
        error_y={"array": frame[f"tau_{dimension}"].to_numpy(), "color": theme.SKY, "thickness": 1.5, "width": 0},
        mode="markers",
        marker={"color": theme.BLUE, "size": 5},
        name="γ ± τ",
        row=1,
        col=1,
    )
    figure.add_trace(theme.event_points(frame).update(x=numbers), 2, 1)
    return theme.styled(
        figure,
        420,
        showlegend=False,
        yaxis_title=f"γ ± τ, dimension {dimension}",
        yaxis2=theme.event_axis(frame),
        xaxis2_title="Event",
    )
