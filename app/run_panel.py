"""A run's progress and results. All of it is read from the run folder, so any session can show it."""

from pathlib import Path

import streamlit as st

from app import navigation, text
from app.widgets import LOG_LIKELIHOOD, chart, equations
from nextpp import figures
from nextpp.runs import library
from nextpp.runs.folder import Run, Status


def draw(run: Run) -> None:
    if run.active:
        _progress(run, len(run.readable_record.epochs))
        _curves(run)
    else:
        _ended(run)


@st.fragment(run_every=1)
def _progress(run: Run, epochs_drawn: int) -> None:
    """Redraws itself every second, and the whole page only when there is a new epoch to draw."""
    status = run.status
    if not status.active or len(run.readable_record.epochs) != epochs_drawn:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(status.progress.fraction if status.progress else 0.0, _doing(run, status))
        _stop_button(run, status, "stop the run")
    st.caption("Training carries on if you leave this page, reload it or restart the server.")


def queue(shown: Run | None) -> None:
    """Every tab's trainings, unless the only one is the run that the page shows."""
    paths = [run.path for run in library.queue()]
    if paths and not (shown and paths == [shown.path]):
        _queue(shown, paths)


@st.fragment(run_every=1)
def _queue(shown: Run | None, drawn: list[Path]) -> None:
    """Redraws the whole page only when a run joins or leaves."""
    runs = library.queue()
    if [run.path for run in runs] != drawn:
        st.rerun()
    with st.container(border=True, key="queue", gap="small"):
        st.markdown("**Queue** :gray[· one model trains at a time]")
        for place, run in enumerate(runs, 1):
            status = run.status
            own = " (shown below)" if shown and run.path == shown.path else ""
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{place}. {run.title} · seed {run.plan.settings.seed}{own}", width="stretch")
                st.caption(_doing(run, status), width="content")
                _stop_button(run, status, f"stop {run.path.name}")


def _doing(run: Run, status: Status) -> str:
    if run.stop_path.exists() or not status.active:
        return "Stopping…"
    return status.message if status.state == "waiting" else str(status.progress or "Starting…")


def _stop_button(run: Run, status: Status, key: str) -> None:
    label, icon = ("Cancel", ":material/close:") if status.state == "waiting" else ("Stop", ":material/stop:")
    st.button(label, key, icon=icon, on_click=run.request_stop, disabled=run.stop_path.exists(), width=110)


def _ended(run: Run) -> None:
    status = run.status
    show = {"finished": st.success, "failed": st.error, "damaged": st.error}.get(status.state, st.warning)
    show(text.literal(status.message))
    with st.container(horizontal=True, vertical_alignment="center"):
        if run.resumable and st.button("Resume", type="primary", icon=":material/resume:"):
            library.resume_training(run)
            st.rerun()
        if run.model_path.is_file():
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
    record = run.readable_record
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
