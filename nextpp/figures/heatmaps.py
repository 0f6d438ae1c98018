"""Cross-attention beside self-attention (the paper's Figure 4)."""

from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from nextpp.figures import theme

if TYPE_CHECKING:
    from nextpp.analysis.attention import AttentionMaps


def attention(maps: "AttentionMaps", *, layer: int = -1, head: int | None = None) -> go.Figure:
    """Both maps on one colour scale. `layer` indexes self-attention; without a `head`, heads are averaged."""
    events = maps.events
    numbers = np.arange(1, len(events) + 1)
    kinds = events["magnitude"].map("M{:.2f}".format) if "magnitude" in events else events["mark"].map(theme.literal)
    names = [
        f"{number}: {kind}, {str(time)[:19]}" for number, kind, time in zip(numbers, kinds, events["time"], strict=True)
    ]
    hover = [
        [f"Event {row}<br>attends to {column}" if j <= i else "" for j, column in enumerate(names)]
        for i, row in enumerate(names)
    ]

    panels = {"Cross-attention": maps.cross_attention, "Self-attention": maps.self_attention[layer]}
    figure = make_subplots(1, 2, subplot_titles=list(panels), shared_yaxes=True, horizontal_spacing=0.04)
    for column, (name, weights) in enumerate(panels.items(), 1):
        figure.add_heatmap(
            z=weights.mean(0) if head is None else weights[head],
            x=numbers,
            y=numbers,
            name=name,
            text=hover,
            coloraxis="coloraxis",
            hoverongaps=False,
            hovertemplate="%{text}<br>Weight %{z:.3f}<extra></extra>",
            row=1,
            col=column,
        )
    if "magnitude" in events:
        largest = events["magnitude"].argmax() + 1
        edges = {"x0": largest - 0.5, "x1": largest + 0.5, "y0": largest - 0.5, "y1": len(events) + 0.5}
        figure.add_shape(type="rect", **edges, line={"color": theme.RED, "width": 2}, row=1, col="all")
    figure.update_xaxes(title="Earlier event", showgrid=False, range=[0.5, len(events) + 0.5])
    figure.update_yaxes(showgrid=False, range=[len(events) + 0.5, 0.5])
    scale = {"colorscale": theme.HEAT, "cmin": 0, "colorbar": {"title": "Weight", "thickness": 12}}
    return theme.styled(figure, 500, coloraxis=scale, yaxis_title="Attending event")
