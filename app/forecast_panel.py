"""The Forecast page's account of a forecast: its sentence, tables, charts and downloads."""

from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from app import text
from app.widgets import chart
from nextpp import exports, figures
from nextpp.analysis.forecasts import wording
from nextpp.exports import explanations, tables
from nextpp.exports.csep import placement
from nextpp.exports.record import UNOFFICIAL

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast

# Columns that wrap, where Streamlit's would only narrow.
_STYLE = """
.st-key-headline p {font-size: 1.15rem; max-width: 60rem}
.st-key-next [data-testid=stColumn] {min-width: min(22rem, 100%)}
"""


def headline(forecast: "Forecast") -> None:
    st.html(f"<style>{tables.STYLE}{_STYLE}</style>")
    st.subheader(forecast.title, anchor=False)
    st.container(key="headline").markdown(text.literal(wording.headline(forecast)))
    st.markdown(text.literal(wording.scope(forecast)))
    if forecast.notices:
        text.notices([" ".join(forecast.notices)])


def table(forecast: "Forecast") -> None:
    st.html(tables.forecast_tables(forecast))
    st.caption(text.literal(explanations.table_note(forecast)))
    with st.expander("Fitted parameters, method and record"):
        if not (fitted := explanations.parameters(forecast)).empty:
            st.html(tables.plain_table(fitted))
        st.markdown(text.literal(explanations.method(forecast)))
        st.html(tables.plain_table(explanations.origin(forecast), header=False))


def charts(forecast: "Forecast") -> None:
    words = explanations.charts(forecast)

    def show(name: str, **options: Any) -> None:
        chart(getattr(figures, name)(forecast, **options), name, text.literal(words[name].reading))

    st.subheader(words["fan"].heading, anchor=False)
    days = mark = None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(forecast.windows) > 1:
            names = {window.days: wording.length(forecast, window) for window in forecast.windows}
            days = st.radio("Show", list(names), wording.main_window(forecast), names.__getitem__, horizontal=True)
        if len(marks := forecast.windows[0].marks) > 1:
            mark = st.selectbox("Mark", list(marks), None, placeholder="All marks", width=300)
    show("fan", days=days, mark=mark)
    st.subheader(words["futures"].heading, anchor=False)
    show("futures", days=days)
    for column, name in zip(st.container(key="next").columns(2), ("next_time", "next_mark"), strict=True):
        with column:
            st.subheader(words[name].heading, anchor=False)
            show(name)


def downloads(forecast: "Forecast") -> None:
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
