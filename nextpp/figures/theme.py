"""One look for every figure, and the helpers that keep users' text as text."""

import html
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness. The blue is lightened and
# the yellow darkened, so that each shows on both a light and a dark page.
COLOURS = ("#1580C4", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B8A800", "#8A8F98")
BLUE, ORANGE, GREEN, _, SKY, RED, _, GREY = COLOURS
MAGNITUDE_COLOURS = ("#9CC7E4", "#56B4E9", "#009E73", "#E69F00", "#D55E00", "#B0327A")
HEAT = "Viridis"
LOG_AXIS = {"type": "log", "dtick": 1, "tickformat": ",~r"}
MOST_POINTS = 3_000  # more than this draws slowly

_TEXT_SIZE = 14
_AXIS = {"gridcolor": "rgba(128,128,128,0.18)", "zeroline": False, "automargin": True}
_TEMPLATE = go.layout.Template(layout={"colorway": COLOURS, "xaxis": _AXIS, "yaxis": _AXIS})


def styled(figure: go.Figure, height: int, **layout: Any) -> go.Figure:
    legend = {
        "orientation": "h",
        "x": 0,
        "y": 1.02,
        "yanchor": "bottom",
        "traceorder": "normal",
        "itemsizing": "constant",
    }
    figure.update_layout(template=_TEMPLATE, height=height, margin={"l": 10, "r": 10, "t": 36, "b": 10}, legend=legend)
    figure.update_layout(**layout)
    _enlarge_text(figure)
    return figure


def _enlarge_text(figure: go.Figure) -> None:
    """For a projector. Streamlit's theme would override sizes that were set in the template."""
    axes = [*figure.select_xaxes(), *figure.select_yaxes()]
    for font in (figure.layout.legend.font, *(font for axis in axes for font in (axis.tickfont, axis.title.font))):
        font.size = font.size or _TEXT_SIZE


def literal(text: object) -> str:
    """Plotly renders tags and links in labels, so a user's text is escaped."""
    return html.escape(str(text), quote=False)


def time_values(times: Iterable[Any]) -> np.ndarray:
    """Times without their zone, which is UTC and which Plotly would drop anyway."""
    index = pd.Index(times)
    return (index.tz_localize(None) if isinstance(index, pd.DatetimeIndex) else index).to_numpy()


def time_title(times: Iterable[Any], unit: str) -> str:
    return f"Time ({'UTC' if isinstance(pd.Index(times), pd.DatetimeIndex) else unit})"


def marker_sizes(magnitudes: pd.Series) -> np.ndarray:
    return 4 + 2.2 * (magnitudes - magnitudes.min()).to_numpy() ** 1.3


def thinned(events: pd.DataFrame) -> pd.DataFrame:
    """At most MOST_POINTS rows. The larger an earthquake, the likelier it is kept, and the largest always are."""
    if len(events) <= MOST_POINTS:
        return events
    priority = np.random.default_rng(0).exponential(0.6, len(events)) + np.asarray(events.get("magnitude", 0))
    return events.iloc[np.sort(np.argsort(priority)[-MOST_POINTS:])]


def note_thinning(figure: go.Figure, shown: pd.DataFrame, total: int) -> None:
    if len(shown) < total:
        how = "small ones are thinned" if "magnitude" in shown else "a random sample"
        text = f"{len(shown):,} of {total:,} events: {how}"
        figure.add_annotation(
            text=text,
            xref="paper",
            yref="paper",
            x=1,
            y=1,
            yanchor="bottom",
            showarrow=False,
            font={"size": 12, "color": GREY},
        )


def event_points(events: pd.DataFrame) -> go.Scatter:
    """Events along time: earthquakes at their magnitude, others on a line for each mark."""
    size: np.ndarray | int
    if "magnitude" in events:
        heights, size, hover = events["magnitude"].to_numpy(), marker_sizes(events["magnitude"]), "M%{y:.2f}"
    else:
        heights, size, hover = [literal(mark) for mark in events["mark"]], 6, "%{y}"
    return go.Scatter(
        x=time_values(events["time"]),
        y=heights,
        mode="markers",
        name="Events",
        showlegend=False,
        marker={"size": size, "color": BLUE, "opacity": 0.55 if len(events) > 500 else 0.8, "line": {"width": 0}},
        hovertemplate=hover + "<br>%{x}<extra></extra>",
    )


def event_axis(events: pd.DataFrame) -> dict[str, Any]:
    """The vertical axis for `event_points`."""
    if "magnitude" in events:
        return {"title": "Magnitude"}
    numbered = all(str(mark).isdecimal() for mark in events["mark"].unique())  # as classes of size are
    return {
        "title": "Mark",
        "type": "category",
        "categoryorder": f"category {'ascending' if numbered else 'descending'}",
    }
