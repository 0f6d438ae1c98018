"""Events along time: earthquakes at their magnitude, and other events on a row for their mark."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nextpp.analysis.calibration import OTHER_MARKS
from nextpp.figures import theme

_FEW_EVENTS = 100  # which get larger dots


class EventPanel:
    """Past `most_rows` marks, the commonest and those `wanted` keep their rows, and the rest share the last."""

    def __init__(self, events: pd.DataFrame, most_rows: int = 8, wanted: Iterable[str] = ()) -> None:
        self.rows: list[str] = []
        if "magnitude" in events:
            return
        counts = events["mark"].value_counts()
        marks = list(dict.fromkeys([*wanted, *counts.index[counts > 0]]))
        kept = marks if len(marks) <= most_rows else marks[: most_rows - 1]
        numbered = all(mark.isdecimal() for mark in kept)  # as classes of size are, so the largest goes on top
        self.rows = sorted(kept, key=lambda mark: (len(mark), mark)) if numbered else sorted(kept, reverse=True)
        self.rows[:0] = [OTHER_MARKS] * (len(kept) < len(marks))

    def points(self, events: pd.DataFrame) -> go.Scatter:
        opacity = 0.55 if len(events) > 500 else 0.8
        extra = 3 * (len(events) < _FEW_EVENTS)
        points = go.Scatter(x=theme.time_values(events["time"]), mode="markers", name="Events", showlegend=False)
        points.update(marker={"color": theme.BLUE, "opacity": opacity, "line": {"width": 0}})
        if not self.rows:
            sizes = events["magnitude"]
            hover = "M%{y:.2f}<br>%{x}<extra></extra>"
            return points.update(y=sizes.to_numpy(), marker_size=theme.marker_sizes(sizes) + extra, hovertemplate=hover)
        marks = np.array([theme.literal(mark) for mark in events["mark"]], object)
        rows = np.where(events["mark"].isin(self.rows), marks, OTHER_MARKS)
        return points.update(
            y=rows, hovertext=marks, marker_size=6 + extra, hovertemplate="%{hovertext}<br>%{x}<extra></extra>"
        )

    @property
    def axis(self) -> dict[str, Any]:
        if not self.rows:
            return {"title": "Magnitude"}
        return theme.mark_axis(self.rows) | {"range": [-0.6, len(self.rows) - 0.4]}
