"""The Intensity page's second tab: one change to the events, with the rate and the futures before and after it."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from app import state, text
from app.exploring import Subject, finding
from app.jobs import background
from app.widgets import NEXT_EVENT, chart, equations, remembered
from nextpp import figures
from nextpp.analysis import findings, labels
from nextpp.events.times import UNITS_A_DAY, format_duration, format_time

if TYPE_CHECKING:
    from nextpp.analysis.what_if import WhatIf

_MOST_LISTED = 300
_LARGEST_OFFERED = 9.0


def draw(subject: Subject, window: dict[str, Any], log: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        change = _choose_change(subject, subject.explorer.window(**window))
    scenario = subject.explorer.what_if(**change, **window)
    contrast = scenario.intensity()
    finding(findings.edit(contrast))
    chart(
        figures.what_if(contrast, log=log),
        "what_if",
        "The same model on both sequences. All other events stay where they were and still raise the rate, so the "
        "gap between the lines is the change's direct effect; where only blue shows, they agree. Drag across the "
        "chart to enlarge a part, and double-click for the whole view.",
    )
    _futures(subject, scenario, (state.identity(), *window.values(), repr(change)))
    equations(
        r"\lambda(t \mid \mathcal{H}_t) \quad \text{beside} \quad \lambda(t \mid \mathcal{H}'_t)",
        NEXT_EVENT,
        note=r"$\mathcal{H}_t$ holds the events before $t$, and $\mathcal{H}'_t$ the same with the change. A future "
        "draws its next event by the second line, adds it to its history, and goes on.",
    )


def _choose_change(subject: Subject, shown: pd.DataFrame) -> dict[str, Any]:
    from nextpp.analysis.edits import moment_in, possible_marks  # loads PyTorch

    description = subject.model.description
    actions = ["Remove an event", "Change its magnitude" if description.law else "Change its mark", "Add an event"]
    action = actions.index(st.selectbox("Change", actions, width=220, **remembered("change")))
    if action < 2:
        names = labels.notable(shown, _MOST_LISTED)
        usual = len(names) // 3 if labels.magnitudes(shown) is None else 0
        number = st.selectbox("Event", list(names), usual, names.__getitem__, width=400, **remembered("event"))
    else:
        place = st.slider("Place in the view", 0, 100, 50, format="%d%%", width=260, **remembered("place of event"))
    if action == 0:
        return {"remove": [number]}

    kind: float | str
    if law := description.law:
        top = max(_LARGEST_OFFERED, law.mc + 0.5)
        kind = st.slider("Magnitude", law.mc, top, min(law.mc + 3, top), 0.1, "M%.1f", width=260, **remembered("size"))
    else:
        kind = st.selectbox("Mark", possible_marks(description), width=220, **remembered("new mark"))
    return {"change": {number: kind}} if action == 1 else {"add": [(moment_in(shown, place / 100), kind)]}


def _futures(subject: Subject, scenario: "WhatIf", change: Hashable) -> None:
    from nextpp.analysis.forecasts.request import usual_days  # loads PyTorch

    unit = subject.events.time_unit
    lengths: dict[str, float | None] = {"The rest of the view": None}
    for each in usual_days(subject.model.description):
        lengths[format_duration(each * UNITS_A_DAY.get(unit, 1), unit)] = each
    st.subheader("Futures from the change", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        days = lengths[st.selectbox("Length", list(lengths), width=220, **remembered("length"))]
        seed = st.number_input("Seed", 0, 2**31, width=160, **remembered("what if seed"))

    request = (change, days, seed)
    start = st.session_state.get("what if request") != request
    st.session_state["what if request"] = request
    pair = background(
        "what if",
        request,
        lambda progress: scenario.futures(days=days, seed=seed, progress=progress),
        start=start,
        label="Sampling futures…",
    )
    if pair is None:
        return
    before, after = pair
    finding(findings.edit_futures(before, after))
    capped = before.capped_futures + after.capped_futures
    reading = (
        f"{before.futures} futures a side, from {format_time(before.issue_time, subject.events.dated)}: the median, "
        "the 95% range and a few single ones; the dotted line is what really came. Here each new event triggers others "
        "in turn, so the difference is the change's whole effect."
        + f" {capped} futures stopped at the cap of {before.provenance.max_events:,} events."
        * bool(capped)
    )
    chart(figures.what_if_futures(before, after), "what_if_futures", text.literal(reading))
