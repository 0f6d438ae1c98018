"""When a forecast's first event comes, and what it is."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nextpp.analysis.names import title
from nextpp.events.times import format_duration
from nextpp.figures import theme
from nextpp.figures.data import with_table
from nextpp.figures.forecasts import MODEL_COLOURS, OBSERVED_COLOUR

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast

_MOST_MARKS = 10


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
        add("Observed", np.array([seen, seen]), [0, 1], "%{text}<extra></extra>", color=OBSERVED_COLOUR, width=2)
        beside = {"x": np.log10(seen), "y": 1, "xanchor": "right", "yanchor": "top", "font_color": OBSERVED_COLOUR}
        figure.add_annotation(text=format_duration(seen, unit), showarrow=False, **beside)
    drawn = [{"series": trace.name, "wait": trace.x, "unit": unit, "chance": trace.y} for trace in figure.data]
    with_table(figure, rows := pd.concat(map(pd.DataFrame, drawn), ignore_index=True))
    axis = theme.duration_axis("Wait", rows["wait"].to_numpy(), unit)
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
    drawn = {title(each.model): each.next_event.marks[marks].to_numpy() for each in forecast.side_by_side}
    return theme.styled(
        with_table(figure, pd.DataFrame({"mark": marks, **drawn})),
        max(340, 90 + 34 * len(marks)),
        xaxis={"title": "Chance", "tickformat": ".0%", "range": [-most / 30, 1.15 * most]},
        yaxis={
            "tickvals": rows,
            "ticktext": theme.short_labels(marks),
            "range": [len(marks) - 0.5, -0.5],
            "showgrid": False,
        },
        showlegend=True,
    )
