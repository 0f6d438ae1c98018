"""The intensity over the events that drive it."""

from typing import TYPE_CHECKING

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from nextpp.figures import theme

if TYPE_CHECKING:
    from nextpp.analysis.curves import Curve

_MOST_MARKS = 6


def intensity(curve: "Curve", *, log: bool = True, by_mark: bool = False) -> go.Figure:
    """The total intensity and, with `by_mark`, that of the likeliest marks."""
    rates, shown = curve.rates, theme.thinned(curve.events)
    lines = [("All events", rates.sum(axis=1), {"color": theme.BLUE, "width": 2})]
    if by_mark:
        likeliest = rates.columns[rates.columns.isin(rates.mean().nlargest(_MOST_MARKS).index)]
        colours = theme.MAGNITUDE_COLOURS if "magnitude" in shown else theme.COLOURS[1:]
        lines += [
            (mark, rates[mark], {"color": colour, "width": 1.2})
            for mark, colour in zip(likeliest, colours, strict=False)
        ]

    figure = make_subplots(2, 1, shared_xaxes=True, row_heights=[0.7, 0.3], vertical_spacing=0.04)
    times = theme.time_values(rates.index)
    for name, values, line in lines:
        figure.add_scatter(
            x=times, y=values.to_numpy(), mode="lines", name=theme.literal(name), line=line, row=1, col=1
        )
    figure.add_trace(theme.event_points(shown), 2, 1)
    theme.note_thinning(figure, shown, len(curve.events))
    rate_axis = theme.LOG_AXIS if log else {"rangemode": "tozero"}
    return theme.styled(
        figure,
        540,
        showlegend=by_mark,
        yaxis={"title": f"Events per {curve.time_unit.removesuffix('s')}", "hoverformat": ",.3~r", **rate_axis},
        yaxis2=theme.event_axis(shown),
        xaxis2_title=theme.time_title(rates.index, curve.time_unit),
    )
