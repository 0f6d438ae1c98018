"""A sequence as it happened, beside the same sequence with a change."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from nextpp.figures import theme
from nextpp.figures.event_panels import EventPanel
from nextpp.figures.forecasts import OBSERVED_COLOUR
from nextpp.figures.rates import add_events, line, rate_axis

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast
    from nextpp.analysis.what_if import Contrast

_SIDES = {"As it happened": theme.BLUE, "With the change": theme.RED}
_SINGLE_FUTURES = 6
_CONTEXT = 5  # events on each side of a close-up


def what_if(contrast: "Contrast", *, log: bool = True) -> go.Figure:
    """Both intensities, over the events. A cross marks what was taken away, and a star what was put in."""
    figure = make_subplots(2, 1, shared_xaxes=True, row_heights=[0.68, 0.32], vertical_spacing=0.04)
    before, after = (contrast.rates[side] for side in contrast.rates)
    parting = int(np.argmax(~np.isclose(before, after, rtol=1e-3)))  # until then, one line will do
    for (name, colour), rates in zip(_SIDES.items(), (before, after.iloc[max(parting - 1, 0) :]), strict=True):
        figure.add_trace(line(rates, name, colour, 2, zorder=int(rates is before)), 1, 1)
    panel = EventPanel(contrast.events, wanted=[*contrast.taken["mark"], *contrast.given["mark"]])
    add_events(figure, contrast.events, 2, panel)
    for events, name, symbol in ((contrast.taken, "Taken away", "x"), (contrast.given, "Put in", "star")):
        if len(events):
            marker = {"symbol": symbol, "size": 13, "color": theme.RED, "opacity": 1}
            figure.add_trace(panel.points(events).update(name=name, showlegend=True, marker=marker), 2, 1)
    return theme.styled(
        figure.update_xaxes(range=_close_up(contrast)),
        500,
        yaxis=rate_axis(contrast.rates, contrast.time_unit, log),
        xaxis2_title=theme.time_title(contrast.rates.index, contrast.time_unit),
    )


def _close_up(contrast: "Contrast") -> np.ndarray | None:
    """The stretch in which the rates differ, if it would be lost among the view's many events."""
    before, after = contrast.rates.to_numpy().T
    differing = theme.time_values(contrast.rates.index)[~np.isclose(before, after, rtol=0.05)]
    times = theme.time_values(contrast.events["time"])
    if not len(differing):
        return None
    first, last = np.clip(times.searchsorted(differing[[0, -1]]) + np.array([-_CONTEXT, _CONTEXT]), 0, len(times) - 1)
    return times[[first, last]] if last - first < len(times) / 4 and times[first] < times[last] else None


def what_if_futures(before: "Forecast", after: "Forecast") -> go.Figure:
    """The cumulative count in each side's futures, on one scale."""
    figure = make_subplots(1, 2, shared_yaxes=True, subplot_titles=list(_SIDES), horizontal_spacing=0.04)
    for column, (forecast, (side, colour)) in enumerate(zip((before, after), _SIDES.items(), strict=True), 1):
        fan, band = forecast.fan, {"fill": "tonexty", "fillcolor": f"rgba{(*_channels(colour), 0.18)}"}
        lines = [line(fan["2.5%"], f"{side}: 2.5%", colour, 0), line(fan["97.5%"], f"{side}: 97.5%", colour, 0, **band)]
        for number in range(min(_SINGLE_FUTURES, forecast.kept_futures)):
            times = pd.Index(forecast.events["time"][forecast.events["future"] == number])
            counts = pd.Series(times.searchsorted(fan.index, "right"), fan.index)
            lines.append(line(counts, f"{side}: future {number + 1}", colour, 0.8, opacity=0.55, line_shape="hv"))
        figure.add_traces([*lines, line(fan["median"], f"{side}: median", colour, 3)], 1, column)
    if len(observed := before.fan["observed"].dropna()) > 1:
        figure.add_trace(line(observed, "Observed", OBSERVED_COLOUR, 2.5, line_dash="dot"), 1, 1)

    # A few runaway futures would flatten the rest.
    most = pd.concat([before.fan, after.fan]).max().fillna(0)
    top = 1.05 * np.max([min(most["97.5%"], max(4 * most["75%"], 20)), most["observed"], 1])
    figure.update_xaxes(title=theme.time_title(before.fan.index, before.description.time_unit), nticks=4, tickangle=0)
    figure.update_annotations(font_size=14)
    axis = {"title": "Events since the change", "range": [-top / 100, top], "tickformat": ",d"}
    return theme.styled(figure, 380, showlegend=False, yaxis=axis | ({"dtick": 1} if top < 8 else {}))


def _channels(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))
