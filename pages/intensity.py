"""The model's rate of events through time, and what a change to the events would do to it."""

import streamlit as st

from app import exploring, intensity_panel, text, what_if_panel
from app.widgets import choose_window, remembered

st.title("Intensity")
subject = exploring.subject()
with st.container(horizontal=True, vertical_alignment="bottom"):
    window = choose_window(subject, "intensity", *intensity_panel.sizes(subject.events))
    log = st.toggle("Log scale", True, **remembered("log"))

panels = {"Rate": intensity_panel.draw, "What if": what_if_panel.draw}
name, tab = exploring.open_tab("intensity", *panels)
with tab, text.mistakes_shown():
    panels[name](subject, window, log)
text.notices(subject.model.description.remarks_on(subject.events))
