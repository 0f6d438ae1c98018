"""A study's progress and results. All of it is read from the study's folder, so any session can show it."""

from functools import partial

import pandas as pd
import streamlit as st

from app import text
from app.widgets import chart
from nextpp import figures
from nextpp.exports.studies import FILES
from nextpp.runs.studies import library
from nextpp.runs.studies.folder import StudyFolder
from nextpp.runs.studies.results import Study
from nextpp.runs.studies.tables import HEADINGS

_HOW_TO_READ = {
    "The choice, on the test split": "The settings with the best mean on validation. No others' test scores are shown.",
    "The paper's claims": "Tested without the look-ahead. A claim is not shown when the difference is within what the "
    "seeds allow (Welch's t-test, at 5%), and always with one seed.",
}


def choose(studies: dict[str, StudyFolder]) -> StudyFolder:
    """The address holds the choice."""
    titles = {}
    for name, folder in studies.items():
        seeds = folder.plan.design.seeds
        details = f"{seeds} seed{'s' * (seeds > 1)}" + ", bundled" * library.is_bundled(folder)
        titles[name] = f"{folder.plan.title} ({details})"
    linked = st.query_params.get("study", st.session_state.get("last study"))
    st.session_state["chosen study"] = linked if linked in studies else next(iter(studies))
    name = st.selectbox(
        "Study",
        list(studies),
        format_func=text.distinct(titles).__getitem__,
        key="chosen study",
        on_change=lambda: st.query_params.update(study=st.session_state["chosen study"]),
        width=620,
    )
    st.session_state["last study"] = name
    return studies[name]


def draw(folder: StudyFolder) -> None:
    active = folder.active  # read first, so that a study that has ended shows its last result
    study = folder.study()
    if active:
        _progress(folder, study.progress.fraction)
    elif not study.complete:
        st.warning(text.message(folder.error or f"This study is not running: {study.progress}."))
        if st.button("Resume", type="primary", icon=":material/resume:"):
            library.resume_study(folder)
            st.rerun()
    if study.progress.done:
        _results(study)
    else:
        text.notices(study.notices if study.failures else ())
    if not (active or library.is_bundled(folder)):
        with st.popover("Delete this study", icon=":material/delete:"):
            st.button("Delete its results for good", on_click=library.delete_study, args=(folder,))


@st.fragment(run_every=1)
def _progress(folder: StudyFolder, drawn: float) -> None:
    """Redraws the whole page only when there is a new result."""
    if not folder.active or (progress := folder.study().progress).fraction != drawn:
        st.rerun()
    stopping = folder.stop_path.exists()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(progress.fraction, "Stopping…" if stopping else str(progress))
        st.button("Stop", icon=":material/stop:", on_click=folder.request_stop, disabled=stopping)
    st.caption("The study carries on if you leave this page, reload it or restart the server.")


def _table(table: pd.DataFrame) -> None:
    """A static one, since it wraps its text where a grid would cut it."""
    st.table(table.map(text.literal), hide_index=True)


def _results(study: Study) -> None:
    (_, scores), *others = study.tables().items()
    _table(scores)
    st.caption(text.literal(f"{study.outline} A higher log-likelihood is better, and a lower RMSE and error rate."))
    if study.notices:
        st.info("\n".join(f"- {text.message(notice)}" for notice in study.notices))
    with st.container(horizontal=True):
        for name, file in FILES.items():
            content = partial(file.write, study)
            st.download_button(
                file.title, content, name, file.media_type, icon=":material/download:", on_click="ignore"
            )

    choices = HEADINGS | {"seconds": "Training time"}
    usual = "seconds" if study.kind == "stability" else "log_likelihood"
    score = st.segmented_control("Chart", list(choices), default=usual, format_func=choices.__getitem__, required=True)
    chart(
        figures.study_scores(study, score),
        "study_scores",
        "Dots are means over seeds, and bars reach one standard deviation either way. Where bars overlap, more seeds "
        "could change the order.",
    )
    for heading, table in others:
        st.subheader(heading, anchor=False)
        _table(table)
        if heading in _HOW_TO_READ:
            st.caption(_HOW_TO_READ[heading])
    if study.kind in ("compare", "stability") and len(study.tau):
        st.subheader("τ across seeds", anchor=False)
        chart(figures.study_tau(study), "study_tau", "A line for each seed. In a stable training they stay together.")
