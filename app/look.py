"""The page's frame: its logo, its style sheet, and the buttons that the browser serves alone."""

from typing import Literal

import streamlit as st

from nextpp.storage import bundled

_ASSETS = bundled("assets")


def apply() -> None:
    st.set_page_config(page_icon=str(_ASSETS / "icon.svg"), layout="wide")
    st.logo(str(_ASSETS / "logo.svg"), size="large", icon_image=str(_ASSETS / "icon.svg"))
    st.html(_ASSETS / "dashboard.css")
    script = (_ASSETS / "dashboard.js").read_text(encoding="utf-8")
    st.container(key="script").html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def browser_button(action: Literal["image", "link"], label: str) -> None:
    """dashboard.js does the action, whose name is also that of its icon."""
    inside = f'<i aria-hidden="true">{action}</i><span>{label}</span>'
    st.html(f'<button class="nextpp-action" data-action="{action}">{inside}</button>', width="content")
