"""What a point process is, on an example, and where to go next."""

import streamlit as st

from app import overview_panel, source_form, state, text

st.title("Overview")
st.markdown("NEXTPP learns when the next event will come, and of what kind, from the events so far. Try it on:")
with text.mistakes_shown():
    source_form.examples()
run = state.usable_run()
overview_panel.first_look(run)
maps = st.container()
overview_panel.paths()
overview_panel.next_steps()
with maps:
    overview_panel.attention(run)
