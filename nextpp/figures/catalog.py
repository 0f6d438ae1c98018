"""The events themselves."""

import math

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from nextpp.events.catalog import Events
from nextpp.figures import theme


def timeline(events: Events) -> go.Figure:
    """Events against time, over their cumulative count. Several sequences are drawn together."""
    table = events.table.sort_values("time", kind="stable")
    shown = theme.thinned(table)
    counts = np.unique(np.linspace(1, len(table), 1_500).astype(int))
    figure = make_subplots(2, 1, shared_xaxes=True, row_heights=[0.66, 0.34], vertical_spacing=0.05)
    figure.add_trace(theme.event_points(shown), 1, 1)
    times = theme.time_values(table["time"].iloc[counts - 1])
    line = {"color": theme.BLUE, "shape": "hv"}
    figure.add_scatter(x=times, y=counts, mode="lines", line=line, name="Events so far", showlegend=False, row=2, col=1)
    theme.note_thinning(figure, shown, len(table))
    return theme.styled(
        figure,
        440,
        yaxis=theme.event_axis(table),
        yaxis2_title="Events so far",
        xaxis2_title=theme.time_title(table["time"], events.time_unit),
    )


def event_map(events: Events) -> go.Figure:
    """Epicentres on plain axes of longitude and latitude, which need no map tiles."""
    table = events.table.dropna(subset=["latitude", "longitude"])
    shown = theme.thinned(table)
    points = theme.event_points(shown).update(
        x=shown["longitude"].to_numpy(),
        y=shown["latitude"].to_numpy(),
        hovertemplate="%{y:.3f}°N, %{x:.3f}°E<extra></extra>",
    )
    figure = go.Figure(points)
    theme.note_thinning(figure, shown, len(table))
    stretch = 1 / max(math.cos(math.radians(table["latitude"].median())), 0.2)
    latitude = {"title": "Latitude (°N)", "scaleanchor": "x", "scaleratio": stretch}
    return theme.styled(figure, 440, xaxis={"title": "Longitude (°E)", "showgrid": True}, yaxis=latitude)
