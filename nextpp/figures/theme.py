"""One look for every figure, and the helpers that keep users' text as text."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nextpp.events.times import UNITS_A_DAY, Floats

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness. The blue is lightened and
# the yellow darkened, so that each shows on both a light and a dark page.
COLOURS = ("#1580C4", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#B8A800", "#8A8F98")
BLUE, ORANGE, GREEN, _, SKY, RED, _, GREY = COLOURS
MAGNITUDE_COLOURS = ("#9CC7E4", "#56B4E9", "#009E73", "#E69F00", "#D55E00", "#B0327A")
HEAT = "Viridis"
LOG_AXIS = {"type": "log", "dtick": 1, "tickformat": ",~r"}
MOST_POINTS = 3_000  # more than this draws slowly

_TEXT_SIZE = 14
_LONGEST_LABEL = 22
_TICK_SECONDS = {"1 ms": 1e-3, "10 ms": 0.01, "0.1 s": 0.1, "1 s": 1, "10 s": 10, "1 min": 60, "10 min": 600}
_TICK_DAYS = {"1 h": 1 / 24, "6 h": 0.25, "1 day": 1, "1 week": 7, "1 month": 30, "1 year": 365, "10 years": 3_650}
_TICKS = {name: seconds / 86_400 for name, seconds in _TICK_SECONDS.items()} | _TICK_DAYS
_AXIS = {"gridcolor": "rgba(128,128,128,0.18)", "zeroline": False, "automargin": True}
_TEMPLATE = go.layout.Template(layout={"colorway": COLOURS, "xaxis": _AXIS, "yaxis": _AXIS})


def styled(figure: go.Figure, height: int, **layout: Any) -> go.Figure:
    legend = {
        "orientation": "h",
        "x": 0,
        "y": 1 - 14 / height,
        "yref": "container",  # placed against the plot, it would cover it once the window is resized
        "yanchor": "top",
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


def short_labels(names: Sequence[str]) -> list[str]:
    """For an axis. A long name keeps the part that tells it from the others, as the messages of a log begin alike."""
    labels = []
    for name in names:
        shared = max((_shared_start(name, other) for other in names if other != name), default=0)
        if len(name) > _LONGEST_LABEL and shared >= _LONGEST_LABEL - 1:
            word = re.split(r"[\W_]", name[:shared])[-1][-_LONGEST_LABEL // 2 :]
            name = f"…{name[min(shared - len(word), len(name) - _LONGEST_LABEL // 2) :]}"
        labels.append(literal(name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"))
    return labels


def _shared_start(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def mark_axis(marks: Sequence[str]) -> dict[str, Any]:
    """A labelled row for each mark, from the bottom up. The values on it are the marks, made `literal`."""
    values = [literal(mark) for mark in marks]
    rows = {"type": "category", "categoryorder": "array", "categoryarray": values}
    # By value, since Plotly would take row number 3 for the mark "3".
    ticks = {"tickvals": values, "ticktext": short_labels(marks), "tickfont": {"size": 12}}
    return {"title": "Mark"} | rows | ticks


def duration_axis(name: str, lengths: Floats, unit: str) -> dict[str, Any]:
    """A logarithmic axis around positive `lengths` of time, with ticks such as 1 min if the unit is known."""
    axis: dict[str, Any] = LOG_AXIS | {"title": f"{name} ({unit})"}
    if not len(lengths):
        return axis
    low, high = lengths.min() / 2, lengths.max() * 2
    ticks = [(days * UNITS_A_DAY[unit], text) for text, days in _TICKS.items()] if unit in UNITS_A_DAY else []
    if len(ticks := [tick for tick in ticks if low <= tick[0] <= high]) > 1:
        places, texts = zip(*ticks[:: 1 + len(ticks) // 7], strict=True)
        axis = {"type": "log", "title": name, "tickvals": places, "ticktext": texts}
    return axis | {"range": np.log10([low, high]).tolist()}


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
