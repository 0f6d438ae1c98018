"""What a user does inside a chart, brought back to the script and kept in the page's link."""

from collections.abc import Hashable
from typing import Literal

import streamlit as st

from nextpp.storage import bundled

Kind = Literal["zoom", "epoch"]


def zoom(charts: list[str], view: Hashable) -> tuple[str, str] | None:
    """The times that any of the charts was zoomed to, for as long as the `view` stays the same."""
    start, _, end = _follow("zoom", charts, view).partition("~")
    return (start, end) if end else None


def reset_zoom() -> None:
    st.session_state["chart:zoom"] = (st.session_state["chart:zoom"][0], "")


def epoch(chart: str, view: Hashable) -> int | None:
    """Where the chart's slider was left. Moving it does not rerun the page, which would interrupt the animation."""
    st.fragment(_follow)("epoch", [chart], view)
    value = st.session_state["chart:epoch"][1]
    return int(value) if value.isdecimal() and len(value) < 9 else None


def _follow(kind: Kind, charts: list[str], view: Hashable) -> str:
    script = (bundled("assets") / "chart_events.js").read_text(encoding="utf-8")
    listener = st.components.v2.component("chart_events", js=script)
    with st.container(key=f"listener-{kind}"):
        st.html("<style>[class*='st-key-listener-'], :has(> [class*='st-key-listener-']) {position: absolute}</style>")
        heard = listener(key=f"heard {kind}", data={"kind": kind, "charts": charts}, on_report_change=lambda: None)

    last_view, value = st.session_state.get(f"chart:{kind}", (view, st.query_params.get(kind, "")))
    value = "" if last_view != view else str(heard.report["value"]) if heard.report else value
    st.session_state[f"chart:{kind}"] = (view, value)
    if not value:
        st.query_params.pop(kind, None)
    elif st.query_params.get(kind) != value:
        st.query_params[kind] = value
    return value
