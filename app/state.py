"""The chosen data and model. They follow the user across pages, and the address holds them across a reload."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

import nextpp
from app import navigation, text
from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.survey import Survey, inspect
from nextpp.runs import pairing
from nextpp.runs.datasets import Dataset
from nextpp.runs.folder import Run
from nextpp.runs.library import find_model
from nextpp.sources.examples import FIGURE_ONE

if TYPE_CHECKING:
    from nextpp.api import Model

OPENING = (FIGURE_ONE, "earthquake")  # the data and the model of a new tab, which also stand in for a missing model


def restore() -> None:
    """A new session takes its choices from the address alone, so no tab depends on what another has done."""
    st.session_state.standing_in = False
    if "dataset" not in st.session_state:
        st.session_state.run = st.query_params.get("model")
        try:
            st.session_state.dataset = Dataset.find(st.query_params.get("data", FIGURE_ONE))
        except NextppError:
            st.session_state.dataset, st.session_state.run = Dataset(FIGURE_ONE), None
            st.toast("The data in this link is not stored on this computer.", duration="long")
        if st.session_state.run is None:
            _choose_usual_model()
    if st.session_state.run is not None and run() is None:
        st.toast("That model has been deleted, or is not stored on this computer.", duration="long")
        _choose_usual_model()
    _publish()


def _publish() -> None:
    wanted = {"data": dataset().id, "model": st.session_state.run}
    for name, value in wanted.items():
        if value is None:
            st.query_params.pop(name, None)
        elif st.query_params.get(name) != value:
            st.query_params[name] = value


def dataset() -> Dataset:
    return Dataset(OPENING[0]) if st.session_state.standing_in else st.session_state.dataset


def run() -> Run | None:
    return find_model(OPENING[1] if st.session_state.standing_in else st.session_state.run)


def identity() -> tuple[str, str | None, int]:
    """Names the data and the model's weights, for a result that depends on both."""
    chosen = run()
    return dataset().id, chosen.path.name if chosen else None, len(chosen.record.epochs) if chosen else 0


def choose_dataset(data: Dataset) -> None:
    """Use this data, with the model that usually goes with it."""
    data.save()
    st.session_state.dataset, st.session_state.standing_in = data, False
    _choose_usual_model(run())


def _choose_usual_model(current: Run | None = None) -> None:
    usual = pairing.usual_model(dataset(), readable_events(), current)
    st.session_state.run = usual and usual.path.name


def choose_run(chosen: Run) -> None:
    """Use this model on the chosen data; or, if it does not suit that, on its own."""
    st.session_state.run, st.session_state.standing_in = chosen.path.name, False
    if not pairing.suits(chosen, readable_events()):
        choose_run_with_its_data(chosen)


def choose_run_with_its_data(chosen: Run) -> None:
    st.session_state.run = chosen.path.name
    st.session_state.dataset = pairing.usual_data(chosen) or st.session_state.dataset


def forget(deleted: Run) -> None:
    if st.session_state.run == deleted.path.name:
        _choose_usual_model()


def events() -> Events:
    return _read(dataset().id, dataset())


def readable_events() -> Events | None:
    with suppress(NextppError, OSError):  # the Data page says why they cannot be read
        return events()
    return None


@st.cache_resource(max_entries=6, show_spinner="Reading the events…")
def _read(identifier: str, _data: Dataset) -> Events:
    return _data.read()


def survey() -> Survey:
    return _survey(dataset().id, events())


@st.cache_resource(max_entries=4, show_spinner=False)
def _survey(identifier: str, _events: Events) -> Survey:
    return inspect(_events)


def preview() -> pd.DataFrame | None:
    return _preview(dataset().id, dataset())


@st.cache_resource(max_entries=4, show_spinner=False)
def _preview(identifier: str, _data: Dataset) -> pd.DataFrame | None:
    with suppress(NextppError):  # the page already says why the file cannot be opened
        return _data.preview()
    return None


def usable_run(adapting: bool = False) -> Run:
    """The chosen run. If it cannot serve, the page says why, and the opening example stands in for the rest of it.

    `adapting` is for a forecast, which fits the model to another area or completeness.
    """
    if obstacle := _obstacle(adapting):
        with st.container(key="stand-in"):
            st.warning(
                text.message(f"{obstacle} Meanwhile, this page shows the paper's example."), icon=":material/info:"
            )
            page = "Train" if readable_events() else "Data"
            navigation.link(page, f"Go to {page}")
        st.session_state.standing_in = True
    if (chosen := run()) is None:
        raise NextppError("The bundled models are missing or damaged. Install NEXTPP again, or train a model.")
    if chosen.status.active:
        st.caption("Training is still going on. This is its best model so far.")
    return chosen


def _obstacle(adapting: bool) -> str | None:
    chosen = run()
    try:
        own = events().require_any()
        if chosen is None:
            return f"No stored model suits {dataset().title}. Train one, or upload one."
        if chosen.ahead and not chosen.model_path.exists():
            return "This run is waiting its turn to train."
        if not chosen.model_path.exists():
            return "Training has only just begun." if chosen.status.active else "The chosen run has no model."
        if not chosen.bundled:  # the opening view is drawn without loading its model
            load(chosen)
        if adapting and chosen.plan.description.law:
            chosen.plan.description.check_kind(own)
        else:
            _conformed(dataset().id, chosen.path, own)
    except NextppError as mistake:
        return f"{dataset().title} cannot be shown. {mistake}"
    return None


@st.cache_resource(max_entries=6, show_spinner=False)
def _conformed(identifier: str, path: Path, _events: Events) -> Events:
    return Run(path).plan.description.conform(_events)


def load(chosen: Run) -> "Model":
    """Its best model so far."""
    return _load(chosen.path, len(chosen.record.epochs))


def model(adapting: bool = False) -> "Model":
    """Call this before anything else here, since it may change the data too: see `usable_run`."""
    return load(usable_run(adapting))


def model_and_events() -> tuple["Model", Events]:
    """The model, and the events that pass its filters."""
    chosen = usable_run()
    kept, own = _conformed(dataset().id, chosen.path, events()), events()
    if len(kept) < len(own) and chosen.plan.dataset != dataset().id:
        reasons = "; ".join(reason for reason in kept.report.dropped if reason not in own.report.dropped)
        st.caption(
            text.literal(f"The model's filters keep {len(kept):,} of these {len(own):,} events. Left out: {reasons}.")
        )
    return load(chosen), kept


@st.cache_resource(max_entries=6, show_spinner="Loading the model…")
def _load(path: Path, epochs: int) -> "Model":
    return nextpp.load(path)
