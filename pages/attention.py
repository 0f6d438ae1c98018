"""Cross-attention beside self-attention, over training and against measured influence."""

import streamlit as st

from app import attention_panel, exploring, text
from app.widgets import note_if_untrained

st.title("Attention")
subject = exploring.subject()
note_if_untrained(subject.model)
view = attention_panel.choose_view(subject)

panels = {
    "Maps": attention_panel.film,
    "Over training": attention_panel.training,
    "Influence": attention_panel.influence,
}
name, tab = exploring.open_tab("attention", *panels)
with tab, text.mistakes_shown():
    panels[name](subject, view)
