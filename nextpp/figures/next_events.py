"""When a forecast's first event comes, and what it is."""

from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from nextpp.analysis.names import title
from nextpp.events.times import UNITS_A_DAY, format_duration
from nextpp.figures import theme
from nextpp.figures.forecasts import MODEL_COLOURS, OBSERVED_COLOUR

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast

_MOST_MARKS = 10
_LONGEST_LABEL = 28
_TICK_SECONDS = {"1 ms": 1e-3, "10 ms": 0.01, "0.1 s": 0.1, "1 s": 1, "10 s": 10, "1 min": 60, "10 min": 600}
_TICK_DAYS = {"1 h": 1 / 24, "6 h": 0.25, "1 day": 1, "1 week": 7, "1 month": 30, "1 year": 365, "10 years": 3_650}
_TICKS = {name: seconds / 86_400 for name, seconds in _TICK_SECONDS.items()} | _TICK_DAYS


def next_time(forecast: "Forecast") -> go.Figure:
    """The chance that the next event has come, by the time waited, with the wait that was observed."""
    figure, unit = go.Figure(), forecast.description.time_unit

    def add(name: str, waits: np.ndarray, chances: Any, hover: str, **line: object) -> None:
        text = [format_duration(wait, unit) for wait in waits]
        figure.add_scatter(x=waits, y=chances, text=text, name=name, mode="lines", line=line, hovertemplate=hover)

    for each, colour in zip(forecast.side_by_side, MODEL_COLOURS, strict=False):
        waits = each.next_event.waits[each.next_event.waits > 0]
        add(title(each.model), waits.to_numpy(), waits.index, "%{y:.0%} within %{text}", color=colour, width=2.5)
    if seen := forecast.next_event.observed_wait:
        name = f"Observed: {format_duration(seen, unit)}"
        add(name, np.array([seen, seen]), [0, 1], "%{text}<extra></extra>", color=OBSERVED_COLOUR, width=2)
    axis: dict[str, Any] = theme.LOG_AXIS | {"title": f"Wait ({unit})"}
    if unit in UNITS_A_DAY:
        ticks = [days * UNITS_A_DAY[unit] for days in _TICKS.values()]
        axis = {"type": "log", "title": "Wait", "tickvals": ticks, "ticktext": list(_TICKS)}
    if len(drawn := np.concatenate([trace.x for trace in figure.data])):
        axis["range"] = [np.log10(drawn.min()) - 0.3, np.log10(drawn.max()) + 0.3]
    chances = {"title": "Chance that it has come", "tickformat": ".0%", "range": [0, 1.02]}
    return theme.styled(figure, 340, xaxis=axis, yaxis=chances, showlegend=True)


def next_mark(forecast: "Forecast") -> go.Figure:
    """The chance of each magnitude class, or of a log's likeliest marks, with the one that was observed."""
    chances, seen = forecast.next_event.marks, forecast.next_event.observed_mark
    marks = list(chances.index if forecast.description.law else chances.nlargest(_MOST_MARKS).index)
    marks += [seen] * (seen is not None and seen not in marks)
    figure, rows = go.Figure(), list(range(len(marks)))
    for each, colour in zip(forecast.side_by_side, MODEL_COLOURS, strict=False):
        shares = each.next_event.marks[marks].to_numpy()
        figure.add_bar(
            x=shares,
            y=rows,
            orientation="h",
            name=title(each.model),
            marker_color=colour,
            text=[
                f"{share:.0%}" if share >= 0.0095 else f"{100 * share:.1g}%" if share >= 1e-4 else "≈0"
                for share in shares
            ],
            textposition="outside",
            constraintext="none",
            cliponaxis=False,
            customdata=[theme.literal(mark) for mark in marks],
            hovertemplate="%{customdata}: %{x:.2%}",
        )
    if seen is not None:
        dot = {"symbol": "diamond", "size": 11, "color": OBSERVED_COLOUR}
        figure.add_scatter(x=[0], y=[marks.index(seen)], name="Observed", mode="markers", marker=dot, hoverinfo="name")
    most = max(each.next_event.marks.max() for each in forecast.side_by_side)
    labels = [mark if len(mark) <= _LONGEST_LABEL else f"{mark[: _LONGEST_LABEL - 1]}…" for mark in marks]
    return theme.styled(
        figure,
        max(340, 90 + 34 * len(marks)),
        xaxis={"title": "Chance", "tickformat": ".0%", "range": [-most / 30, 1.15 * most]},
        yaxis={
            "tickvals": rows,
            "ticktext": [theme.literal(label) for label in labels],
            "range": [len(marks) - 0.5, -0.5],
            "showgrid": False,
        },
        showlegend=True,
    )
