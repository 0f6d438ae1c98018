"""A model's gains over its baselines, and its calibration."""

from dataclasses import astuple
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nextpp.analysis.names import title
from nextpp.figures import theme
from nextpp.figures.data import with_table

if TYPE_CHECKING:
    from nextpp.analysis.evaluation import Evaluation

MODEL_COLOURS = {"nextpp": theme.BLUE, "etas": theme.ORANGE, "hawkes": theme.GREEN, "poisson": theme.GREY}
_REFERENCE = {"color": theme.GREY, "width": 1, "dash": "dash"}
_FAR = 6  # a baseline this many times further off than the strongest would flatten a chart
_STEPS = 500  # of a cumulative curve, along the events and again along time
_FEW_MARKS = 10  # in a confusion matrix whose cells have room for their counts
_ROOM_ACROSS = 100  # for the letters of all its marks
_FEWEST_CASES = 5  # for a point of the reliability diagram


def _line(evaluation: "Evaluation", name: str) -> dict[str, Any]:
    """A model's trace. The evaluated model is drawn boldest, and on top."""
    own = name == evaluation.model
    return {"name": title(name), "line": {"color": MODEL_COLOURS[name], "width": 3 if own else 1.5}, "zorder": int(own)}


def gains(evaluation: "Evaluation") -> go.Figure:
    """The gain per event over each baseline, in total and on timing alone, with its 95% interval."""
    reach = {name: max(abs(end or 0) for end in astuple(gain.total)) for name, gain in evaluation.gains.items()}
    near = [name for name in reach if name == "etas" or reach[name] <= _FAR * reach[evaluation.strongest_baseline]]
    figure, rows = go.Figure(), np.arange(len(reach))
    for row, (name, gain) in enumerate(evaluation.gains.items()):
        if name not in near:  # it would squeeze the others against zero
            text = f"{gain.total.value:+.3f}, off the scale"
            figure.add_annotation(text=text, xref="paper", x=1, y=row, showarrow=False, font_color=theme.GREY)
    for part, name, colour, shift in (("total", "Total", theme.BLUE, -0.13), ("time", "Time part", theme.SKY, 0.13)):
        intervals = [getattr(evaluation.gains[each], part) for each in near]
        values, lows, highs = np.array([(each.value, each.low, each.high) for each in intervals], float).T
        figure.add_scatter(
            x=values,
            y=rows[np.isin(list(reach), near)] + shift,
            name=name,
            mode="markers",
            marker={"color": colour, "size": 9, "symbol": "circle" if part == "total" else "diamond"},
            error_x={"array": highs - values, "arrayminus": values - lows, "thickness": 2, "width": 4},
            text=[str(each) for each in intervals],
            hovertemplate="%{text}",
        )
    figure.add_vline(0, line=_REFERENCE)
    names = [f"Over {title(name)}" for name in evaluation.gains]
    baselines = {"tickvals": rows, "ticktext": names, "range": [len(rows) - 0.5, -0.5], "showgrid": False}
    drawn = [
        (title(name), part, *astuple(getattr(gain, part)))
        for name, gain in evaluation.gains.items()
        for part in ("total", "time")
    ]
    with_table(figure, pd.DataFrame(drawn, columns=["baseline", "part", "gain", "low", "high"]))
    return theme.styled(figure, 340, xaxis={"title": "Gain (nats per event)", "rangemode": "tozero"}, yaxis=baselines)


