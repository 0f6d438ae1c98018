"""The dashboard's entry point: `streamlit run app/main.py`."""

import sys
from pathlib import Path

import streamlit as st

ROOT = Path(__file__).resolve().parents[1]
if str(ROOT) not in sys.path:
    sys.path.insert(0, str(ROOT))

from app import sidebar, state, text  # noqa: E402
from app.navigation import PAGES  # noqa: E402

st.set_page_config(page_icon=str(ROOT / "assets" / "icon.svg"), layout="wide")
st.logo(str(ROOT / "assets" / "logo.svg"), size="large", icon_image=str(ROOT / "assets" / "icon.svg"))
st.html("<style>[data-testid='stMainBlockContainer'] {padding: 3.5rem 2.5rem 4rem; max-width: 1400px}</style>")
page = st.navigation([each.build() for each in PAGES.values()])
with text.mistakes_shown():
    state.restore()
    sidebar.draw()
    page.run()
