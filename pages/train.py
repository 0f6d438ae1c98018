"""Train a model and watch it, or upload one."""

import streamlit as st

from app import run_list, run_panel, state, text, train_form

st.title("Train")
new, saved, runs = st.tabs(["New model", "Upload a model", "Runs"], key="train", on_change="rerun", bind="query-params")
with new, text.mistakes_shown():
    train_form.new_run()
with saved, text.mistakes_shown():
    train_form.upload_model()

run = state.run()
if runs.open:
    with runs:
        run_panel.queue(None)
        run_list.draw()
else:
    run_panel.queue(run)
    if run and (not run.bundled or state.dataset().example):  # a borrowed model would look like this data's own
        st.subheader(text.literal(run.title), anchor=False)
        run_panel.draw(run)
