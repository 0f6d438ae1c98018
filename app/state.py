"""The chosen data and model. They follow the user across pages, and the address holds them across a reload."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

import nextpp
from app import navigation
from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.survey import Survey, inspect
from nextpp.runs.datasets import Dataset
from nextpp.runs.folder import Run
from nextpp.runs.library import all_runs
from nextpp.sources.examples import EXAMPLES

if TYPE_CHECKING:
    from nextpp.api import Model


def restore() -> None:
    """A new session takes its choices from the address, or else the data used last and its newest model."""
    if "dataset" not in st.session_state:
        st.session_state.dataset = Dataset.latest() or Dataset(next(iter(EXAMPLES)))
        with suppress(NextppError):
            st.session_state.dataset = Dataset.find(st.query_params.get("data"))
        runs, linked = all_runs(), st.query_params.get("model")
        st.session_state.run = linked if linked in runs else _newest_run_on(dataset())
    _publish()


def _publish() -> None:
    wanted = {"data": dataset().id, "model": st.session_state.run}
    for name, value in wanted.items():
        if value is None:
            st.query_params.pop(name, None)
        elif st.query_params.get(name) != value:
            st.query_params[name] = value


def _newest_run_on(data: Dataset) -> str | None:
    return next((name for name, run in all_runs().items() if run.plan.dataset == data.id), None)


def dataset() -> Dataset:
    return st.session_state.dataset


def choose_dataset(data: Dataset) -> None:
    """Use this data, with the newest model trained on it. If there is none, a model that suits it stays chosen."""
    data.save()
    current = run()
    st.session_state.dataset = data
    st.session_state.run = _newest_run_on(data)
    if current and not run() and (current.plan.imported or (not current.status.active and _suits(current))):
        st.session_state.run = current.path.name


def run() -> Run | None:
    return all_runs().get(st.session_state.run)


def choose_run(chosen: Run) -> None:
    """Use this model on the chosen data; or, if it does not suit that, on the data that it was trained on."""
    st.session_state.run = chosen.path.name
    if not _suits(chosen):
        return_to_training_data()


def training_data() -> Dataset | None:
    """What the chosen model was trained on, if that is stored here."""
    with suppress(NextppError):
        return Dataset.find(chosen.plan.dataset) if (chosen := run()) else None
    return None


def return_to_training_data() -> None:
    st.session_state.dataset = training_data() or dataset()


def _suits(chosen: Run) -> bool:
    """Whether it can forecast the chosen data. Another area or completeness is no obstacle, but unknown marks are."""
    description = chosen.plan.description
    try:
        (description.check_kind if description.law else description.conform)(events())
    except (NextppError, OSError):
        return False
    return True


def events() -> Events:
    return _read(dataset().id, dataset())


@st.cache_resource(max_entries=4, show_spinner="Reading the events…")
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


def model() -> "Model":
    """The chosen run's best model so far. Without one, the page ends here with the way to get one."""
    chosen = run()
    if chosen is None or not chosen.model_path.exists():
        waiting = chosen is not None and chosen.status.active
        stored = " Any stored model can be chosen in the sidebar." if all_runs() else ""
        st.info("Training has only just begun." if waiting else f"This page needs a model.{stored}")
        navigation.link("Train", "Watch it train" if waiting else "Train one, or upload one")
        st.stop()
    if chosen.status.active:
        st.caption("Training is still going on. This is its best model so far.")
    return _load(chosen.path, len(chosen.record.epochs))


def model_and_events() -> tuple["Model", Events]:
    """The model, and the events that pass its filters."""
    chosen = model()
    return chosen, chosen.description.conform(events())


@st.cache_resource(max_entries=4, show_spinner="Loading the model…")
def _load(path: Path, epochs: int) -> "Model":
    return nextpp.load(path)
