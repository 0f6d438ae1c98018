"""The page's frame: its logo, its style sheet, and the buttons that the browser serves alone."""

from functools import cache
from pathlib import Path
from typing import Literal

import streamlit as st

from nextpp.storage import bundled

_ASSETS = bundled("assets")


def apply() -> None:
    st.set_page_config(page_icon=str(_ASSETS / "icon.svg"), layout="wide")
    st.logo(str(_ASSETS / "logo.svg"), size="large", icon_image=str(_ASSETS / "icon.svg"))
    st.html(_ASSETS / "dashboard.css")
    script = (_ASSETS / "dashboard.js").read_text(encoding="utf-8") + _early_plotly()
    st.container(key="script").html(f"<script>{script}</script>", unsafe_allow_javascript=True)


@cache
def _early_plotly() -> str:
    """Streamlit fetches its 5 MB of Plotly only when a chart arrives. This has it done while the server imports."""
    folder = Path(st.__file__).parent / "static" / "static" / "js"
    return "".join(f'import("./static/js/{path.name}").catch(() => {{}});' for path in folder.glob("PlotlyChart.*.js"))


def browser_button(action: Literal["image", "link"], label: str) -> None:
    """dashboard.js does the action, whose name is also that of its icon."""
    inside = f'<i aria-hidden="true">{action}</i><span>{label}</span>'
    st.html(f'<button class="nextpp-action" data-action="{action}">{inside}</button>', width="content")
