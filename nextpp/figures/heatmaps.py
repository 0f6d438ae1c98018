"""Cross-attention beside self-attention (the paper's Figure 4), and beside measured influence."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import get_colorscale
from plotly.subplots import make_subplots

from nextpp.analysis import labels
from nextpp.errors import NextppError
from nextpp.figures import theme

if TYPE_CHECKING:
    from nextpp.analysis.attention import AttentionMaps
    from nextpp.analysis.influence import Influence

_KINDS = ("Cross-attention", "Self-attention")
_GRID_EPOCHS = 4
_FILM_MILLISECONDS = 6_000
# Most weights are small, so the colours change fastest near zero.
_WEIGHT_COLOURS = [(place**2, colour) for place, colour in get_colorscale(theme.HEAT)]
_INFLUENCE_COLOURS = [(0.5 + (place - 0.5) * abs(2 * place - 1), colour) for place, colour in get_colorscale("RdBu_r")]


def event_names(events: pd.DataFrame) -> list[str]:
    """For hover: each event's place in the view, its magnitude or mark, and its time."""
    return [f"{number}: {theme.literal(label)}" for number, label in enumerate(labels.event_labels(events), 1)]


def attention(maps: "AttentionMaps", *, layer: int = -1, head: int | None = None) -> go.Figure:
    """Both maps on one colour scale. `layer` indexes self-attention. Heads are averaged in a map that lacks `head`."""
    figure = make_subplots(1, 2, subplot_titles=_titles(maps, head), shared_yaxes=True, horizontal_spacing=0.04)
    panels = _weights(maps, layer, head)
    figure.add_traces([_heatmap(*panel, maps.events) for panel in zip(panels, _KINDS, strict=True)], 1, [1, 2])
    return _finish(figure, maps.events, 500, panels)


def attention_film(
    by_epoch: Mapping[int, "AttentionMaps"], *, epoch: int | None = None, layer: int = -1, head: int | None = None
) -> go.Figure:
    """`attention` with a slider over the epochs, which opens at `epoch` or the last. All share one colour scale."""
    epochs = list(by_epoch)
    epoch = epochs[-1] if epoch is None else epoch
    if epoch not in by_epoch:
        raise NextppError(f"There is no snapshot of epoch {epoch}, only of {', '.join(map(str, epochs))}.")
    figure = attention(by_epoch[epoch], layer=layer, head=head)
    if len(epochs) == 1:
        return figure
    panels = {each: _weights(maps, layer, head) for each, maps in by_epoch.items()}
    figure.frames = [
        go.Frame(name=f"epoch {each}", data=[go.Heatmap(z=cells) for cells in pair], traces=[0, 1])
        for each, pair in panels.items()
    ]

    def going(milliseconds: float = 0) -> dict[str, Any]:
        frame = {"duration": milliseconds, "redraw": True}
        return {"mode": "immediate", "fromcurrent": True, "frame": frame, "transition": {"duration": 0}}

    below = {"y": 0, "yanchor": "top", "xanchor": "left", "x": 0}
    slider = below | {
        "active": epochs.index(epoch),
        "steps": [{"label": str(each), "method": "animate", "args": [[f"epoch {each}"], going()]} for each in epochs],
        "currentvalue": {"prefix": "After epoch ", "xanchor": "right", "font": {"size": 16}, "offset": 22},
        "pad": {"t": 72},
        "transition": {"duration": 0},
        "bgcolor": theme.SKY,
        "activebgcolor": theme.BLUE,
        "borderwidth": 0,
        "tickcolor": theme.GREY,
    }
    pace = float(np.clip(_FILM_MILLISECONDS / len(epochs), 250, 800))
    buttons = below | {
        "type": "buttons",
        "direction": "left",
        "showactive": False,
        "buttons": [
            {"label": "Play", "method": "animate", "args": [None, going(pace)]},
            {"label": "Pause", "method": "animate", "args": [[None], going()]},
        ],
        "pad": {"t": 70},
        "bgcolor": "#DCEBF5",  # Plotly's hover colour is light in any theme, so the text is always dark
        "font": {"color": "#10324A", "size": 14},
        "borderwidth": 0,
    }
    top = np.nanmax(list(panels.values()))
    return figure.update_layout(height=580, margin_b=160, sliders=[slider], updatemenus=[buttons], coloraxis_cmax=top)


