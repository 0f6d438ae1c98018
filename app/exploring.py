"""What the Intensity, Attention and Latent pages share."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from app import state, text
from nextpp.events.catalog import Events

if TYPE_CHECKING:
    from nextpp.api import Model
    from nextpp.explorer import NetworkExplorer


class Subject(NamedTuple):
    model: "Model"
    events: Events
    explorer: "NetworkExplorer"


def subject() -> Subject:
    """The chosen model and events. Their explorer is shared by all pages and tabs, and keeps what it has computed."""
    model, events = state.model_and_events()
    return Subject(model, events, _explorer(state.identity(), model, events))


@st.cache_resource(max_entries=4, show_spinner=False)
def _explorer(identity: Hashable, _model: "Model", _events: Events) -> "NetworkExplorer":
    return _model.explore(_events)


def open_tab(page: str, *names: str) -> tuple[str, DeltaGenerator]:
    """Only the open tab is computed, and the link says which it is."""
    tabs = st.tabs(names, key=f"{page}-tab", on_change="rerun", bind="query-params")
    return next((name, tab) for name, tab in zip(names, tabs, strict=True) if tab.open)


def finding(sentences: str | Iterable[str]) -> None:
    """What this model shows on this data, set apart from the captions, which hold for any."""
    with st.container(border=True):
        for sentence in [sentences] if isinstance(sentences, str) else sentences:
            st.markdown(text.literal(sentence))