def cumulative_gain(evaluation: "Evaluation", *, part: str = "total") -> go.Figure:
    """The summed `total` or `time` gain over each baseline.

    A baseline that is left far behind would flatten the others, so it stays hidden until its name is clicked.
    """
    sums, figure = evaluation.cumulative_gains[part], go.Figure()
    shown = sums.iloc[_outline(sums)]
    closest = sums[evaluation.strongest_baseline].abs().max()
    for name, curve in shown.items():
        figure.add_scatter(
            x=theme.time_values(shown.index),
            y=curve.to_numpy(),
            name=f"Over {title(name)}",
            mode="lines" if len(shown) > 1 else "markers",
            line={"color": MODEL_COLOURS[name], "width": 2, "shape": "hv"},
            visible=True if name == "etas" or curve.abs().max() <= _FAR * closest else "legendonly",
            hovertemplate="%{x}<br>%{y:+,.1f} nats",
        )
    figure.add_hline(0, line=_REFERENCE)
    by_event = sums.index.name == "event"
    across = "Events, one sequence after another" if by_event else theme.time_title(sums.index, evaluation.time_unit)
    return theme.styled(figure, 340, xaxis_title=across, yaxis_title="Cumulative gain (nats)", showlegend=True)


def _outline(sums: pd.DataFrame) -> np.ndarray:
    """Rows that keep the curves' shape through bursts and lulls alike, with their ends and extremes."""
    places, values = theme.time_values(sums.index).astype(float), sums.to_numpy()
    by_time = np.searchsorted(places, np.linspace(places[0], places[-1], _STEPS)).clip(max=len(sums) - 1)
    by_event = np.linspace(0, len(sums) - 1, _STEPS).astype(int)
    return np.unique(np.concatenate([by_event, by_time, (by_time - 1).clip(0), values.argmin(0), values.argmax(0)]))


def rescaling(evaluation: "Evaluation") -> go.Figure:
    """The Kolmogorov–Smirnov plot of every model, less its diagonal, so that a narrow band can still be seen."""
    band = evaluation.rescaling[evaluation.model].band
    figure = go.Figure()
    figure.add_scatter(
        x=[0, 1, 1, 0],
        y=[band, band, -band, -band],
        name="95% band",
        mode="none",
        fill="toself",
        fillcolor="rgba(128,128,128,0.2)",
        hoverinfo="skip",
        legendrank=2_000,
    )
    for name, test in evaluation.rescaling.items():
        figure.add_scatter(
            x=test.curve.index.to_numpy(),
            y=test.curve.to_numpy(),
            mode="lines",
            hovertemplate="Quantile %{x:.1%}: %{y:+.2%}",
            visible=_visible(evaluation, name),
            **_line(evaluation, name),
        )
    across = {"title": "Predicted quantile of the gap", "tickformat": ".0%", "range": [0, 1]}
    return theme.styled(figure, 360, xaxis=across, yaxis={"title": "Excess of gaps below it", "tickformat": "+.1~%"})


def _visible(evaluation: "Evaluation", name: str) -> bool | str:
    """A baseline whose gaps are far off would flatten the others, so it stays hidden until its name is clicked."""
    tests = evaluation.rescaling
    scale = max(tests[evaluation.model].statistic, tests[evaluation.strongest_baseline].statistic, tests[name].band)
    return True if name == "etas" or tests[name].statistic <= _FAR * scale else "legendonly"


def gap_calibration(evaluation: "Evaluation") -> go.Figure:
    """The share of gaps that fell in each tenth of the predicted distribution."""
    figure, tenths = go.Figure(), np.arange(10) / 10
    for name, test in evaluation.rescaling.items():
        figure.add_scatter(
            x=tenths + 0.05,
            y=np.diff(test.quantiles, prepend=0, append=1),
            mode="lines+markers",
            text=[f"{low:.0%} to {low + 0.1:.0%}" for low in tenths],
            hovertemplate="Quantiles %{text}: %{y:.1%} of gaps",
            visible=_visible(evaluation, name),
            **_line(evaluation, name),
        )
    figure.add_hline(0.1, line=_REFERENCE)
    across = {"title": "Predicted quantile of the gap", "tickformat": ".0%", "range": [0, 1]}
    shares = {"title": "Share of gaps in each tenth", "tickformat": ".1~%", "rangemode": "tozero"}
    return theme.styled(figure, 360, xaxis=across, yaxis=shares)