def attention_grid(
    by_epoch: Mapping[int, "AttentionMaps"], *, last: int | None = None, layer: int = -1, head: int | None = None
) -> go.Figure:
    """The paper's layout: a row for each attention, and four epochs from the first to `last`."""
    epochs = [each for each in by_epoch if last is None or each <= last]
    epochs = epochs if len(epochs) >= _GRID_EPOCHS else list(by_epoch)[:_GRID_EPOCHS]
    epochs = [epochs[index] for index in np.unique(np.linspace(0, len(epochs) - 1, _GRID_EPOCHS).round().astype(int))]
    spacing = {"horizontal_spacing": 0.02, "vertical_spacing": 0.04}
    titles = [f"Epoch {each}" for each in epochs]
    figure = make_subplots(2, len(epochs), "all", "all", column_titles=titles, **spacing)
    events, panels = by_epoch[epochs[0]].events, [_weights(by_epoch[each], layer, head) for each in epochs]
    for column, (each, pair) in enumerate(zip(epochs, panels, strict=True), 1):
        cells = zip(pair, _KINDS, strict=True)
        figure.add_traces([_heatmap(z, f"{kind}, epoch {each}", events) for z, kind in cells], [1, 2], column)
    _finish(figure, events, 560, panels, labelled=False)
    for row, kind in enumerate(_KINDS, 1):
        figure.update_yaxes(title=f"<b>{kind}</b><br>Attending event", row=row, col=1)
    figure.update_xaxes(title=None, tick0=0, dtick=max(10 * (len(events) // 24), min(10, len(events))))
    under = {"xref": "paper", "yref": "paper", "x": 0.5, "y": 0, "yanchor": "top", "yshift": -34}
    return figure.add_annotation(text="Earlier event", showarrow=False, font_size=14, **under).update_layout(
        margin_b=64
    )


def attention_influence(
    maps: "AttentionMaps",
    influence: "Influence",
    *,
    correction: bool = False,
    parents: pd.Series | None = None,
    layer: int = -1,
    head: int | None = None,
) -> go.Figure:
    """Both attentions beside influence on the rate, or on the network's `correction`.

    `parents`, from `NetworkExplorer.parents`, rings in each row the true parent of the event that came next.
    """
    cells = influence.on_correction if correction else influence.on_rate
    if cells is None:
        raise NextppError("This model has no backbone, and so no correction to one.")
    events, panels = maps.events, _weights(maps, layer, head)
    figure = make_subplots(1, 3, subplot_titles=[*_KINDS, "Influence"], shared_yaxes=True, horizontal_spacing=0.025)
    reading = "%{text}<br>%{z:.1%} of the " + ("correction" if correction else "rate") + "<extra></extra>"
    measured = _heatmap(cells, "Influence", events, "owes to").update(coloraxis="coloraxis2", hovertemplate=reading)
    figure.add_traces([*(_heatmap(*each, events) for each in zip(panels, _KINDS, strict=True)), measured], 1, [1, 2, 3])
    if parents is not None:
        before = events["event"].iloc[0] - 1
        size = float(np.clip(170 / len(events), 3, 9))
        dots = {"symbol": "circle", "size": size, "color": "white", "line": {"color": "black", "width": 1.2}}
        places = {"x": parents.to_numpy() - before, "y": parents.index.to_numpy() - before - 1}
        for column in (1, 2, 3):
            trace = go.Scatter(**places, mode="markers", marker=dots, name="True parent", hoverinfo="skip")
            figure.add_trace(trace, 1, column)
    _finish(figure, events, 500, panels)

    def bar(name: str, start: float, length: float) -> dict[str, Any]:
        place = {"x": start, "xanchor": "left", "len": length, "y": 0, "yref": "container", "yanchor": "bottom"}
        return place | {"orientation": "h", "thickness": 10, "xpad": 4, "title": {"text": name, "side": "bottom"}}

    reach = float(np.clip(np.nanmax(np.abs(cells)), 0.01, 1))
    scale = {"colorscale": _INFLUENCE_COLOURS, "cmin": -reach, "cmax": reach}
    name = "Share of the " + ("correction" if correction else "rate")
    return figure.update_layout(
        margin_b=125,
        coloraxis_colorbar=bar("Weight", 0, 0.6),
        coloraxis2=scale
        | {"colorbar": bar(name, 0.683, 0.317) | {"tickformat": ".0%", "tickvals": [-reach, 0, reach], "tickangle": 0}},
    )


def _weights(maps: "AttentionMaps", layer: int, head: int | None) -> list[np.ndarray]:
    kinds = (maps.cross_attention, maps.self_attention[layer])
    return [
        (each[head] if head is not None and head < len(each) else each.mean(0)).astype(np.float32) for each in kinds
    ]


def _titles(maps: "AttentionMaps", head: int | None) -> list[str]:
    titles = []
    for kind, heads in zip(_KINDS, (len(maps.cross_attention), maps.self_attention.shape[1]), strict=True):
        which = "one head" if heads == 1 else f"head {head + 1}" if head is not None and head < heads else None
        titles.append(f"<b>{kind}</b><br>{which or f'mean of {heads} heads'}")
    return titles


def _heatmap(cells: np.ndarray, name: str, events: pd.DataFrame, verb: str = "attends to") -> go.Heatmap:
    names, numbers = np.array(event_names(events), object), np.arange(1, len(events) + 1)
    return go.Heatmap(
        z=cells,
        x=numbers,
        y=numbers,
        name=name,
        text=np.where(np.isnan(cells), "", "Event " + names[:, None] + f"<br>{verb} " + names),
        coloraxis="coloraxis",
        hoverongaps=False,
        hovertemplate="%{text}<br>Weight %{z:.3f}<extra></extra>",
    )


def _finish(figure: go.Figure, events: pd.DataFrame, height: int, weights: Any, labelled: bool = True) -> go.Figure:
    """The axes, the scale of the weights, and an outline around the largest earthquake's column."""
    figure.update_annotations(font_size=14)
    if (sizes := labels.magnitudes(events)) is not None:
        largest = int(sizes.argmax()) + 1
        edges = {"x0": largest - 0.5, "x1": largest + 0.5, "y0": largest - 0.5, "y1": len(events) + 0.5}
        panels = [{"xref": each.xaxis, "yref": each.yaxis} for each in figure.data if each.type == "heatmap"]
        outline = {"type": "rect", "line": {"color": theme.RED, "width": 2.5 if labelled else 1.2}}
        figure.update_layout(shapes=[outline | edges | panel for panel in panels])
        label = {"text": f"<b>M{sizes.max():.1f}</b>", "font_color": theme.RED, "showarrow": False}
        corner = {"x": largest - 0.5, "y": largest - 0.5, "xanchor": "left", "yanchor": "bottom"}
        if largest <= 1 + len(events) / 15:  # above the map it would run into the title
            corner |= {"x": largest + 0.5 + len(events) / 15, "yanchor": "top"}
        for panel in panels if labelled else ():
            figure.add_annotation(**label, **corner, **panel)
    ticks = {"showgrid": False, "tickangle": 0, "dtick": 1 if len(events) < 6 else None}
    figure.update_xaxes(ticks, title="Earlier event", range=[0.5, len(events) + 0.5])
    figure.update_yaxes(ticks, range=[len(events) + 0.5, 0.5])
    bar = {"title": "Weight", "thickness": 12}
    scale = {"colorscale": _WEIGHT_COLOURS, "cmin": 0, "cmax": float(np.nanmax(weights)), "colorbar": bar}
    return theme.styled(figure, height, coloraxis=scale, yaxis_title="Attending event", showlegend=False, margin_t=48)
