"""Cross-attention beside self-attention, over training."""

import streamlit as st

from app import state
from app.widgets import chart, choose_window, note_if_untrained, remembered
from nextpp import figures
from nextpp.events.times import format_duration

st.title("Attention")
model, events = state.model_and_events()
note_if_untrained(model)
settings, best = model.settings, model.record.best.epoch
with st.container(horizontal=True):
    window = choose_window(events, "attention", [12, 24, 48, 96], usual=24)
    heads = {"Mean": None} | {str(head + 1): head for head in range(settings.heads)}
    head = heads[st.selectbox("Head", list(heads), **remembered("head"))]
    layer = settings.layers
    if settings.layers > 1:
        layer = st.selectbox("Self-attention layer", range(1, layer + 1), layer - 1, **remembered("layer"))

epoch = best
if len(model.epochs) > 1:
    names = {best: f"{best} (kept)", 0: "0 (untrained)"}
    epoch = st.select_slider(
        "After epoch", model.epochs, best, format_func=lambda number: names.get(number, str(number))
    )

maps = model.attention(events, epoch=epoch, **window)
chart(
    figures.attention(maps, layer=layer - 1, head=head),
    "attention",
    f"Each row shows how one event shares its attention among the last {settings.window} events, some of which may "
    f"come before this view. Cross-attention asks from the ODE's state "
    f"{format_duration(maps.elapsed, events.time_unit)} after the event."
    + (" The red outline is the largest earthquake." if events.seismic else ""),
)
if len(model.epochs) == 1:
    st.caption("This model has one epoch's weights. A model that was trained here can be stepped through its training.")
