"""Load events, filter them and look at them."""

import streamlit as st

from app import data_form, navigation, state, text
from app.widgets import chart
from nextpp import figures
from nextpp.events.times import format_duration

st.title("Data")
with text.mistakes_shown():
    data_form.source()

st.subheader(text.literal(state.dataset().name), anchor=False)
events = None
with text.mistakes_shown():
    events = state.events()
with text.mistakes_shown():
    data_form.options(events)
if events is None:
    st.stop()

summary = events.summary()
with st.container(horizontal=True):
    st.metric("Events", f"{summary['events']:,}", border=True)
    st.metric("Span", format_duration(events.span, events.time_unit), border=True)
    if events.seismic:
        st.metric("Magnitudes", "{:.1f} to {:.1f}".format(*events.table["magnitude"].agg(["min", "max"])), border=True)
    else:
        st.metric("Marks", f"{summary['marks']:,}", border=True)
    if summary["sequences"] > 1:
        st.metric("Sequences", f"{summary['sequences']:,}", border=True)
st.caption(text.literal(events.account))
text.notices(events.report.notices)
navigation.link("Train", "Next: train a model on these events")

left, right = st.columns([3, 2]) if events.located else (st.container(), None)
with left:
    chart(figures.timeline(events), "timeline", "A step in the lower line is a burst of events.")
if right:
    with right:
        chart(figures.event_map(events), "map", "Read a region's edges off these axes.")
with st.expander("The first rows, as read"):
    st.dataframe(events.table.head(200), hide_index=True)
