"""The Data page's sources: an upload, a download or an example."""

from datetime import UTC, datetime

import streamlit as st

from app import state
from app.widgets import progress_bar
from nextpp.events.places import Circle, Region
from nextpp.runs.datasets import Dataset
from nextpp.sources.examples import EXAMPLES
from nextpp.sources.fdsn import PROVIDERS, Query


def draw() -> None:
    tabs = st.tabs(["Upload", "Download", "Examples"], key="source", on_change="rerun", bind="query-params")
    for tab, offer in zip(tabs, (_upload, _download, examples), strict=True):
        if tab.open:
            with tab:
                offer()


def _use(data: Dataset) -> None:
    state.choose_dataset(data)
    st.rerun()


def _upload() -> None:
    uploads = st.session_state.setdefault("uploads", 0)
    label = "Events in any common format. Several files are merged."
    files = st.file_uploader(label, accept_multiple_files=True, key=f"upload {uploads}")
    if not files:
        return
    st.session_state.uploads += 1  # a new key empties the uploader, so that the next upload replaces this one
    _use(Dataset.upload([(file.name, file.getvalue()) for file in files]))


def _download() -> None:
    with st.form("download", border=False):
        with st.container(horizontal=True):
            provider = st.selectbox("Service", list(PROVIDERS))
            start = st.text_input("Start (UTC)", f"{datetime.now(UTC).year - 10}-01-01")
            end = st.text_input("End (UTC)", placeholder="Now").strip()
            magnitude = st.number_input("Smallest magnitude", value=2.5, step=0.1)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            region = st.text_input("Box: west, east, south, north", placeholder="-124.5,-114,32.5,42").strip()
            circle = st.text_input("Or a circle: latitude, longitude, km", placeholder="35.8,-117.6,100").strip()
            asked = st.form_submit_button("Download", icon=":material/cloud_download:")
    if not asked:
        return
    area = (Region.parse(region) if region else None, Circle.parse(circle) if circle else None)
    _use(_fetch(f"{provider} from {start}", Query(start, end or None, *area, magnitude, provider)))


def examples() -> None:
    chosen = state.dataset().example
    with st.container(horizontal=True, gap="xsmall"):
        pressed = [
            name
            for name, example in EXAMPLES.items()
            if st.button(
                example.title,
                type="primary" if example is chosen else "secondary",
                icon=":material/cloud_download:" if example.query else None,
                help="Downloads it from the USGS, and keeps it for use offline." if example.query else None,
            )
        ]
    if pressed:
        query = EXAMPLES[pressed[0]].query
        _use(_fetch(pressed[0], query) if query else Dataset(pressed[0]))


def _fetch(name: str, query: Query) -> Dataset:
    with progress_bar("Downloading…") as progress:
        return Dataset.download(name, query, progress)
