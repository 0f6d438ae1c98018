"""The dashboard's entry point: `streamlit run app/main.py`."""

import sys
from pathlib import Path

import streamlit as st

ROOT = Path(__file__).resolve().parents[1]
if str(ROOT) not in sys.path:
    sys.path.insert(0, str(ROOT))

from app import look  # noqa: E402
from app.navigation import PAGES  # noqa: E402

look.apply()
page = st.navigation([each.build() for each in PAGES.values()])

from app import sidebar, state, text  # noqa: E402  (the browser draws the frame while these load pandas)

with text.mistakes_shown():
    state.restore()
    sidebar.draw()
    page.run()
