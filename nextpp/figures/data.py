"""What a figure draws, as a table."""

import html
import re
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nextpp.sources.export import spreadsheet_bytes

_COLUMNS = ("series", "x_axis", "x", "y_axis", "y", "low", "high", "value")


def with_table(figure: go.Figure, rows: pd.DataFrame) -> go.Figure:
    """For a figure whose coordinates are only places on the page, such as rows that stand for names."""
    figure._rows = rows.reset_index(drop=True)
    return figure


def table(figure: go.Figure) -> pd.DataFrame:
    """A row for each point or cell. An animated figure gives those of every frame."""
    if hasattr(figure, "_rows"):
        return figure._rows
    parts, moving = [], set()
    for frame in figure.frames:
        for number, trace in zip(frame.traces or range(len(frame.data)), frame.data, strict=False):
            parts.append(_rows(figure, figure.data[number], trace, number).assign(frame=frame.name))
            moving.add(number)
    parts += [_rows(figure, trace, trace, number) for number, trace in enumerate(figure.data) if number not in moving]
    filled = [part for part in parts if len(part)] or [pd.DataFrame(columns=_COLUMNS[:5])]
    rows = pd.concat(filled, ignore_index=True)
    return rows[[name for name in ("frame", *_COLUMNS) if name in rows]]


def table_bytes(figure: go.Figure) -> bytes:
    return spreadsheet_bytes(table(figure))


def _rows(figure: go.Figure, first: Any, shown: Any, number: int) -> pd.DataFrame:
    """A frame's trace, `shown`, holds only what differs from the figure's own, `first`."""

    def values(name: str) -> Any:
        return next((trace[name] for trace in (shown, first) if name in trace and trace[name] is not None), None)

    x, y, z = values("x"), values("y"), values("z")
    if z is not None and np.ndim(z) == 2:
        cells = np.asarray(z, dtype=float)
        across, down = _positions(x, cells.shape[1]), _positions(y, len(cells))
        rows = pd.DataFrame(
            {"x": np.tile(across, len(down)), "y": np.repeat(down, len(across)), "value": cells.ravel()}
        )
    else:
        count = min((len(each) for each in (x, y) if each is not None), default=0)
        rows = pd.DataFrame({"x": _positions(x, count), "y": _positions(y, count)})
        rows = rows.assign(**_error_bars(shown, rows))
    return rows.dropna(subset=["value"] if "value" in rows else ["x", "y"]).assign(
        series=_plain(first.name or f"Series {number + 1}"),
        x_axis=_axis_title(figure, first, "x"),
        y_axis=_axis_title(figure, first, "y"),
    )


def _positions(given: Any, count: int) -> np.ndarray:
    """Plotly counts from 0 along an axis without values, and takes one more value than cells as their edges."""
    positions: Any = np.arange(count) if given is None else np.asarray(given)[:count]
    if positions.dtype.kind == "M":
        return pd.Series(np.datetime_as_string(positions, "ms", "UTC")).mask(np.isnat(positions)).to_numpy()
    if positions.dtype.kind in "OU":
        return np.array([_plain(each) if isinstance(each, str) else each for each in positions], dtype=object)
    return positions


def _error_bars(trace: Any, rows: pd.DataFrame) -> dict[str, pd.Series]:
    for axis in "xy":
        bars = getattr(trace, f"error_{axis}", None)
        if bars is not None and bars.array is not None:
            below = bars.array if bars.arrayminus is None else bars.arrayminus
            return {"low": rows[axis] - np.asarray(below), "high": rows[axis] + np.asarray(bars.array)}
    return {}


def _axis_title(figure: go.Figure, trace: Any, letter: str) -> str:
    """Panels that share an axis name it once."""
    name = getattr(trace, f"{letter}axis", None)
    axis = figure.layout[(name or letter).replace(letter, f"{letter}axis")]
    if not axis.title.text and axis.matches:
        axis = figure.layout[axis.matches.replace(letter, f"{letter}axis")]
    return _plain(axis.title.text or "")


def _plain(label: str) -> str:
    """Without Plotly's tags, and with a user's text as it was before `theme.literal`."""
    return html.unescape(re.sub(r"<[^>]*>", "", label.replace("<br>", " ")))
