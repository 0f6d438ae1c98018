"""The Data page's sources: an upload, a download or an example."""

from datetime import UTC, datetime

import streamlit as st

from app import state
from app.widgets import progress_bar
from nextpp.events.places import Circle, Region
from nextpp.runs.datasets import Dataset
from nextpp.sources.examples import DOWNLOADS, EXAMPLES
from nextpp.sources.fdsn import PROVIDERS, Query

_LABELS = {
    "synthetic-aftershocks": "Simulated aftershocks",
    "synthetic-log": "Simulated alarm log",
    "olancha-2009": "Olancha, California, 2009",
    "california-since-1995": "California since 1995",
}


def draw() -> None:
    tabs = st.tabs(["Upload", "Download", "Examples"], key="source", on_change="rerun")
    for tab, offer in zip(tabs, (_upload, _download, _examples), strict=True):
        if tab.open:
            with tab:
                chosen = offer()
            if chosen:
                state.choose_dataset(chosen)
                st.rerun()


def _upload() -> Dataset | None:
    uploads = st.session_state.setdefault("uploads", 0)
    label = "Events in any common format. Several files are merged."
    files = st.file_uploader(label, accept_multiple_files=True, key=f"upload {uploads}")
    if not files:
        return None
    st.session_state.uploads += 1  # a new key empties the uploader, so that the next upload replaces this one
    return Dataset.upload([(file.name, file.getvalue()) for file in files])


def _download() -> Dataset | None:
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
        return None
    area = (Region.parse(region) if region else None, Circle.parse(circle) if circle else None)
    return _fetch(f"{provider} from {start}", Query(start, end or None, *area, magnitude, provider))


def _examples() -> Dataset | None:
    with st.container(horizontal=True):
        pressed = [
            name
            for name in EXAMPLES
            if st.button(_LABELS[name], icon=":material/cloud_download:" if name in DOWNLOADS else None)
        ]
    st.caption("The real catalogs are downloaded from USGS, and kept for use offline.")
    if not pressed:
        return None
    return _fetch(pressed[0], DOWNLOADS[pressed[0]]) if pressed[0] in DOWNLOADS else Dataset(pressed[0])


def _fetch(name: str, query: Query) -> Dataset:
    with progress_bar("Downloading…") as progress:
        return Dataset.download(name, query, progress)
