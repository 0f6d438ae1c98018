"""The latent state: over training, at each event, and between events."""

import streamlit as st

from app import exploring, latent_panel, text
from app.widgets import note_if_untrained

st.title("Latent")
subject = exploring.subject()
note_if_untrained(subject.model)

panels = {
    "Over training": latent_panel.training,
    "At events": latent_panel.along_events,
    "Between events": latent_panel.paths,
}
name, tab = exploring.open_tab("latent", *panels)
with tab, text.mistakes_shown():
    panels[name](subject)
