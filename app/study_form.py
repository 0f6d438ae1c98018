"""The Compare page's controls for a new study."""

from typing import Any

import streamlit as st

from app import state, text, train_form
from app.widgets import offer_example, remembered
from nextpp.events import figure_one
from nextpp.events.description import describe
from nextpp.model.settings import PRESETS
from nextpp.runs.studies.design import KINDS, MODELS, Design, parse_vary
from nextpp.runs.studies.folder import StudyFolder
from nextpp.runs.studies.library import start_study


def draw() -> StudyFolder | None:
    """Gives the study, once it is started."""
    events = state.events()
    if figure_one.is_in(events):
        offer_example("Eighteen events are too few for a study.", "synthetic-log", "Use the simulated log")
        return None
    asked: dict[str, Any] = {}
    with st.container(horizontal=True):
        kind = st.selectbox(
            "Experiment",
            list(KINDS),
            format_func=lambda name: KINDS[name].title + f" ({KINDS[name].in_paper})" * bool(KINDS[name].in_paper),
            width=380,
            key="study kind",
            persist_state="session",
        )
        seeds = st.number_input("Seeds", 1, 100, 3, width=130, **remembered("study seeds"))
        epochs = st.number_input("Epochs", 1, 10_000, None, placeholder="Auto", width=130, **remembered("study epochs"))
        cap = st.number_input(
            "Seconds each",
            1,
            None,
            60,
            10,
            placeholder="No cap",
            help="The most time for one training of a neural model. The tables say which reached it.",
            width=150,
            **remembered("study cap"),
        )
    if KINDS[kind].models:
        offered = [name for name in MODELS if name != "etas" or events.seismic]
        chosen = st.multiselect(
            "Models", offered, format_func=MODELS.__getitem__, placeholder="Those of the paper's experiment"
        )
        asked["models"] = tuple(chosen)
    else:
        asked["preset"] = st.selectbox("Preset", list(PRESETS), width=200, **remembered("study preset"))
    if kind == "search":
        lines = st.text_area(
            "Settings to try, one a line",
            placeholder="learning_rate=0.01,0.02\nwidth=32,64",
            help="Every combination is trained. If left blank: three learning rates and two widths.",
        )
        asked["vary"] = parse_vary(lines.splitlines())
    description = describe(events, train_form.split_times(events.dated))
    st.caption(text.literal(f"{state.dataset().title}: {description.outline}"))
    if st.button("Start the study", type="primary", icon=":material/play_arrow:"):
        return start_study(state.dataset(), events, description, Design(kind, seeds, epochs, cap, **asked))
    return None
