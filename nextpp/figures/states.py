"""The latent state along a sequence."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from nextpp.analysis import labels
from nextpp.errors import NextppError
from nextpp.events.times import format_duration
from nextpp.figures import theme
from nextpp.figures.heatmaps import event_names
from nextpp.figures.rates import add_events

if TYPE_CHECKING:
    from nextpp.analysis.latent_paths import LatentPaths

_MOST_LABELS = 30


def latents(frame: pd.DataFrame, *, dimension: int = 1) -> go.Figure:
    """γ ± τ of one latent dimension, event by event, over the events' magnitudes or marks."""
    if f"gamma_{dimension}" not in frame:
        raise NextppError(f"Choose a dimension from 1 to {frame.filter(regex='^gamma_').shape[1]}, not {dimension}.")
    numbers, names = np.arange(1, len(frame) + 1), event_names(frame)
    figure = make_subplots(2, 1, shared_xaxes=True, row_heights=[0.66, 0.34], vertical_spacing=0.05)
    taus = frame[f"tau_{dimension}"].to_numpy()
    figure.add_scatter(
        x=numbers,
        y=frame[f"gamma_{dimension}"].to_numpy(),
        error_y={"array": taus, "color": theme.SKY, "thickness": 2, "width": 0},
        mode="markers",
        marker={"color": theme.BLUE, "size": 7},
        name="γ ± τ",
        text=names,
        customdata=taus,
        hovertemplate="Event %{text}<br>γ = %{y:.2f}, τ = %{customdata:.2f}<extra></extra>",
        row=1,
        col=1,
    )
    points = add_events(figure, frame.assign(time=numbers), 2)
    points.update(text=[names[number - 1] for number in points.x], hovertemplate="Event %{text}<extra></extra>")
    return theme.styled(
        figure,
        420,
        showlegend=False,
        yaxis_title=f"γ ± τ, dimension {dimension}",
        xaxis2_title="Event in this view",
    )


def latent_means(frame: pd.DataFrame) -> go.Figure:
    """γ of every dimension, event by event."""
    means = frame.filter(regex="^gamma_").to_numpy().T
    cells = go.Heatmap(
        z=means,
        x=np.arange(1, len(frame) + 1),
        y=np.arange(1, len(means) + 1),
        name="γ",
        text=[event_names(frame)] * len(means),
        colorscale="RdBu_r",
        zmid=0,
        colorbar={"title": "γ", "thickness": 12},
        hovertemplate="Event %{text}<br>Dimension %{y}: γ = %{z:.2f}<extra></extra>",
    )
    rows = {"title": "Dimension", "autorange": "reversed", "showgrid": False, "dtick": 1 + len(means) // 10, "tick0": 1}
    return theme.styled(go.Figure(cells), 300, xaxis={"title": "Event in this view", "showgrid": False}, yaxis=rows)


def latent_paths(paths: "LatentPaths", *, focus: int | None = None) -> go.Figure:
    """The ODE's path from each event to the next, and the jump that the next event makes, in the principal plane.

    `focus` picks out one event's path, by its place in the view, from 1.
    """
    plane, events = paths.plane, paths.events
    names, count = event_names(events), len(events)
    since = [
        text
        for name, times in zip(names[:-1], paths.elapsed, strict=False)
        for text in (*(f"{format_duration(time, paths.time_unit)} after event {name}" for time in times), "")
    ]
    ends = np.stack([plane[:-1, -1], plane[1:, 0]], 1)
    jumps = _apart(ends, "Jump at an event")
    jumps.update(line={"color": theme.GREY, "width": 1, "dash": "dot"}, hoverinfo="skip", legendrank=3)
    flows = _apart(plane[:-1], "Path of the ODE")
    # An arrowhead points away from the point before it, so it needs a path of some length.
    heads = np.zeros((count - 1, plane.shape[1] + 1))
    heads[:, -2] = 10 * (plane[:-1, -1] != plane[:-1, -2]).any(1)
    arrows = {"symbol": "arrow", "angleref": "previous", "size": heads.ravel(), "opacity": 1, "line": {"width": 0}}
    flows.update(mode="lines+markers", line={"color": theme.BLUE, "width": 2}, marker=arrows, legendrank=2)
    flows.update(text=since, hovertemplate="%{text}<extra></extra>")
    lines = [jumps, flows]
    if focus is not None and 1 <= focus < count:
        flows.update(opacity=0.65, line_width=1.5)
        size = "" if (sizes := labels.magnitudes(events)) is None else f", M{sizes[focus - 1]:.1f}"
        path = _apart(plane[focus - 1 : focus], f"After event {focus}{size}").update(mode="lines+markers", legendrank=4)
        path.update(line={"color": theme.RED, "width": 3.5}, marker=arrows | {"size": 1.6 * heads[focus - 1]})
        jump = _apart(ends[focus - 1 : focus], f"Jump at event {focus + 1}").update(showlegend=False)
        jump.update(line={"color": theme.RED, "width": 2.5, "dash": "dot"})
        lines += [each.update(hoverinfo="skip") for each in (jump, path)]

    starts = go.Scatter(
        x=plane[:, 0, 0],
        y=plane[:, 0, 1],
        name="Event (γ)",
        mode="markers+text" if count <= _MOST_LABELS else "markers",
        text=[str(number + 1) for number in range(count)],
        textposition="top center",
        textfont_size=14,
        marker={
            "size": 4 + theme.marker_sizes(events["magnitude"]) if "magnitude" in events else 9,
            "color": theme.ORANGE,
            "opacity": 0.9,
            "line": {"width": 0},
        },
        hovertext=names,
        hovertemplate="Event %{hovertext}<extra></extra>",
        legendrank=1,
    )
    across, up = (
        f"{name} component ({share:.0%} of variance)"
        for name, share in zip(("First", "Second"), paths.explained, strict=True)
    )
    return theme.styled(go.Figure([*lines, starts]), 540, xaxis_title=across, yaxis_title=up)


def _apart(pieces: np.ndarray, name: str) -> go.Scatter:
    """Separate lines, (n, points, 2), as one trace."""
    x, y = np.pad(pieces, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2).T
    return go.Scatter(x=x, y=y, name=name, mode="lines")