def mark_calibration(evaluation: "Evaluation") -> go.Figure:
    """How often a mark came, against the probability that it was given. Groups of very few cases are left out.

    The model's bars reach as far as chance would move a true probability, 19 times in 20.
    """
    figure, top = go.Figure(), 0.0
    for name, groups in evaluation.reliability.items():
        groups = groups[groups["cases"] >= min(_FEWEST_CASES, groups["cases"].max())]
        top = max(top, groups[["predicted", "observed"]].to_numpy().max(initial=0))
        figure.add_scatter(
            x=groups["predicted"].to_numpy(),
            y=groups["observed"].to_numpy(),
            customdata=groups["cases"].to_numpy(),
            mode="lines+markers",
            marker={"size": 4 + 10 * (groups["cases"] / groups["cases"].max()).to_numpy() ** 0.4, "line_width": 0},
            hovertemplate="Predicted %{x:.2%}<br>Observed %{y:.2%}<br>%{customdata:,} cases",
            **_line(evaluation, name),
        )
        if name == evaluation.model:
            margins = 1.96 * np.sqrt(groups["predicted"] * (1 - groups["predicted"]) / groups["cases"]).to_numpy()
            figure.data[-1].error_y = {"array": margins, "width": 0, "thickness": 1}
    figure.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line=_REFERENCE, layer="below")
    axis = {"tickformat": ".1~%", "range": [-0.02 * top, 1.06 * top]}
    return theme.styled(
        figure, 440, xaxis=axis | {"title": "Predicted probability"}, yaxis=axis | {"title": "How often it came"}
    )


def confusion(evaluation: "Evaluation", *, given_time: bool = False) -> go.Figure:
    """For each true mark, the share of its events at which each mark was the likeliest."""
    counts = evaluation.confusion(given_time=given_time)
    cells, places = counts.to_numpy(), np.arange(len(counts))
    names = [theme.literal(name) for name in counts.index]
    hover = [
        [f"True: {true}<br>Guess: {guess}<br>Events: {count:,}" for guess, count in zip(names, row, strict=True)]
        for true, row in zip(names, cells, strict=True)
    ]
    heatmap = go.Heatmap(
        z=np.where(cells > 0, cells / cells.sum(1, keepdims=True).clip(1), np.nan),
        hoverongaps=False,
        x=places,
        y=places,
        zmin=0,
        zmax=1,
        xgap=1,
        ygap=1,
        colorscale=[theme.MAGNITUDE_COLOURS[0], theme.BLUE],
        colorbar={"title": "Of row", "thickness": 12, "tickformat": ".0%"},
        text=[[f"{count:,}" if count else "" for count in row] for row in cells],
        texttemplate="%{text}" if len(counts) <= _FEW_MARKS else None,
        hovertext=hover,
        hovertemplate="%{hovertext} (%{z:.1%} of the row)<extra></extra>",
    )
    edges = np.arange(len(counts) + 1) - 0.5
    figure = go.Figure(heatmap)
    for low, high in pairwise(edges.tolist()):
        figure.add_shape(type="rect", x0=low, x1=high, y0=low, y1=high, line={"color": theme.GREY, "width": 1.5})
    labels = across = theme.short_labels(list(counts.index))
    if sum(map(len, labels)) > _ROOM_ACROSS:
        across = [str(place + 1) for place in places]  # there is room for names down the side alone
        labels = [f"{label} ({number})" for label, number in zip(labels, across, strict=True)]
    axis = {"tickvals": places, "showgrid": False, "tickfont": {"size": 12}}
    return theme.styled(
        with_table(figure, counts.stack().rename("events").reset_index()),
        440,
        xaxis=axis | {"title": "Guess", "ticktext": across} | ({} if across is labels else {"tickangle": 0}),
        yaxis=axis | {"title": "True", "ticktext": labels, "autorange": "reversed"},
    )
