"""The events themselves."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from nextpp.events.catalog import Events
from nextpp.figures import theme
from nextpp.figures.event_panels import EventPanel


def timeline(events: Events) -> go.Figure:
    """Events against time, over their cumulative count. Several sequences are drawn together."""
    table = events.table.sort_values("time", kind="stable")
    shown, panel = theme.thinned(table), EventPanel(table, most_rows=14)
    counts = np.unique(np.linspace(1, len(table), 1_500).astype(int))
    figure = make_subplots(2, 1, shared_xaxes=True, row_heights=[0.66, 0.34], vertical_spacing=0.05)
    figure.add_trace(panel.points(shown), 1, 1)
    times = theme.time_values(table["time"].iloc[counts - 1])
    line = {"color": theme.BLUE, "shape": "hv"}
    figure.add_scatter(x=times, y=counts, mode="lines", line=line, name="Events so far", showlegend=False, row=2, col=1)
    theme.note_thinning(figure, shown, len(table))
    return theme.styled(
        figure,
        440,
        yaxis=panel.axis,
        yaxis2={"title": "Events so far", "dtick": 1 if len(table) < 6 else None},
        xaxis2_title=theme.time_title(table["time"], events.time_unit),
    )
