"""The Data page's controls: where the events come from, and how to read and filter them."""

from dataclasses import replace
from typing import Any

import streamlit as st

from app import state
from nextpp.events.catalog import Events
from nextpp.events.options import DATE_ORDERS, TIME_UNITS, ReadOptions
from nextpp.runs.datasets import Dataset
from nextpp.sources.examples import EXAMPLES

_COLUMNS = ("time", "date", "magnitude", "mark", "sequence")


def source() -> None:
    upload, example = st.columns([2, 1])
    # A new key empties the uploader once its files are stored, so that the next upload replaces them.
    uploads = st.session_state.setdefault("uploads", 0)
    files = upload.file_uploader(
        "A USGS catalog, any event CSV, or a benchmark's train, dev and test files",
        accept_multiple_files=True,
        key=f"upload {uploads}",
    )
    name = example.selectbox("Or an example", list(EXAMPLES), None, placeholder="Choose one", key=f"example {uploads}")
    if files or name:
        state.choose_dataset(Dataset(name) if name else Dataset.upload({file.name: file.getvalue() for file in files}))
        st.session_state.uploads += 1
        st.rerun()


def options(events: Events | None) -> None:
    """Without events, the file could not be read, and every control is offered."""
    data = state.dataset()
    given: dict[str, Any] = {}
    with st.form(f"options:{data.id}", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if events is None or events.located:
                hint = "Everywhere. For California: -124.5,-114,32.5,42"
                given["region"] = st.text_input(
                    "Region: west, east, south, north", str(data.options.region or ""), placeholder=hint
                )
            if events is None or events.seismic:
                given["mc"] = st.number_input(
                    "Completeness magnitude",
                    value=data.options.mc,
                    step=0.1,
                    placeholder="Estimated in training",
                    help="Smaller events are left out. Without one, it is estimated from the training rows.",
                )
            applied = bool(given) and st.form_submit_button("Apply")
        with st.expander("Columns and times", expanded=events is None):
            given |= _reading(data.options)
            applied |= st.form_submit_button("Read again")
    if applied:
        typed: dict[str, Any] = {
            name: (value.strip() or None) if isinstance(value, str) else value for name, value in given.items()
        }
        state.choose_dataset(replace(data, options=ReadOptions(**typed)))
        st.rerun()


def _reading(current: ReadOptions) -> dict[str, str | None]:
    given: dict[str, str | None] = {}
    for column, role in zip(st.columns(len(_COLUMNS)), _COLUMNS, strict=True):
        name = f"{role}_column"
        given[name] = column.text_input(f"{role.title()} column", getattr(current, name) or "", placeholder="Guessed")
    zone, order, unit = st.columns(3)
    given["timezone"] = zone.text_input("Time zone", current.timezone or "", placeholder="UTC")
    for column, label, name, choices in (
        (order, "Date order", "date_order", DATE_ORDERS),
        (unit, "Time unit", "time_unit", TIME_UNITS),
    ):
        listed = [None, *choices]
        given[name] = column.selectbox(
            label,
            listed,
            listed.index(getattr(current, name)),
            format_func=lambda choice: choice or "Guessed",
            placeholder="Guessed",
        )
    return given
