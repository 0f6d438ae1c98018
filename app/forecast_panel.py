"""The Forecast page's account of a forecast: its sentence, tables, charts and downloads."""

from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from app import state, text
from app.widgets import NEXT_EVENT, chart, equations, remembered
from nextpp import exports, figures, glance
from nextpp.analysis.forecasts import wording
from nextpp.events.catalog import Events
from nextpp.exports import explanations, tables
from nextpp.exports.csep import placement
from nextpp.exports.record import UNOFFICIAL

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast
    from nextpp.api import Model

_SHORT_TABLE = 8
_STYLE = ".st-key-headline p {font-size: 1.15rem; max-width: 60rem}"


def preview(model: "Model", events: Events, arguments: dict[str, Any]) -> None:
    """Until the forecast is asked for. It has no table or export, so that it cannot be published by mistake."""
    sketch = _preview(state.identity(), arguments | {"futures": None}, model, events)
    st.subheader("A quick look", anchor=False)
    st.markdown(
        f"{text.literal(sketch.title)}, knowing only the events before then. {text.literal(wording.scope(sketch))} "
        "Press **Sample futures** for the full forecast, with its probabilities, its baseline and its exports."
    )
    cut = f" {sketch.capped_futures} of the futures were cut short at {sketch.provenance.max_events:,} events."
    reading = explanations.charts(sketch)["fan"].reading + cut * bool(sketch.capped_futures)
    law = sketch.description.law
    chart(figures.fan(sketch), "preview", text.literal(f"It counts from M{law.mc:g}. {reading}" if law else reading))


@st.cache_resource(max_entries=16, show_spinner="Sampling a few futures…")
def _preview(identity: Hashable, arguments: dict[str, Any], _model: "Model", _events: Events) -> "Forecast":
    return glance.preview(_model, _events, **arguments)


def headline(forecast: "Forecast") -> None:
    st.html(f"<style>{tables.STYLE}{_STYLE}</style>")
    st.subheader(forecast.title, anchor=False)
    st.container(key="headline").markdown(text.literal(wording.headline(forecast)))
    st.markdown(text.literal(wording.scope(forecast)))
    if forecast.notices:
        text.notices([" ".join(forecast.notices)])


def results(forecast: "Forecast") -> None:
    """The tables come first, unless their many marks would bury the charts."""
    short = len(forecast.windows[0].marks) <= _SHORT_TABLE
    for part in (_table, _downloads, _charts) if short else (_downloads, _charts, _table):
        part(forecast)


def _table(forecast: "Forecast") -> None:
    st.html(tables.forecast_tables(forecast))
    st.caption(text.literal(explanations.table_note(forecast)))
    with st.expander("Fitted parameters, method and record"):
        if not (fitted := explanations.parameters(forecast)).empty:
            st.html(tables.plain_table(fitted))
        st.markdown(text.literal(explanations.method(forecast)))
        st.html(tables.plain_table(explanations.origin(forecast), header=False))


def _charts(forecast: "Forecast") -> None:
    words = explanations.charts(forecast)

    def show(name: str, **options: Any) -> None:
        chart(getattr(figures, name)(forecast, **options), name, text.literal(words[name].reading))

    st.subheader(words["fan"].heading, anchor=False)
    days = mark = None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(forecast.windows) > 1:
            names = {window.days: wording.length(forecast, window) for window in forecast.windows}
            usual, kept = wording.main_window(forecast), remembered("window shown")
            days = st.radio("Show", list(names), usual, names.__getitem__, horizontal=True, **kept)
        if len(marks := forecast.windows[0].marks) > 1:
            mark = st.selectbox(
                "Mark", list(marks), None, placeholder="All marks", width=300, **remembered("mark shown")
            )
    show("fan", days=days, mark=mark)
    st.subheader(words["futures"].heading, anchor=False)
    show("futures", days=days)
    about_next = ["next_time", "next_mark"] if len(forecast.description.marks) > 1 else ["next_time"]
    for column, name in zip(st.columns(len(about_next), gap="medium"), about_next, strict=True):
        with column:
            st.subheader(words[name].heading, anchor=False)
            show(name)


def method() -> None:
    equations(
        NEXT_EVENT,
        r"P(m_{k+1} = m) = \frac{\lambda(t_{k+1}, m)}{\lambda(t_{k+1})}",
        note=r"A future draws the time of its next event by the first line and its mark $m$ by the second, adds the "
        r"event to its history $\mathcal{H}$, and goes on. Ranges are quantiles of the futures' counts.",
    )


def _downloads(forecast: "Forecast") -> None:
    """Each file is made only when it is asked for."""
    seismic = forecast.description.law is not None
    offered = {name: kind for name, kind in exports.FORMATS.items() if seismic or not kind.seismic}
    refusals = {name: reason for name in offered if (reason := exports.refusal(forecast, name))}
    st.subheader("Download", anchor=False)
    with st.container(horizontal=True):
        for name, kind in offered.items():
            st.download_button(
                kind.title,
                partial(exports.forecast_bytes, forecast, name),
                kind.file_name,
                kind.media_type,
                icon=":material/download:",
                on_click="ignore",
                disabled=name in refusals,
            )
    notes = ["Each file records the data's hash, the filters, the model, the seed and the version."]
    if seismic:
        notes += [UNOFFICIAL, *[placement(forecast).notice] * ("csep" not in refusals), *refusals.values()]
    st.caption(text.literal(" ".join(notes)))
