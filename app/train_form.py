"""The Train page's controls: start a run, or upload a model."""

import streamlit as st

from app import state, text
from app.widgets import offer_example, remembered
from nextpp.events import figure_one
from nextpp.events.description import describe
from nextpp.events.splits import Periods
from nextpp.model.settings import PRESETS, choose_settings
from nextpp.runs.library import import_model, start_training

_PERIODS = ("Train from", "Validate from", "Test from", "Test until")


def new_run() -> None:
    events = state.events()
    if figure_one.is_in(events):
        offer_example(
            "Eighteen events are too few to train on.", "synthetic-aftershocks", "Use the simulated aftershocks"
        )
        return
    with st.container(horizontal=True):
        preset = st.selectbox(
            "Preset",
            list(PRESETS),
            help="`paper` has the published embedding, head and size. It is far slower than `default`.",
            **remembered("preset"),
        )
        epochs = st.number_input("Epochs", 1, 10_000, None, placeholder="Auto", **remembered("epochs"))
        seed = st.number_input("Seed", 0, 2**32 - 1, 0, **remembered("seed"))
        device = st.selectbox(
            "Device",
            ["auto", "cpu"],
            help="`auto` takes a CUDA GPU if the model is large enough to gain from one.",
            **remembered("device"),
        )
    description = describe(events, split_times(events.dated))
    st.caption(text.literal(description.outline))
    text.notices(description.notices)
    if st.button("Train", type="primary", icon=":material/play_arrow:"):
        settings = choose_settings(preset, epochs=epochs, seed=seed)
        state.choose_run(start_training(state.dataset(), description, settings, device))
        st.rerun()


def split_times(dated: bool) -> Periods:
    with st.expander("Split times"), st.container(horizontal=True):
        hint = "Such as 2006-01-01" if dated else "A number"
        return Periods(
            *(st.text_input(name, placeholder=hint, **remembered(name)).strip() or None for name in _PERIODS)
        )


def upload_model() -> None:
    uploads = st.session_state.setdefault("model_uploads", 0)
    file = st.file_uploader("A model file that NEXTPP saved", type="safetensors", key=f"model upload {uploads}")
    if file:
        state.choose_run(import_model(file.getvalue()))
        st.session_state.model_uploads += 1
        st.rerun()
