"""Attention measured over a sample of events."""

from typing import TYPE_CHECKING

import pandas as pd
import plotly.graph_objects as go

from nextpp.figures import theme
from nextpp.figures.training import by_epoch, epoch_axis, mark_kept

if TYPE_CHECKING:
    from nextpp.analysis.attention_checks import Agreement, Concentration, Parentage

_GUIDES = {
    "cross_attention": ("Cross-attention", theme.BLUE),
    "self_attention": ("Self-attention", theme.ORANGE),
    "influence": ("Measured influence", theme.GREEN),
    "recency": ("Recency", theme.GREY),
    "chance": ("Chance", theme.GREY),
}
_TARGETS = {"on_rate": "Influence on the rate", "on_correction": "Influence on the correction"}


def concentration(measured: "Concentration") -> go.Figure:
    """The effective number of events that each attention spreads over, by epoch, beside what needs no learning."""
    frame = measured.by_epoch
    cross, *layers = frame
    lines = [by_epoch(frame[cross], *_GUIDES["cross_attention"], line_width=3)]
    for number, layer in enumerate(layers, 1):
        name = "Self-attention" + f", layer {number}" * (len(layers) > 1)
        style = {"line_width": 3} if number == len(layers) else {"line_width": 1.5, "line_dash": "dot"}
        lines.append(by_epoch(frame[layer], name, theme.ORANGE, marker_symbol="square", **style))
    levels = {"Uniform": (measured.uniform, theme.GREY)}
    if measured.biased:
        levels["Cross: bias alone"] = (measured.bias_alone[cross], theme.BLUE)
        levels["Self: bias alone"] = (measured.bias_alone[layers[-1]], theme.ORANGE)
    flat = {"line_dash": "6px,4px", "line_width": 1.5, "mode": "lines" if len(frame) > 1 else "markers"}
    lines += [by_epoch(pd.Series(level, frame.index), name, colour, **flat) for name, (level, colour) in levels.items()]
    axis = {"title": "Events attended to, in effect", "range": [0, 1.08 * measured.uniform]}
    return theme.styled(mark_kept(go.Figure(lines), measured.kept), 340, xaxis=epoch_axis(frame), yaxis=axis)


def agreement(measured: "Agreement") -> go.Figure:
    """Each guide's rank correlation with measured influence."""
    frame = measured.correlation.rename(columns=_TARGETS)
    labels = {"texttemplate": "%{y:.2f}", "textposition": "outside", "cliponaxis": False, "hoverinfo": "skip"}
    bars = [
        go.Bar(x=list(frame), y=values.to_numpy(), name=_GUIDES[guide][0], marker_color=_GUIDES[guide][1], **labels)
        for guide, values in frame.iterrows()
    ]
    lowest = min(frame.fillna(0).min().min() - 0.15, 0)
    axis = {"title": "Rank correlation", "range": [lowest, 1.05], "zeroline": True, "zerolinecolor": theme.GREY}
    return theme.styled(go.Figure(bars), 320, yaxis=axis, bargap=0.35, bargroupgap=0.08)


def parentage(measured: "Parentage") -> go.Figure:
    """How often each guide's first choice is the next event's true parent."""
    names, colours = zip(*(_GUIDES[guide] for guide in measured.found.index), strict=True)
    bars = go.Bar(x=measured.found.to_numpy(), y=names, name="Parent found", orientation="h", marker_color=colours)
    bars.update(texttemplate="%{x:.0%}", textposition="outside", cliponaxis=False, hoverinfo="skip")
    axis = {"title": "First choice is the true parent", "tickformat": ".0%", "range": [0, 1.05]}
    return theme.styled(go.Figure(bars), 280, xaxis=axis, yaxis_autorange="reversed", margin_t=10)
