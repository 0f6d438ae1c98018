"""Sample futures from an issue time, read them and export them."""

import streamlit as st

from app import forecast_form, forecast_panel, state
from app.jobs import background

st.title("Forecast")
model, events = state.model(adapting=True), state.events()
asked = forecast_form.draw(model.description, events.require_any())
arguments = forecast_form.arguments(asked, events.time_unit)

forecast = background(
    "forecast",
    (state.dataset().id, st.session_state.run, model.record.best.epoch, *asked.items()),
    lambda progress: model.forecast(events, **arguments, progress=progress),
    start=st.button("Sample futures", type="primary", icon=":material/play_arrow:"),
    label="Sampling futures…",
)
if forecast is None:
    st.caption("A forecast uses only the events before its issue time.")
else:
    forecast_panel.headline(forecast)
    forecast_panel.table(forecast)
    forecast_panel.downloads(forecast)
    forecast_panel.charts(forecast)
