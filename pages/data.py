"""Load events, clean them and look at them."""

import streamlit as st

from app import data_form, navigation, source_form, state, survey_panel, text

st.title("Data")
with text.mistakes_shown():
    source_form.draw()

st.subheader(text.literal(state.dataset().title), anchor=False)
if example := state.dataset().example:
    st.markdown(text.literal(example.story))
events = None
with text.mistakes_shown():
    events = state.events()
with text.mistakes_shown():
    data_form.filters(events)
data_form.columns(events)

if events is not None:
    survey = state.survey()
    survey_panel.headline(survey)
    if len(events):
        survey_panel.charts(survey)
        with st.container(horizontal=True, vertical_alignment="center"):
            survey_panel.exports(survey.events)
            navigation.link("Train", "Next: train a model on these events")
