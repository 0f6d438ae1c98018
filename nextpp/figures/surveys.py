"""What a survey found: completeness for a catalog, marks and gaps for a log."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nextpp.events.survey import CatalogFacts, LogFacts
from nextpp.events.times import UNNAMED_UNIT, format_duration
from nextpp.figures import theme
from nextpp.figures.data import with_table

MOST_MARKS = 15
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
    counts = facts.mark_counts.iloc[:MOST_MARKS]
    labels = [theme.literal(mark) for mark in counts.index]
    bars = go.Bar(x=counts.to_numpy(), y=labels, name="Events", orientation="h", marker_color=theme.BLUE)
    bars.update(hovertext=labels, hovertemplate="%{hovertext}: %{x:,}<extra></extra>")
    return theme.styled(go.Figure(bars), 340, xaxis_title="Events", yaxis=theme.mark_axis(list(counts.index[::-1])))


def gaps(facts: LogFacts) -> go.Figure:
    """The times between events, on a logarithmic axis, which leaves out ties."""
    counts, edges = np.histogram(np.log10(facts.gaps[facts.gaps > 0]), 40)
    steps = go.Scatter(x=10**edges, y=np.append(counts, 0), name="Gaps", mode="lines", fill="tozeroy")
    steps.update(line={"color": theme.BLUE, "shape": "hv"}, hovertemplate="%{y:,} gaps from %{text}<extra></extra>")
    steps.update(text=[format_duration(edge, facts.time_unit) for edge in 10**edges])
    bins = pd.DataFrame({"from": 10 ** edges[:-1], "to": 10 ** edges[1:], "unit": facts.time_unit, "gaps": counts})
    across = theme.duration_axis("Gap", 10**edges, facts.time_unit)
    return theme.styled(with_table(go.Figure(steps), bins), 340, xaxis=across, yaxis_title="Gaps")
