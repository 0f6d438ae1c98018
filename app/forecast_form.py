"""The Forecast page's controls."""

from typing import Any

import streamlit as st

from app.widgets import choose_issue_time, choose_sequence, remembered
from nextpp.analysis.forecasts.request import Sampling, usual_days
from nextpp.analysis.forecasts.wording import format_length, parse_lengths
from nextpp.errors import NextppError
from nextpp.events.cases import holds_cases
from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.events.times import UNITS_A_DAY
from nextpp.limits import MAX_FUTURES

_BY_TIME, _BY_EVENTS = "Windows of time", "The next events"


def draw(description: Description, events: Events) -> dict[str, Any]:
    """What is asked for. `arguments` reads the windows, so that a slip in one leaves every control in place."""
    asked: dict[str, Any] = {}
    many = holds_cases(events)
    with st.container(horizontal=True):
        asked["sequence"] = choose_sequence(events, description)
        asked["at"] = choose_issue_time(events.sequence(asked["sequence"]), many)
        reach = st.selectbox("Forecast", [_BY_TIME, _BY_EVENTS], int(many), width=180, **remembered("reach"))
        if reach == _BY_TIME:
            asked["days"] = _choose_windows(description)
        else:
            usual = min(max(len(events) // len(events.sequences) // 2, 1), 10) if many else 10
            asked["next_events"] = st.number_input(
                "Events", 1, Sampling.max_events, usual, width=150, **remembered("next events")
            )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        asked["futures"] = st.number_input(
            "Futures", 1, MAX_FUTURES, Sampling.futures, 500, width=150, **remembered("futures")
        )
        asked["seed"] = st.number_input("Seed", 0, 2**32 - 1, 0, width=150, **remembered("forecast seed"))
        asked["adapt"] = st.toggle(
            "Adapt to this data",
            True,
            help="Tunes the model to the events before the issue time, and widens the ranges by the doubt that "
            "remains. When off, the futures follow the model exactly as it was trained.",
            **remembered("adapt"),
        )
    return asked


def _choose_windows(description: Description) -> tuple[str, ...]:
    unit, usual = description.time_unit, usual_days(description)
    lengths = (*usual, 365) if description.law and unit in UNITS_A_DAY else usual
    names = [format_length(days, unit) for days in lengths]
    example = "12 hours or 2 weeks" if unit in UNITS_A_DAY else f"{usual[0] * 2:g}"
    chosen = st.multiselect(
        "Windows",
        names,
        names[: len(usual)],
        accept_new_options=True,
        placeholder="Choose or type a length",
        help=f"Type any other length, such as {example}.",
        width=420,
        **remembered("windows"),
    )
    return tuple(chosen)


def arguments(asked: dict[str, Any], unit: str) -> dict[str, Any]:
    """For `Model.forecast`."""
    if "days" not in asked:
        return asked
    if not asked["days"]:
        raise NextppError("Choose at least one window, or type its length.")
    return asked | {"days": [days for text in asked["days"] for days in parse_lengths(text, unit)]}
