"""Epicentres over coastlines and borders. The outlines ship with the package, so a map needs no network."""

import math
from functools import cache

import numpy as np
import plotly.graph_objects as go

from nextpp.events.catalog import Events
from nextpp.events.places import unwrapped
from nextpp.figures import theme
from nextpp.figures.data import with_table
from nextpp.figures.event_panels import EventPanel
from nextpp.storage import bundled

_MOST_OUTLINE_POINTS = 20_000
_FEW_EVENTS = 200  # which small dots would lose among the outlines


@cache
def _outlines(layer: str) -> np.ndarray:
    """The world twice over, from −180 to 540, for catalogs that cross the 180th meridian."""
    with np.load(bundled("assets") / "outlines.npz") as file:
        points = file[layer]
    return np.vstack([points, points + np.array([360, 0], np.float32)])


def _outline_near(layer: str, centre: np.ndarray, reach: np.ndarray) -> np.ndarray:
    points = _outlines(layer)
    near = (np.abs(points - centre) <= reach).all(axis=1)
    near = near | np.roll(near, 1) | np.roll(near, -1)  # and the far end of each line that leaves the view
    points = np.where(near[:, None], points, np.nan)[near | np.roll(near, 1)]
    breaks = np.isnan(points[:, 0])
    ends = breaks | np.roll(breaks, 1) | np.roll(breaks, -1)
    return points[ends | (np.arange(len(points)) % (len(points) // _MOST_OUTLINE_POINTS + 1) == 0)]


def event_map(events: Events) -> go.Figure:
    table = events.table.dropna(subset=["latitude", "longitude"])
    table = table.assign(longitude=unwrapped(table["longitude"].to_numpy()))
    low, high = table[["longitude", "latitude"]].agg(["min", "max"]).to_numpy()
    centre, reach = (low + high) / 2, np.maximum((high - low) * 0.55, 0.1)
    figure = go.Figure()
    for layer, width in (("states", 0.6), ("countries", 1.1)):
        x, y = _outline_near(layer, centre, np.minimum(3 * reach.max() + 1, [200, 90])).T
        figure.add_scatter(
            x=x, y=y, mode="lines", name=layer, line={"color": theme.GREY, "width": width}, hoverinfo="skip"
        )
    shown = theme.thinned(table)
    sizes = 0.7 * theme.marker_sizes(shown["magnitude"]) if events.seismic else 5
    figure.add_trace(
        EventPanel(shown)
        .points(shown)
        .update(
            x=shown["longitude"].to_numpy(),
            y=shown["latitude"].to_numpy(),
            marker_size=sizes + 4 * (len(shown) < _FEW_EVENTS),
            hovertemplate="%{y:.3f}°N, %{x:.3f}°E<extra></extra>",
        )
    )
    theme.note_thinning(figure, shown, len(table))
    longitudes, latitudes = np.transpose([centre - reach, centre + reach]).clip([[-190], [-90]], [[370], [90]]).tolist()
    stretch = 1 / max(math.cos(math.radians(centre[1])), 0.2)
    columns = ["time", "latitude", "longitude", "magnitude" if events.seismic else "mark"]
    return theme.styled(
        with_table(figure, events.table.loc[shown.index, columns]),
        440,
        showlegend=False,
        xaxis={"title": "Longitude (°E)", "showgrid": True, "range": longitudes},
        yaxis={
            "title": "Latitude (°N)",
            "scaleanchor": "x",
            "scaleratio": stretch,
            "range": latitudes,
            "constrain": "domain" if reach[0] > 60 else "range",
        },
    )
