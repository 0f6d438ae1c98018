"""Train a model and watch it, or upload one."""

import streamlit as st

from app import run_panel, state, text, train_form

st.title("Train")
new, saved = st.tabs(["New model", "Upload a model"])
with new, text.mistakes_shown():
    train_form.new_run()
with saved, text.mistakes_shown():
    train_form.upload_model()

if run := state.run():
    st.subheader("The chosen model", anchor=False)
    run_panel.draw(run)
