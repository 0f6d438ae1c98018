"""A study's results: the paper's tables as dot plots, and its Figures 3, 5 and 6."""

from itertools import cycle

import plotly.graph_objects as go

from nextpp.errors import NextppError, listing
from nextpp.figures import theme
from nextpp.figures.training import epoch_axis
from nextpp.runs.studies.results import Study

_AXES = {
    "log_likelihood": "Log-likelihood (nats per event)",
    "rmse": "RMSE ({unit})",
    "error_rate": "Error rate",
    "seconds": "Training time (s)",
}
_LEVEL_AXES = {
    "blocks": {"title": "Events in a block", "type": "log"},
    "fraction": {"title": "Share of the training data", "tickformat": ".0%"},
}


def study_scores(study: Study, score: str = "log_likelihood") -> go.Figure:
    """Means and standard deviations over seeds: by model, or along the size of a block or of the training data."""
    if score not in _AXES:
        raise NextppError(f"Unknown score {score!r}. Choose from {listing(_AXES)}.")
    title = _AXES[score].format(unit=theme.literal(study.plan.description.time_unit))
    axis = {"title": title, "tickformat": ".2~%" if score == "error_rate" else None}
    axis["rangemode"] = "tozero" if score == "seconds" else None
    results, figure = study.results, go.Figure()
    if study.kind in _LEVEL_AXES:
        for (name, rows), colour in zip(results.groupby("title", sort=False), cycle(theme.COLOURS)):
            bars = {"array": rows[f"{score}_sd"]}
            figure.add_scatter(
                x=rows["level"], y=rows[score], error_y=bars, name=name, line_color=colour, mode="lines+markers"
            )
        across = _LEVEL_AXES[study.kind] | {"tickvals": results["level"].unique()}
        return theme.styled(figure, 360, xaxis=across, yaxis=axis, showlegend=True)

    labels = results["title"].map(theme.literal)
    for name, rows, symbol in (
        ("Trained to the end", results["capped"] == 0, "circle"),
        ("Reached the time cap", results["capped"] > 0, "circle-open"),
    ):
        figure.add_scatter(
            x=results[score][rows],
            y=labels[rows],
            error_x={"array": results[f"{score}_sd"][rows], "color": theme.GREY},
            name=name,
            mode="markers",
            marker={"size": 11, "symbol": symbol, "color": theme.BLUE, "line": {"width": 2, "color": theme.BLUE}},
            hovertemplate="%{y}: %{x:.4g}<extra></extra>",
        )
    down = {"type": "category", "categoryorder": "array", "categoryarray": labels[::-1], "dtick": 1}
    height = 130 + 28 * len(results)
    return theme.styled(figure, height, xaxis=axis, yaxis=down, showlegend=bool(results["capped"].any()))


def study_tau(study: Study) -> go.Figure:
    """Figure 6a: a line a seed, for each model that has a latent state."""
    figure = go.Figure()
    for (name, rows), colour in zip(study.tau.groupby("name", sort=False), cycle(theme.COLOURS)):
        title = theme.literal(name if study.kind in _LEVEL_AXES else rows["title"].iloc[0])
        for number, (seed, curve) in enumerate(rows.groupby("seed")):
            figure.add_scatter(
                x=curve["epoch"],
                y=curve["tau"],
                name=title,
                legendgroup=name,
                showlegend=not number,
                mode="lines",
                line={"color": colour, "width": 1.5},
                hovertemplate=f"Seed {seed}, epoch %{{x}}: %{{y:.4g}}",
            )
    down = {"title": "τ, the latent standard deviation", "rangemode": "tozero"}
    return theme.styled(figure, 360, xaxis=epoch_axis(study.tau.drop_duplicates("epoch")), yaxis=down, showlegend=True)
