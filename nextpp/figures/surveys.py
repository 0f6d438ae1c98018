"""What a survey found: completeness for a catalog, marks and gaps for a log."""

import numpy as np
import plotly.graph_objects as go

from nextpp.events.survey import CatalogFacts, LogFacts
from nextpp.events.times import UNNAMED_UNIT
from nextpp.figures import theme

_MOST_MARKS = 15
_CUT = {"color": theme.RED, "width": 1.5, "dash": "dash"}


def frequency_magnitude(facts: CatalogFacts) -> go.Figure:
    """Counts by magnitude, before the cut, with the Gutenberg–Richter line above it."""
    counts = facts.frequencies
    above, filled = counts[::-1].cumsum()[::-1], counts[counts > 0]
    figure = go.Figure()
    for series, name, colour in ((above, "At or above", theme.BLUE), (filled, "In each 0.1 bin", theme.SKY)):
        figure.add_scatter(
            x=series.index, y=series.to_numpy(), name=name, mode="markers", marker={"color": colour, "size": 6}
        )
    if fit := facts.aki_utsu:
        ends = np.array([facts.mc, min(counts.index[-1], facts.mc + np.log10(fit.events) / fit.value)])
        line = fit.events * 10 ** (-fit.value * (ends - facts.mc))
        figure.add_scatter(x=ends, y=line, name=f"b = {fit.value:.2f}", mode="lines", line={"color": theme.ORANGE})
    figure.add_vline(facts.mc, line=_CUT)
    return theme.styled(figure, 340, xaxis_title="Magnitude", yaxis={"title": "Events", **theme.LOG_AXIS})


def completeness(facts: CatalogFacts) -> go.Figure:
    """The completeness of each run of events, against the cut."""
    times, values = facts.over_time["time"], facts.over_time["mc"].to_numpy()
    line = {"color": theme.BLUE, "shape": "hv"}
    figure = go.Figure(
        go.Scatter(
            x=theme.time_values(times), y=values, mode="lines+markers", line=line, marker_size=4, name="Completeness"
        )
    )
    figure.add_hline(facts.mc, line=_CUT)
    axis = {
        "title": "Completeness magnitude",
        "range": [min(values.min(), facts.mc) - 0.3, max(values.max(), facts.mc) + 0.3],
    }
    return theme.styled(figure, 340, xaxis_title=theme.time_title(times, UNNAMED_UNIT), yaxis=axis)


def mark_counts(facts: LogFacts) -> go.Figure:
    counts = facts.mark_counts.iloc[:_MOST_MARKS]
    labels = [theme.literal(mark) for mark in counts.index]
    figure = go.Figure(go.Bar(x=counts.to_numpy(), y=labels, orientation="h", marker_color=theme.BLUE))
    title = "Events" if len(counts) == len(facts.mark_counts) else f"Events, for the {_MOST_MARKS} commonest marks"
    return theme.styled(
        figure, 340, xaxis_title=title, yaxis={"title": "Mark", "type": "category", "autorange": "reversed"}
    )


def gaps(facts: LogFacts) -> go.Figure:
    """The times between events, on a logarithmic axis, which leaves out ties."""
    counts, edges = np.histogram(np.log10(facts.gaps[facts.gaps > 0]), 40)
    line = {"color": theme.BLUE, "shape": "hv"}
    figure = go.Figure(go.Scatter(x=10**edges, y=np.append(counts, 0), mode="lines", fill="tozeroy", line=line))
    return theme.styled(figure, 340, xaxis={"title": f"Gap ({facts.time_unit})", **theme.LOG_AXIS}, yaxis_title="Gaps")
