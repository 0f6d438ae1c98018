"""Sample futures from an issue time."""

import streamlit as st

from app import state, text
from app.widgets import chart, choose_issue_time, choose_sequence, progress_bar, remembered
from nextpp import figures
from nextpp.analysis.forecasts.request import usual_days
from nextpp.events.options import parse_days
from nextpp.events.times import UNITS_A_DAY
from nextpp.limits import MAX_FUTURES

st.title("Forecast")
model, events = state.model_and_events()
with st.container(horizontal=True):
    sequence = choose_sequence(events)
    at = choose_issue_time(events.sequence(sequence))
    unit = "days" if events.time_unit in UNITS_A_DAY else events.time_unit
    usual = ", ".join(f"{length:g}" for length in usual_days(model.description))
    days = st.text_input(f"Windows, in {unit}", usual, **remembered("days"))
    futures = st.number_input("Futures", 1, MAX_FUTURES, 1_000, 500, **remembered("futures"))
    seed = st.number_input("Seed", 0, 2**32 - 1, 0, **remembered("forecast seed"))

request = (state.dataset().id, st.session_state.run, model.record.best.epoch, sequence, at, days, futures, seed)
if st.button("Sample futures", type="primary", icon=":material/play_arrow:"):
    with progress_bar("Sampling futures…") as progress:
        result = model.forecast(
            state.events(),
            at=at,
            days=parse_days(days),
            futures=futures,
            seed=seed,
            sequence=sequence,
            progress=progress,
        )
    st.session_state.forecast = request, result
answered, forecast = st.session_state.get("forecast", (None, None))
if answered != request:
    st.caption("A forecast uses only the events before its issue time.")
    st.stop()

st.subheader(forecast.title, anchor=False)
text.notices(forecast.notices)
left, right = st.columns(2)
with left:
    caption = "How many events to expect by each time. The ranges leave out doubt about the model itself."
    chart(figures.fan(forecast), "fan", caption)
right.dataframe(forecast.table(), hide_index=True, height=min(440, 38 + 28 * len(forecast.table())), row_height=28)
chart(figures.futures(forecast), "futures", "Each row is one way that things could go on.")
