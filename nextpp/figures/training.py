"""Training's curves."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from nextpp.figures import theme

_LOSSES = {"likelihood_loss": "Likelihood (Eq. 12)", "kl_loss": "KL (Eq. 13)", "continuity_loss": "Continuity (Eq. 14)"}
_TAU_AXIS = {"title": "τ, the latent standard deviation", "rangemode": "tozero"}


def by_epoch(values: pd.Series, name: str, colour: str, **style: object) -> go.Scatter:
    line = go.Scatter(x=values.index, y=values.to_numpy(), name=name, mode="lines+markers", line={"color": colour})
    return line.update(marker_size=5, hovertemplate="Epoch %{x}: %{y:.4g}").update(**style)


def epoch_axis(history: pd.DataFrame) -> dict[str, object]:
    return {"title": "Epoch", "dtick": 1 if len(history) < 7 else None}


def mark_kept(figure: go.Figure, epoch: int) -> go.Figure:
    """A line at the epoch whose weights the model keeps."""
    figure.add_annotation(text="kept", x=epoch, y=0, yref="paper", xanchor="right", yanchor="bottom", showarrow=False)
    return figure.add_vline(epoch, line={"color": theme.GREY, "width": 1, "dash": "dot"})


def validation(history: pd.DataFrame) -> go.Figure:
    """The log-likelihood of the validation events, with the epoch that is kept."""
    scores = history["validation_log_likelihood"]
    ring = {"size": 14, "symbol": "circle-open", "color": theme.RED, "line": {"width": 2}}
    lines = [
        by_epoch(scores, "Validation", theme.BLUE),
        by_epoch(scores.nlargest(1), "Kept", theme.RED, mode="markers", marker=ring),
    ]
    return theme.styled(go.Figure(lines), 320, xaxis=epoch_axis(history), yaxis_title="Log-likelihood (nats per event)")


def losses(history: pd.DataFrame) -> go.Figure:
    """The three terms of the loss, before their weights."""
    history = history[1:] if len(history) > 1 else history  # epoch 0's are from a few batches, so do not compare
    figure = make_subplots(1, 3, subplot_titles=list(_LOSSES.values()), horizontal_spacing=0.08)
    for column, (term, name) in enumerate(_LOSSES.items(), 1):
        figure.add_trace(by_epoch(history[term], name, theme.BLUE), 1, column)
    figure.update_xaxes(epoch_axis(history)).update_annotations(font_size=14)
    return theme.styled(figure, 260, showlegend=False, yaxis_title="Loss per event")


def tau(history: pd.DataFrame) -> go.Figure:
    """The latent standard deviation over epochs (the paper's Figure 6a): of each dimension, and their mean."""
    faint = {"mode": "lines", "line_width": 1, "opacity": 0.7, "showlegend": False}
    names = history.filter(regex=r"^tau_\d")
    lines = [by_epoch(history[name], f"Dimension {i}", theme.GREY, **faint) for i, name in enumerate(names, 1)]
    figure = go.Figure([*lines, by_epoch(history["tau"], "Mean over dimensions", theme.BLUE, line_width=3)])
    return theme.styled(figure, 320, xaxis=epoch_axis(history), yaxis=_TAU_AXIS, showlegend=True)


def tau_across(histories: Mapping[str, pd.DataFrame]) -> go.Figure:
    """The mean τ of several runs, by name, over epochs."""
    lines = []
    for index, (name, history) in enumerate(histories.items()):
        lap, colour = divmod(index, len(theme.COLOURS))
        lines.append(by_epoch(history["tau"], theme.literal(name), theme.COLOURS[colour], marker_symbol=lap % 5))
    axis = epoch_axis(max(histories.values(), key=len))
    return theme.styled(go.Figure(lines), 340, xaxis=axis, yaxis=_TAU_AXIS, showlegend=True)
