"""Sampled futures, together and one by one."""

from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go

from nextpp.figures import theme

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast


def fan(forecast: "Forecast") -> go.Figure:
    """The cumulative count's median and ranges, with what really happened where the data tells."""
    counts, figure = forecast.fan, go.Figure()
    times = theme.time_values(counts.index)
    for low, high, name, opacity in (("2.5%", "97.5%", "95% of futures", 0.18), ("25%", "75%", "50% of futures", 0.3)):
        edge = {"x": times, "mode": "lines", "line": {"width": 0}, "legendgroup": name, "hoverinfo": "skip"}
        figure.add_scatter(y=counts[low].to_numpy(), showlegend=False, **edge)
        figure.add_scatter(
            y=counts[high].to_numpy(), name=name, fill="tonexty", fillcolor=f"rgba(36,132,196,{opacity})", **edge
        )
    for column, name, colour in (("median", "Median", theme.BLUE), ("observed", "Observed", theme.RED)):
        if counts[column].notna().sum() > 1:
            figure.add_scatter(
                x=times, y=counts[column].to_numpy(), name=name, mode="lines", line={"color": colour, "width": 2.5}
            )
    if len(bounded := times[counts["capped"] > 0.025]):
        label = {"text": "Futures hit the event cap: upper edges are lower bounds", "textposition": "top right"}
        figure.add_vrect(bounded[0], times[-1], fillcolor="rgba(128,128,128,0.12)", line_width=0, label=label)
    title = theme.time_title(counts.index, forecast.description.time_unit)
    return theme.styled(
        figure, 380, xaxis_title=title, yaxis={"title": "Events since the issue time", "rangemode": "tozero"}
    )


def futures(forecast: "Forecast", *, count: int = 8) -> go.Figure:
    """The first few futures, a row each. Colour shows the mark, and size and height the magnitude."""
    count = min(count, forecast.futures)
    sampled = forecast.events[forecast.events["future"] < count]
    shown, seismic = theme.thinned(sampled), "magnitude" in sampled
    shown = shown.assign(size=theme.marker_sizes(shown["magnitude"]) if seismic else 8)
    lift = (
        0.7 * (shown["magnitude"] - shown["magnitude"].min()) / max(np.ptp(shown["magnitude"]), 2)
        if seismic and len(shown)
        else 0
    )
    shown = shown.assign(height=shown["future"] + 1 - lift)
    colours = theme.MAGNITUDE_COLOURS if seismic else theme.COLOURS
    figure = go.Figure()
    for order, (mark, events) in enumerate(shown.groupby("mark", observed=True)):
        figure.add_scatter(
            x=theme.time_values(events["time"]),
            y=events["height"].to_numpy(),
            name=theme.literal(mark),
            mode="markers",
            marker={
                "size": events["size"].to_numpy(),
                "color": colours[(events["mark"].cat.codes.iloc[0] if seismic else order) % len(colours)],
                "opacity": 0.8,
                "line": {"width": 0},
            },
            customdata=events["magnitude"].to_numpy() if seismic else None,
            hovertemplate=("M%{customdata:.2f}<br>" if seismic else "") + "%{x}",
        )
    span = theme.time_values(forecast.fan.index[[0, -1]])
    margin = (span[1] - span[0]) / 60
    time_axis = {
        "title": theme.time_title(forecast.fan.index, forecast.description.time_unit),
        "range": [span[0] - margin, span[1] + margin],
    }
    theme.note_thinning(figure, shown, len(sampled))
    rows = {"title": "Future", "tickvals": list(range(1, count + 1)), "range": [count + 0.4, 0]}
    return theme.styled(figure, 460, xaxis=time_axis, yaxis=rows, showlegend=len(figure.data) <= 12)
