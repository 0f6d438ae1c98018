"""Sampled futures, together and one by one."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nextpp.analysis.calibration import OTHER_MARKS
from nextpp.analysis.names import title
from nextpp.errors import NextppError, listing
from nextpp.events.times import UNITS_A_DAY, to_axis
from nextpp.figures import theme
from nextpp.figures.data import with_table
from nextpp.figures.event_panels import EventPanel

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast

MODEL_COLOURS = (theme.BLUE, theme.ORANGE)  # a forecast's, and its baseline's
OBSERVED_COLOUR = "#B0327A"
_LEVELS = {"2.5%": 0.025, "25%": 0.25, "median": 0.5, "75%": 0.75, "97.5%": 0.975}


def fan(forecast: "Forecast", *, days: float | None = None, mark: str | None = None) -> go.Figure:
    """The cumulative count's median and ranges, beside the baseline's and under what really happened.

    `days` shows only the start of the forecast, and `mark` counts only a log's events of that mark.
    """
    fans = {
        title(each.model): _until(each.fan if mark is None else _fan_of_mark(each, mark), each, days)
        for each in forecast.side_by_side
    }
    (name, counts), *others = fans.items()
    figure, times = go.Figure(), theme.time_values(counts.index)
    for low, high, share, opacity in (("2.5%", "97.5%", "95%", 0.22), ("25%", "75%", "50%", 0.34)):
        edge = {"x": times, "mode": "lines", "line": {"width": 0}, "legendgroup": share, "hoverinfo": "skip"}
        fill = {"fill": "tonexty", "fillcolor": f"rgba(36,132,196,{opacity})"}
        figure.add_scatter(y=counts[low].to_numpy(), showlegend=False, **edge)
        figure.add_scatter(y=counts[high].to_numpy(), name=f"{share} range", legendrank=2, **fill, **edge)
    for other, theirs in others:
        _add_line(figure, theirs["median"], f"{other} median", MODEL_COLOURS[1], 2, legendrank=3)
        for column in ("2.5%", "97.5%"):
            shared = {"legendgroup": other, "showlegend": column == "2.5%", "legendrank": 4, "line_dash": "dot"}
            _add_line(figure, theirs[column], f"{other} 95% range", MODEL_COLOURS[1], 1.5, **shared)
    _add_line(figure, counts["median"], f"{name} median", MODEL_COLOURS[0], 2.5, legendrank=1)
    if len(observed := counts["observed"].dropna()) > (mark is None):
        dots = {} if mark is None else {"mode": "markers", "marker": {"size": 10, "symbol": "diamond"}}
        _add_line(figure, observed, "Observed", OBSERVED_COLOUR, 2.5, **dots)

    bounded = [each.index[each["capped"] > 0.025] for each in fans.values()]
    if starts := [theme.time_values(each)[0] for each in bounded if len(each)]:
        label = {
            "text": "Some futures are capped",
            "textposition": "bottom right",
            "font": {"size": 12},
        }
        figure.add_vrect(min(starts), times[-1], fillcolor="rgba(128,128,128,0.12)", line_width=0, label=label)
    top = _top(figure, fans)
    drawn = pd.concat(fans, names=["model"])[[*_LEVELS, "observed"]].reset_index()
    return theme.styled(
        with_table(figure, drawn),
        400,
        xaxis={"title": theme.time_title(counts.index, forecast.description.time_unit), "range": times[[0, -1]]},
        yaxis={"title": "Events since the issue time", "range": [-top / 100, top], "tickformat": ",d"}
        | ({"dtick": 1} if top < 8 else {}),
        hovermode="x unified",
    )


def _add_line(figure: go.Figure, counts: pd.Series, name: str, colour: str, width: float, **style: object) -> None:
    line = go.Scatter(x=theme.time_values(counts.index), y=counts.to_numpy(), name=name, mode="lines")
    figure.add_trace(line.update(line={"color": colour, "width": width}, marker_color=colour, **style))


def _top(figure: go.Figure, fans: dict[str, pd.DataFrame]) -> float:
    """The axis's end. A few runaway futures would flatten the rest, so a far range is cut, and noted."""
    most = pd.concat(fans.values()).max().fillna(0)
    top = 1.05 * max(min(most["97.5%"], max(4 * most["75%"], 20)), most["observed"], 1)
    if beyond := [f"{name} {high:,.0f}" for name, each in fans.items() if (high := each["97.5%"].max()) > top]:
        corner = {"xref": "paper", "yref": "paper", "x": 0.005, "y": 1, "xanchor": "left", "yanchor": "top"}
        figure.add_annotation(text=f"95% ranges go on to: {', '.join(beyond)}", showarrow=False, font_size=12, **corner)
    return float(top)


