"""The Evaluate page's backtest: forecasts at past times, beside what followed."""

from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from app import text
from app.evaluation_panel import table
from app.jobs import background
from app.widgets import chart, equations, remembered
from nextpp import figures
from nextpp.analysis.forecasts.wording import parse_window
from nextpp.events.catalog import Events
from nextpp.events.times import UNITS_A_DAY
from nextpp.exports.spreadsheet import backtest_bytes
from nextpp.limits import MAX_FUTURES

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.scorecard import Backtest
    from nextpp.api import Model

_MAGNITUDES = {"mainshock_magnitude": "Mainshocks from magnitude", "min_magnitude": "Count from magnitude"}


def draw(request: Hashable, model: "Model", events: Events, split: str) -> None:
    """`request` names the data, the model and the split."""
    st.caption(
        "The scores look one event ahead. A backtest checks whole forecasts: it issues them at "
        f"{'regular dates and after each mainshock' if events.seismic else 'regular times'}, each from the events "
        "before it, and counts what followed. It can take a few minutes."
    )
    asked: dict[str, Any] = {}
    with st.container(horizontal=True):
        asked["dates"] = st.number_input("Regular forecasts", 1, 500, 80, 10, width=150, **remembered("backtest dates"))
        window = st.text_input(
            "Their window",
            placeholder="Automatic",
            help="Such as 3 days or 12 hours." if events.time_unit in UNITS_A_DAY else f"In {events.time_unit}.",
            width=150,
            **remembered("backtest window"),
        ).strip()
        for name, label in _MAGNITUDES.items() if events.seismic else ():
            asked[name] = st.number_input(
                label,
                value=None,
                step=0.5,
                format="%g",
                placeholder="Automatic",
                width=200,
                **remembered(f"backtest {name}"),
            )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        asked["futures"] = st.number_input(
            "Futures for each", 20, MAX_FUTURES, 500, 100, width=150, **remembered("backtest futures")
        )
        asked["seed"] = st.number_input("Seed", 0, 2**32 - 1, 0, width=150, **remembered("backtest seed"))
        start = st.button("Run the backtest", type="primary", icon=":material/play_arrow:")
    days = parse_window(window, events.time_unit) if window else None
    result = background(
        "backtest",
        (request, days, *asked.items()),
        lambda progress: model.backtest(events, split=split, days=days, progress=progress, **asked),
        start=start,
        label="Backtesting…",
        linked=True,
    )
    if result is not None:
        _show(result)


def _show(result: "Backtest") -> None:
    from nextpp.analysis.forecasts.scorecard import KINDS  # loads PyTorch

    st.markdown(f"**{text.literal(result.verdict)}**")
    text.notices(result.notices)
    table(result.table())
    st.caption(
        "CRPS is a forecast's distance from the observed count, and lower is better; its log form keeps the largest "
        "counts from deciding alone. A sound model's ranges hold, and its tests pass, about 95% of the time."
    )
    for kind, name in KINDS.items():
        if result.count(kind):
            st.subheader(name, anchor=False)
            chart(
                figures.backtest(result, kind),
                f"backtest_{kind}",
                f"{text.literal(result.outline(kind))}. Dots are medians and bars are 95% ranges. A cross should lie "
                "within the bars beside it, and the shorter they are the better.",
            )
    st.download_button(
        "Download every forecast",
        partial(backtest_bytes, result),
        "backtest.csv",
        "text/csv",
        icon=":material/download:",
        on_click="ignore",
    )
    equations(
        r"\operatorname{CRPS} = \mathbb{E}\,|X - y| - \tfrac{1}{2}\, \mathbb{E}\,|X - X'|",
        note=r"$y$ is the observed count, and $X$ and $X'$ are those of two futures. The log form takes "
        r"$\ln(1 + \text{count})$ for each.",
    )
