"""The Train page's list of models: compare them, choose one, rename it or delete it."""

import streamlit as st

from app import state, text
from app.widgets import chart, remembered
from nextpp import figures
from nextpp.runs import comparison, library
from nextpp.runs.folder import Run


def draw() -> None:
    models = library.all_models()
    if not models:
        return
    titles = text.distinct({name: run.title for name, run in models.items()})
    listed = {titles[name]: run for name, run in models.items()}
    st.dataframe(
        comparison.summary(listed),
        hide_index=True,
        placeholder="",
        column_config={"Validation log-likelihood": st.column_config.NumberColumn(format="%.3f")},
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = list(models)
        index = names.index(st.session_state.run) if st.session_state.run in models else 0
        name = st.selectbox("Run", names, index, titles.__getitem__, width=420)
        with text.mistakes_shown():
            _manage(models[name])
    st.subheader("Compare", anchor=False)
    _compare(models, titles)


def _manage(run: Run) -> None:
    st.button("Use", icon=":material/check:", on_click=state.choose_run, args=(run,))
    with st.popover("Rename", icon=":material/edit:", disabled=run.bundled), st.form("rename", border=False):
        name = st.text_input("Name", run.title, max_chars=library.LONGEST_NAME)
        if st.form_submit_button("Save the name"):
            library.rename(run, name)
            st.rerun()
    with st.popover("Delete", icon=":material/delete:", disabled=run.bundled):
        st.markdown(f"Delete **{text.literal(run.title)}**, with its model and snapshots? This cannot be undone.")
        if st.button("Delete for good", key=f"delete {run.path.name}", type="primary"):
            library.delete(run)
            state.forget(run)
            st.rerun()


def _compare(models: dict[str, Run], titles: dict[str, str]) -> None:
    scored = [name for name, run in models.items() if run.readable_record.epochs]
    data, chosen_run = state.dataset().id, st.session_state.run
    alike = [name for name in scored if name == chosen_run or models[name].plan.dataset == data]
    names = st.multiselect(
        "Runs to compare",
        scored,
        (alike or scored)[:4],
        titles.__getitem__,
        max_selections=8,
        **remembered("compare"),
    )
    if not (chosen := {titles[name]: models[name] for name in names}):
        return
    if not comparison.comparable(chosen.values()):
        text.notices(["These runs were scored on different events, so a higher line is not a better model."])
    chart(
        figures.validations({title: run.record.frame() for title, run in chosen.items()}),
        "runs",
        "Each run's score on events that it did not train on. Higher is better, and a ring marks the kept epoch.",
    )
    if not (differences := comparison.differences(chosen)).empty:
        st.dataframe(differences, height="content")
        st.caption("The settings that differ between these runs.")
