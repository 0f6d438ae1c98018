"""Events, their intensity and a few futures, on one time axis."""

from typing import TYPE_CHECKING

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from nextpp.events.times import Floats, to_axis
from nextpp.figures import theme
from nextpp.figures.event_panels import EventPanel

if TYPE_CHECKING:
    from nextpp.glance import Glance


def glance(view: "Glance") -> go.Figure:
    """From the top: the events, the total intensity, and the running count with the futures branching from it."""

    def axis(times: Floats | tuple[float, ...]) -> np.ndarray:
        return theme.time_values(to_axis(np.asarray(times), view.dated))

    def steps(times: Floats, first: int, until: float, **style: object) -> go.Scatter:
        """A count that is `first` at the first time, and one more at each of the others."""
        counts = first + np.arange(len(times))
        line = go.Scatter(x=axis(np.append(times, until)), y=np.append(counts, counts[-1]), mode="lines")
        return line.update(line_shape="hv", hovertemplate="%{y:,} events<br>%{x}", **style)

    figure = make_subplots(3, 1, shared_xaxes=True, row_heights=[0.27, 0.35, 0.38], vertical_spacing=0.05)
    events, times = view.events, view.counted_times
    shown, panel = theme.thinned(events), EventPanel(events)
    figure.add_trace(panel.points(shown), 1, 1)
    theme.note_thinning(figure, shown, len(events))
    rates = go.Scatter(x=axis(view.rate_times), y=np.array(view.rates), name="Intensity", mode="lines")
    figure.add_trace(rates.update(line={"color": theme.GREEN, "width": 2}, showlegend=False), 2, 1)

    known = int(np.sum(times <= view.issue_time))
    for number, future in enumerate(view.futures, 1):
        style = {"line": {"color": theme.ORANGE, "width": 1.5}, "legendgroup": "futures", "showlegend": False}
        until = future[-1] if number in view.capped else view.end
        figure.add_trace(
            steps(np.array([view.issue_time, *future]), known, until, name=f"Future {number}", **style), 3, 1
        )
    figure.add_scatter(
        x=[None], y=[None], name="Sampled futures", legendgroup="futures", mode="lines", line_color=theme.ORANGE
    )
    watched = min(max(view.watched_until, times[-1]), view.end)
    figure.add_trace(steps(times, 1, watched, name="What happened", line={"color": theme.BLUE, "width": 3}), 3, 1)

    margin = (view.end - view.start) / (15 if view.magnitudes and np.argmax(view.magnitudes) == 0 else 60)
    first, issued, last, edge = axis((view.start - margin, view.issue_time, view.end, view.end + margin / 4))
    ahead = {"x0": issued, "x1": last, "y0": 0, "y1": 1, "xref": "x", "yref": "paper"}
    figure.add_shape(type="rect", **ahead, fillcolor="rgba(230,159,0,0.09)", line_width=0, layer="below")
    figure.add_annotation(text="Forecast", x=last, y=1, yref="paper", xanchor="right", yanchor="top", showarrow=False)
    if view.magnitudes:
        largest = int(np.argmax(view.magnitudes))
        place = {"x": axis(view.times)[largest], "y": view.magnitudes[largest], "xanchor": "right", "xshift": -12}
        figure.add_annotation(text=f"<b>M{view.magnitudes[largest]:.1f}</b>", showarrow=False, **place)
    # A runaway future would flatten the rest, so it leaves by the top.
    top = max(len(times), known + min(max(view.counts), 5 * np.quantile(view.counts, 0.25) + 10))
    return theme.styled(
        figure.update_xaxes(range=[first, edge], showline=True, linecolor="rgba(128,128,128,0.5)"),
        540,
        yaxis=panel.axis,
        yaxis2={"title": f"Events per {view.time_unit.removesuffix('s')}", "hoverformat": ",.3~r", **theme.LOG_AXIS},
        yaxis3={
            "title": f"{view.counted[0].upper()}{view.counted[1:]} so far",
            "range": [0, 1.05 * top],
            "tickformat": ",d",
        },
        xaxis3_title=theme.time_title(events["time"], view.time_unit),
    )
