"""The sidebar: which data and which model every page is about."""

import time

import streamlit as st

from app import state, text
from nextpp.runs.folder import Run
from nextpp.runs.library import all_runs


def draw() -> None:
    runs, data = all_runs(), state.dataset()
    with st.sidebar:
        st.caption("Data")
        filters = [f"{name.replace('_', ' ')}: {value}" for name, value in data.options.filters.items()]
        st.text("\n".join([data.name, *filters]))
        if not runs:
            return
        st.session_state.run_box = st.session_state.run if st.session_state.run in runs else None
        labels = {name: _label(run, len(runs) - index) for index, (name, run) in enumerate(runs.items())}
        st.selectbox(
            "Model",
            list(runs),
            format_func=labels.__getitem__,
            index=0 if st.session_state.run_box else None,
            key="run_box",
            placeholder="Choose a stored model",
            on_change=_follow_choice,
        )
        if (own := state.training_data()) and own.id != data.id:
            other = "with other filters or columns" if own.name == data.name else f"on {text.literal(own.name)}"
            st.caption(f"This model was trained {other}, and is applied to the data above.")
            st.button("Switch to its training data", icon=":material/undo:", on_click=state.return_to_training_data)


def _label(run: Run, number: int) -> str:
    plan = run.plan
    how = "uploaded" if plan.imported else plan.settings.preset
    when = time.strftime("%d %b %H:%M", time.localtime(plan.created))
    return f"{number}. {plan.description.source.name} · {how} · {when}"


def _follow_choice() -> None:
    if chosen := all_runs().get(st.session_state.run_box):
        state.choose_run(chosen)