def _ends(forecast: "Forecast", days: list[float]) -> pd.Index:
    lengths = np.array(days) * UNITS_A_DAY.get(forecast.description.time_unit, 1)
    return to_axis(forecast.issue_time + lengths, forecast.description.dated)


def _until(counts: pd.DataFrame, forecast: "Forecast", days: float | None) -> pd.DataFrame:
    if days is None:
        return counts
    return counts.iloc[: max(counts.index.searchsorted(_ends(forecast, [days])[0], "right"), 2)]


def _fan_of_mark(forecast: "Forecast", mark: str) -> pd.DataFrame:
    """As `Forecast.fan`, but observed only at each window's end."""
    if mark not in (counted := forecast.windows[0].marks):
        choice = f"Choose from {listing(counted)}." if counted else "Earthquakes are counted by magnitude."
        raise NextppError(f"This forecast does not count the mark {mark!r}. {choice}")
    times, events = forecast.fan.index, forecast.events[forecast.events["mark"] == mark]
    between = np.zeros((forecast.kept_futures, len(times) + 1), np.int32)
    np.add.at(between, (events["future"].to_numpy(), times.searchsorted(events["time"])), 1)
    totals = between[:, :-1].cumsum(1, dtype=np.int32)
    counts = pd.DataFrame(np.quantile(totals, list(_LEVELS.values()), 0, method="inverted_cdf").T, times, list(_LEVELS))
    observed = np.full(len(times), np.nan)
    for window in forecast.windows:
        if window.days is not None and (seen := window.marks[mark].observed) is not None:
            observed[len(_until(counts, forecast, window.days)) - 1] = seen
    return counts.assign(observed=observed, capped=forecast.fan["capped"].to_numpy())


def futures(forecast: "Forecast", *, count: int = 8, days: float | None = None) -> go.Figure:
    """The first few futures, a row each. Colour shows the mark; size and height show the magnitude."""
    count, ends = min(count, forecast.kept_futures), _until(forecast.fan, forecast, days).index[[0, -1]]
    sampled = forecast.events[forecast.events["future"] < count]
    if forecast.arrivals is None:
        sampled = sampled[sampled["time"] <= ends[1]]
    else:
        ends = pd.Index([ends[0], sampled["time"].max()])
    shown, seismic = theme.thinned(sampled), "magnitude" in sampled
    drawn = shown.assign(future=shown["future"] + 1)
    if not seismic:  # more colours could not be told apart
        own = shown["mark"].isin(EventPanel(shown, len(theme.COLOURS)).rows)
        shown = shown.assign(mark=shown["mark"].astype(str).where(own, OTHER_MARKS))
    shown = shown.assign(size=theme.marker_sizes(shown["magnitude"]) if seismic else 8)
    lift = (
        0.7 * (shown["magnitude"] - shown["magnitude"].min()) / max(np.ptp(shown["magnitude"]), 2)
        if seismic and len(shown)
        else np.linspace(0, 0.3, max(shown["mark"].nunique(), 1))[pd.factorize(shown["mark"], sort=True)[0]]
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
    span = theme.time_values(ends)
    margin = (span[1] - span[0]) / 60
    time_axis = {
        "title": theme.time_title(forecast.fan.index, forecast.description.time_unit),
        "range": [span[0] - margin, span[1] + margin],
        "type": "date" if forecast.description.dated else "linear",
    }
    if sampled.empty:
        figure.add_annotation(text="None of these futures has an event", xref="paper", yref="paper", showarrow=False)
    theme.note_thinning(figure, shown, len(sampled))
    figure.update_annotations(yanchor="top")  # clear of the legend
    rows = {"title": "Future", "tickvals": list(range(1, count + 1)), "range": [count + 0.4, -0.2]}
    return theme.styled(with_table(figure, drawn), 460, xaxis=time_axis, yaxis=rows, showlegend=True)
