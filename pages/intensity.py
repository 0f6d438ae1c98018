"""The model's rate of events through time."""

import streamlit as st

from app import state, text
from app.widgets import chart, choose_window, remembered
from nextpp import figures

st.title("Intensity")
model, events = state.model_and_events()
with st.container(horizontal=True, vertical_alignment="bottom"):
    window = choose_window(events, "intensity", [20, 50, 200, 1_000, 5_000, 25_000], usual=200)
    log = st.toggle("Log scale", True, **remembered("log"))
    by_mark = st.toggle("By magnitude" if events.seismic else "By mark", **remembered("by mark"))

curve = model.curve(events, **window)
caption = (
    "The rate of events that the model expects at each moment, knowing only what came before. It jumps at each event."
)
if curve.jumps_drawn < len(curve.events):
    caption += f" Only {curve.jumps_drawn} jumps are drawn exactly: show fewer events to see them all."
chart(figures.intensity(curve, log=log, by_mark=by_mark), "intensity", caption)
text.notices(model.description.remarks_on(events))
