"""The Data page's controls for how to read and filter the events."""

from dataclasses import replace
from typing import Any

import streamlit as st

from app import state, text
from nextpp.events.catalog import Events
from nextpp.events.filters import applies
from nextpp.events.options import CHOSEN_ROLES, DATE_ORDERS, NO_COLUMN, TIME_UNITS, ReadOptions

_MEANINGS = {
    "date": "Only if the date stands apart from the time of day.",
    "mark": "The kind of each event, such as a status or an error code. Choose `none` if all are of one kind.",
    "sequence": "What splits the rows into separate histories, such as a ticket or a machine. Choose `none` for one "
    "stream of all the events.",
    "type": "What tells earthquakes from blasts and other events.",
}


def change(**options: Any) -> None:
    """Read the chosen data again with some options changed. A blank field sets none."""
    typed = {name: (value.strip() if isinstance(value, str) else value) for name, value in options.items()}
    data = state.dataset()
    given: dict[str, Any] = {name: None if value == "" or value is False else value for name, value in typed.items()}
    state.choose_dataset(replace(data, options=replace(data.options, **given)))
    st.rerun()


def filters(events: Events | None) -> None:
    """Offers the filters that these events allow, and any that is set, so that it can be cleared."""
    current = state.dataset().options
    given: dict[str, Any] = {}

    def offered(name: str) -> bool:
        return name in current.filters or (events is not None and applies(name, events.table))

    def words(name: str, label: str, hint: str) -> None:
        if offered(name):
            given[name] = st.text_input(label, str(getattr(current, name) or ""), placeholder=hint)

    def number(name: str, label: str, hint: str, step: float) -> None:
        if offered(name):
            given[name] = st.number_input(label, value=getattr(current, name), step=step, placeholder=hint)

    if events is None and not current.filters:
        return
    with st.form(f"filters:{state.dataset().id}", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            words("region", "Region: west, east, south, north", "Everywhere")
            words("start", "From", "The first event")
            words("end", "Until", "The last event")
            number("mc", "Smallest magnitude", "Estimated", 0.1)
            applied = st.form_submit_button("Apply")
        if events is None or events.seismic:
            with st.expander("More filters"):
                with st.container(horizontal=True):
                    words("circle", "Circle: latitude, longitude, km", "Everywhere")
                    number("min_depth", "Shallowest (km)", "Any", 1.0)
                    number("max_depth", "Deepest (km)", "Any", 1.0)
                    number("max_magnitude", "Largest magnitude", "Any", 0.1)
                with st.container(horizontal=True, vertical_alignment="center"):
                    given["keep_all_types"] = st.checkbox("Keep blasts and other types", bool(current.keep_all_types))
                    given["drop_near_duplicates"] = st.checkbox(
                        "Drop near-duplicates", bool(current.drop_near_duplicates)
                    )
                    applied |= st.form_submit_button("Apply these too")
    if applied:
        change(**given)


def columns(events: Events | None) -> None:
    """The file's first rows, and the guess of each column's role. It opens by itself when the file cannot be read."""
    data = state.dataset()
    panel = st.expander("Columns and times", events is None, key=f"columns:{data.id}", on_change="rerun")
    if not panel.open:
        return
    with panel:
        preview = state.preview()
        if preview is not None:
            st.dataframe(preview)
        with st.form(f"reading:{data.id}", border=False):
            header = [] if preview is None else [name for name in preview.columns if name]
            given = _roles(data.options, header, events.source.columns if events else {}) | _times(data.options)
            submitted = st.form_submit_button("Read again")
        if submitted:
            with text.mistakes_shown():
                change(**given)


def _roles(current: ReadOptions, header: list[str], guesses: dict[str, str]) -> dict[str, str | None]:
    given = {}
    for index, role in enumerate(CHOSEN_ROLES if header else ()):
        if index % 5 == 0:
            row = st.container(horizontal=True)
        with row:
            guess = f"Guess: {guesses[role]}" if role in guesses else "Guess"
            choices = header if role == "time" else [*header, NO_COLUMN]
            name = f"{role}_column"
            given[name] = _choose(f"{role.title()} column", choices, getattr(current, name), guess, _MEANINGS.get(role))
    return given


def _times(current: ReadOptions) -> dict[str, str | None]:
    with st.container(horizontal=True):
        return {
            "timezone": st.text_input("Time zone", current.timezone or "", placeholder="UTC, or such as Asia/Tokyo"),
            "date_order": _choose("Date order", list(DATE_ORDERS), current.date_order, "Guess"),
            "time_format": st.text_input(
                "Date format", current.time_format or "", placeholder="Guess, or such as %y%m%d"
            ),
            "encoding": st.text_input("Encoding", current.encoding or "", placeholder="Guess, or such as cp1252"),
            "time_unit": _choose("Unit of numeric times", list(TIME_UNITS), current.time_unit, "Guess"),
        }


def _choose(label: str, choices: list[str], chosen: str | None, guess: str, meaning: str | None = None) -> str | None:
    listed = ["", *choices]
    index = listed.index(chosen) if chosen in choices else 0
    return st.selectbox(label, listed, index, format_func=lambda choice: choice or guess, help=meaning)
