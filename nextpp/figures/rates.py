"""The intensity over the events that drive it, and its integral beside their count."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from nextpp.analysis.names import title
from nextpp.errors import NextppError, listing
from nextpp.figures import theme
from nextpp.figures.event_panels import EventPanel
from nextpp.figures.forecasts import MODEL_COLOURS, OBSERVED_COLOUR

if TYPE_CHECKING:
    from nextpp.analysis.curves import Curve

MOST_MARKS = 6
_MOST_EVENTS = 1_000  # drawn under a rate, where a zoom brings in the rest


def line(values: pd.Series, name: str, colour: str, width: float, **style: Any) -> go.Scatter:
    """Values along time."""
    drawn = go.Scatter(x=theme.time_values(values.index), y=values.to_numpy(), name=name, mode="lines")
    return drawn.update(line={"color": colour, "width": width}, **style)


def add_events(figure: go.Figure, events: pd.DataFrame, row: int, panel: EventPanel | None = None) -> go.Scatter:
    """The events, in a panel under a rate. Of many: the largest earthquakes, or a sample of other events."""
    shown, panel = events, panel or EventPanel(events)
    if len(events) > _MOST_EVENTS:
        by_size = events.nlargest(_MOST_EVENTS, "magnitude") if "magnitude" in events else None
        shown = (events.sample(_MOST_EVENTS, random_state=0) if by_size is None else by_size).sort_index()
        theme.note_thinning(figure, shown, len(events))
        figure.update_annotations(yanchor="top")  # clear of the legend
    figure.add_trace(panel.points(shown), row, 1)
    figure.update_yaxes(panel.axis, row=row)
    return figure.data[-1]


def rate_axis(rates: Any, time_unit: str, log: bool) -> dict[str, Any]:
    axis = {"title": f"Events per {time_unit.removesuffix('s')}", "hoverformat": ",.3~r"}
    return axis | (_log_axis(rates) if log else {"rangemode": "tozero"})


def _log_axis(values: Any) -> dict[str, Any]:
    """Powers of ten alone would leave a narrow range without ticks."""
    decades = np.ptp(np.log10(np.asarray(values).clip(min=1e-300)))
    return theme.LOG_AXIS | {"dtick": None if decades < 0.7 else "D2" if decades < 2.2 else 1 + decades // 9}


def _factor_axis(factors: pd.Series) -> dict[str, Any]:
    """A low panel has room for three ticks: 1, and each extreme that is well clear of it."""
    ends = np.array([min(factors.min(), 1), max(factors.max(), 1)])
    reach = np.abs(np.log(ends))
    digits = 2 if reach.max() > 0.2 else 3
    ticks = sorted({1.0, *(float(f"{end:.{digits}g}") for end in ends[reach > 0.2 * reach.sum()])})
    span = np.log10([min(ends[0], ticks[0]), max(ends[1], ticks[-1])])
    margin = 0.08 * np.ptp(span) + 1e-3
    return {"type": "log", "tickvals": ticks, "tickformat": ",~r", "range": [span[0] - margin, span[1] + margin]}


def _totals(frame: pd.DataFrame) -> list[go.Scatter]:
    """The model's line comes first, and is drawn over the others."""
    own, *others = frame
    lines = [line(frame[own], title(own), MODEL_COLOURS[0], 2.2, zorder=1)]
    for name in others:
        colour, dash = (theme.GREEN, "4px,3px") if name == "backbone" else (MODEL_COLOURS[1], "solid")
        lines.append(line(frame[name], title(name), colour, 1.6, line_dash=dash))
    return lines


def _by_mark(curve: "Curve", marks: Sequence[str] | None) -> list[go.Scatter]:
    rates = curve.rates
    if marks is None:
        marks = rates.columns[rates.columns.isin(rates.mean().nlargest(MOST_MARKS).index)]
    if unknown := [mark for mark in marks if mark not in rates]:
        raise NextppError(f"The model does not know the marks {listing(unknown)}. It knows {listing(list(rates))}.")
    colours = theme.MAGNITUDE_COLOURS if "magnitude" in curve.events else theme.COLOURS[1:]
    return [line(rates[mark], theme.literal(mark), colours[i % len(colours)], 1.3) for i, mark in enumerate(marks)]


def intensity(
    curve: "Curve",
    *,
    log: bool = True,
    by_mark: bool = False,
    marks: Sequence[str] | None = None,
    parts: bool = False,
) -> go.Figure:
    """The total intensity, and the baseline's if the curve has one.

    `by_mark` adds that of `marks`, by default the likeliest. `parts` adds the backbone, and the network's correction.
    """
    totals = curve.totals if parts else curve.totals.drop(columns="backbone", errors="ignore")
    lines, correction = _totals(totals), curve.correction if parts else None
    if by_mark:
        colour = theme.GREY if "magnitude" in curve.events else theme.BLUE  # small magnitudes are blue
        lines = [lines[0].update(name="All events", line_color=colour), *lines[1:], *_by_mark(curve, marks)]
    heights = [0.7, 0.3] if correction is None else [0.56, 0.2, 0.24]
    figure = make_subplots(len(heights), 1, shared_xaxes=True, row_heights=heights, vertical_spacing=0.04)
    figure.add_traces(lines, 1, 1)
    figure.update_yaxes(rate_axis([each.y for each in lines], curve.time_unit, log), row=1)
    if correction is not None:
        figure.add_trace(line(correction, "Network's correction", MODEL_COLOURS[0], 1.4, showlegend=False), 2, 1)
        figure.add_hline(1, line={"color": theme.GREEN, "width": 1.4, "dash": "4px,3px"}, row=2, col=1)
        figure.update_yaxes(_factor_axis(correction), title="Correction (×)", hoverformat=".3~r", row=2)
    add_events(figure, curve.events, len(heights))
    figure.update_yaxes(fixedrange=True)
    figure.update_xaxes(title=theme.time_title(curve.totals.index, curve.time_unit), row=len(heights))
    return theme.styled(figure, 540 if len(lines) < 3 else 600, showlegend=len(lines) > 1)


def expected_counts(curve: "Curve") -> go.Figure:
    """The integral of each intensity since the start of the view, beside the count of the events that came."""
    known = curve.observed.notna().to_numpy()
    expected = curve.expected[known] if known.any() else curve.expected
    observed = line(curve.observed[known], "Observed", OBSERVED_COLOUR, 2.2, line_shape="hv")
    return theme.styled(
        go.Figure([*_totals(expected), observed]),
        360,
        xaxis_title=theme.time_title(curve.totals.index, curve.time_unit),
        yaxis={"title": "Events since the start of the view", "hoverformat": ",.1~f", "fixedrange": True},
        hovermode="x unified",
    )
