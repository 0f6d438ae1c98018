"""The pages, in the order of the work."""

from pathlib import Path
from typing import NamedTuple

import streamlit as st
from streamlit.navigation.page import StreamlitPage

_FOLDER = Path(__file__).resolve().parents[1] / "pages"


class Page(NamedTuple):
    title: str
    icon: str

    def build(self) -> StreamlitPage:
        return st.Page(_FOLDER / f"{self.title.lower()}.py", title=self.title, icon=f":material/{self.icon}:")


PAGES = {
    page.title: page
    for page in (
        Page("Overview", "home"),
        Page("Data", "database"),
        Page("Train", "model_training"),
        Page("Intensity", "ssid_chart"),
        Page("Attention", "grid_on"),
        Page("Latent", "timeline"),
        Page("Forecast", "query_stats"),
        Page("Evaluate", "fact_check"),
        Page("Compare", "leaderboard"),
    )
}


def link(title: str, label: str) -> None:
    st.page_link(PAGES[title].build(), label=label)
