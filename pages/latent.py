"""The latent state: τ over training, and γ ± τ along a sequence."""

import streamlit as st

from app import state
from app.widgets import chart, choose_window, note_if_untrained, remembered
from nextpp import figures

st.title("Latent")
model, events = state.model_and_events()
note_if_untrained(model)
st.subheader("τ over training", anchor=False)
chart(
    figures.tau(model.history),
    "tau",
    "Each event starts its latent state at γ + τ · noise. A small τ marks a dimension that the model relies on; "
    "a τ near 1, the prior's, marks one that it ignores.",
)

st.subheader("Along the events", anchor=False)
with st.container(horizontal=True):
    window = choose_window(events, "latent", [20, 50, 100, 300], usual=50)
    dimension = st.selectbox("Dimension", range(1, model.settings.latent + 1), **remembered("dimension"))
chart(
    figures.latents(model.latents(events, **window), dimension=dimension),
    "latents",
    "Where each event starts the ODE (γ), and how uncertain that start is (τ).",
)
