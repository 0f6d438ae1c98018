"""A run's progress and results. All of it is read from the run folder, so any session can show it."""

import streamlit as st

from app import navigation, text
from app.widgets import LOG_LIKELIHOOD, chart, equations
from nextpp import figures
from nextpp.runs.folder import Run
from nextpp.runs.worker import launch


def draw(run: Run) -> None:
    if run.status.active:
        _progress(run, len(run.record.epochs))
        _curves(run)
    else:
        _ended(run)


@st.fragment(run_every=1)
def _progress(run: Run, epochs_drawn: int) -> None:
    """Redraws itself every second, and the whole page only when there is a new epoch to draw."""
    status = run.status
    if not status.active or len(run.record.epochs) != epochs_drawn:
        st.rerun()
    stopping, progress = run.stop_path.exists(), status.progress
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(progress.fraction if progress else 0.0, "Stopping…" if stopping else str(progress or "Starting…"))
        st.button("Stop", icon=":material/stop:", on_click=run.request_stop, disabled=stopping)
    st.caption("Training carries on if you leave this page, reload it or restart the server.")


def _ended(run: Run) -> None:
    status = run.status
    {"finished": st.success, "failed": st.error}.get(status.state, st.warning)(text.literal(status.message))
    with st.container(horizontal=True, vertical_alignment="center"):
        if run.resumable and st.button("Resume", type="primary", icon=":material/resume:"):
            launch(run)
            st.rerun()
        if run.model_path.exists():
            st.download_button(
                "Download the model",
                run.model_path.read_bytes(),
                f"nextpp-{run.path.name}.safetensors",
                icon=":material/download:",
                on_click="ignore",
            )
            navigation.link("Intensity", "See its intensity")
            navigation.link("Forecast", "Sample futures")
            navigation.link("Evaluate", "Score it against the baselines")
    _curves(run)


def _curves(run: Run) -> None:
    record = run.record
    if not record.epochs:
        return
    history = record.frame()
    left, right = st.columns(2, gap="medium")
    with left:
        chart(
            figures.validation(history),
            "validation",
            "How well the model predicts events that it did not train on. Higher is better.",
        )
    with right:
        chart(figures.tau(history), "tau", "How much noise each event's latent state carries in training.")
    chart(figures.losses(history), "losses", "The three terms of the loss on training events, before their weights.")
    equations(
        LOG_LIKELIHOOD,
        r"\mathcal{L} = \mathcal{L}_{\text{likelihood}} + w_1 \mathcal{L}_{\text{KL}} + "
        r"w_2 \mathcal{L}_{\text{continuity}}",
        note="The score rewards a high rate where an event came, and a low one where none did. The Latent page gives "
        "each term of the loss.",
    )
