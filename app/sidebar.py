"""The sidebar: which data and which model every page is about."""

from collections.abc import Callable

import streamlit as st

from app import look, state, text
from nextpp.events import figure_one
from nextpp.runs import pairing
from nextpp.runs.datasets import Dataset
from nextpp.runs.library import all_models
from nextpp.sources.examples import EXAMPLES

_MOST_STORED = 12


def draw() -> None:
    data, run, events = state.dataset(), state.run(), state.readable_events()
    datasets, models = _datasets(data), all_models()
    with st.sidebar:
        titles = {name: each.title for name, each in datasets.items()}
        _choose("Data", titles, data.id, lambda name: state.choose_dataset(datasets[name]))
        if filters := data.options.filters:
            st.text("\n".join(f"{name.replace('_', ' ')}: {value}" for name, value in filters.items()))
        if events is not None and figure_one.is_in(events):
            st.caption(figure_one.KEY)
        titles = {name: each.title for name, each in models.items()}
        _choose("Model", titles, run.path.name if run else None, lambda name: state.choose_run(models[name]))
        if run and events is not None:
            st.caption(text.literal(pairing.standing(run, data, events)))
        if run and run.plan.dataset not in (None, data.id):
            st.button(
                "Switch to its training data",
                icon=":material/undo:",
                on_click=state.choose_run_with_its_data,
                args=(run,),
            )
        look.browser_button("link", "Copy a link to this view")


def _datasets(chosen: Dataset) -> dict[str, Dataset]:
    """The offline examples, then stored files, each as it was last read."""
    stored: dict[object, Dataset] = {}
    for each in Dataset.stored():
        if each.files and len(stored) < _MOST_STORED:
            stored.setdefault(each.files, each)
    offline = {name: Dataset(name) for name, each in EXAMPLES.items() if not each.query}
    return {each.id: each for each in (offline | stored | {chosen.files or chosen.name: chosen}).values()}


def _choose(label: str, titles: dict[str, str], chosen: str | None, follow: Callable[[str], None]) -> None:
    key = f"chosen {label.lower()}"
    st.session_state[key] = chosen

    def changed() -> None:
        if st.session_state[key] in titles:
            follow(st.session_state[key])

    st.selectbox(
        label,
        list(titles),
        0 if chosen else None,
        text.distinct(titles).__getitem__,
        key,
        placeholder="None suits this data",
        on_change=changed,
    )
