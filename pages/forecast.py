"""Sample futures from an issue time, read them and export them."""

from contextlib import nullcontext, suppress

import streamlit as st

from app import forecast_form, forecast_panel, state
from app.jobs import background, was_started
from nextpp.errors import NextppError

st.title("Forecast")
model, events = state.model(adapting=True), state.events()
asked = forecast_form.draw(model.description, events.require_any())
arguments = forecast_form.arguments(asked, events.time_unit)

request = (state.identity()[:2], model.record.best.epoch, *asked.items())
forecast = background(
    "forecast",
    request,
    lambda progress: model.forecast(events, **arguments, progress=progress),
    start=st.button("Sample futures", type="primary", icon=":material/play_arrow:"),
    label="Sampling futures…",
    linked=True,
)
if forecast is None:
    with suppress(NextppError) if was_started("forecast", request) else nullcontext():  # the job says why it failed
        forecast_panel.preview(model, events, arguments)
else:
    forecast_panel.headline(forecast)
    forecast_panel.results(forecast)
forecast_panel.method()
