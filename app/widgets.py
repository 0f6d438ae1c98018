"""Controls that several pages share."""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go
import streamlit as st

from app import look, state
from app.exploring import Subject
from nextpp import figures
from nextpp.analysis import labels
from nextpp.events.cases import just_after, midway, usual_sequence
from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.events.landmarks import largest_events, shortly_after, start_around
from nextpp.events.times import to_plain
from nextpp.runs.datasets import Dataset

if TYPE_CHECKING:
    from nextpp.api import Model

NEXT_EVENT = (
    r"t_{k+1} \text{ solves } \int_{t_k}^{t_{k+1}} \lambda(u \mid \mathcal{H}_u)\, du = E_k, \qquad "
    r"E_k \sim \operatorname{Exp}(1)"
)
LOG_LIKELIHOOD = (
    r"\text{log-likelihood} = \frac{1}{n} \sum_{i=1}^{n} \Big(\ln \lambda(t_i, m_i) - "
    r"\int_{t_{i-1}}^{t_i} \lambda(t)\, dt\Big)"
)
_MOST_LISTED = 2_000
_MOST_STEPS = 200  # events of a sequence that a forecast is offered from


def chart(figure: go.Figure, key: str, caption: str, **options: Any) -> Any:
    """A figure, the sentence that says how to read it, and its downloads. `options` are `st.plotly_chart`'s."""
    config = {
        "displaylogo": False,
        "showSendToCloud": False,
        "toImageButtonOptions": {"filename": f"nextpp-{key}", "scale": 3},
    }
    with st.container(key=f"chart-{key}"):
        selected = st.plotly_chart(figure, key=key, config=config, **options)
        with st.container(key=f"under-{key}", horizontal=True):
            st.caption(caption)
            with st.container(key=f"saves-{key}", horizontal=True, width="content", vertical_alignment="center"):
                look.browser_button("image", "Image")
                st.download_button(
                    "Data",
                    partial(figures.table_bytes, figure),
                    f"nextpp-{key}.csv",
                    "text/csv",
                    key=f"data-{key}",
                    type="tertiary",
                    icon=":material/download:",
                    on_click="ignore",
                )
    return selected


def equations(*latex: str, note: str = "") -> None:
    """The mathematics behind a chart, one click away. `note` is Markdown, and names the symbols."""
    with st.expander("Equations", icon=":material/function:"):
        for equation in latex:
            st.latex(equation)
        if note:
            st.caption(note)


def offer_example(reason: str, name: str, label: str) -> None:
    """For a page that the chosen data is too small for."""
    st.markdown(f"{reason} Choose other data in the sidebar, or start with this:")
    st.button(label, on_click=state.choose_dataset, args=(Dataset(name),))


def remembered(name: str) -> dict[str, Any]:
    """Arguments that keep a widget's value across pages and in the page's link, while the data stays the same."""
    key = f"{name.lower().replace(' ', '-')}.{zlib.crc32(state.dataset().id.encode()) % 2**16:04x}"
    return {"key": key, "persist_state": "session", "bind": "query-params"}


def choose_sequence(events: Events, description: Description) -> str | None:
    names = events.sequences
    if len(names) == 1:
        return None
    usual = usual_sequence(events, description)
    listed = names[-_MOST_LISTED:] if usual in names[-_MOST_LISTED:] else [usual, *names[1 - _MOST_LISTED :]]
    cut = len(names) > len(listed)
    hint = f"The last {len(listed):,} of {len(names):,} are listed. Type the name of any other." if cut else None
    return st.selectbox(
        "Sequence", listed, listed.index(usual), help=hint, accept_new_options=cut, **remembered("sequence")
    )


def choose_window(subject: Subject, page: str, sizes: list[int], usual: int) -> dict[str, Any]:
    """The `sequence`, `start` and `count` of the events to show."""
    sequence = choose_sequence(subject.events, subject.model.description)
    events = subject.events.sequence(sequence)
    landmarks = largest_events(events)
    place = st.selectbox(
        "Show", [*landmarks, "The latest events", "The first events", "From a time"], **remembered("place")
    )
    start: str | float | None = None if place == "The latest events" else to_plain(events.times[0], events.dated)
    if place == "From a time":
        start = st.text_input("Start (UTC)" if events.dated else "Start", str(start), **remembered("start"))
    count = st.selectbox(
        "Events", sizes, sizes.index(usual), format_func="{:,}".format, width=120, **remembered(f"{page} count")
    )
    if place in landmarks:
        start = start_around(events, landmarks[place], count)
    return {"sequence": sequence, "start": start, "count": count}


def choose_issue_time(events: Events, is_case: bool) -> str | float | None:
    """A case, such as a ticket, offers each of its events, and starts midway."""
    when = "An hour" if events.dated else "Just"
    moments = {f"{when} after {name}": shortly_after(events, row) for name, row in largest_events(events).items()}
    usual = 2 if moments and state.dataset().example else 0  # an example has what followed, to check against
    if is_case and len(events) > 1:
        rows = events.table.assign(event=range(1, len(events) + 1))[:-1][-_MOST_STEPS:]
        names = labels.notable(rows, _MOST_STEPS)
        moments = {f"After {name}": just_after(events, number - 1) for number, name in names.items()}
        usual = 2 + midway(events) - int(rows.index[0])
    choices = ["The end of the data", "A time", *moments]
    name = f"issue {zlib.crc32(events.sequences[0].encode()):x}" if is_case else "issue"
    choice = st.selectbox("Issue time", choices, usual, width=400, **remembered(name))
    if choice == "A time":
        last = str(to_plain(events.last_known, events.dated))
        return st.text_input("Time (UTC)" if events.dated else "Time", last, **remembered("issue time"))
    return moments.get(choice)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """A bar with a Stop button. Any click reruns the page, which ends the work at the bar's next update."""
    place, shown = st.empty(), time.monotonic()
    with place.container(horizontal=True, vertical_alignment="bottom"):
        bar = st.progress(0.0, label)
        st.button("Stop", icon=":material/stop:")

    def update(fraction: float) -> None:
        nonlocal shown
        if time.monotonic() - shown > 0.2:
            bar.progress(fraction, label)
            shown = time.monotonic()

    try:
        yield update
    finally:
        place.empty()


def note_if_untrained(model: "Model") -> None:
    if model.record.best.epoch == 0:
        st.warning(
            "No epoch scored better than the untrained network, so that is the one kept. Its attention and latent "
            "state have learned nothing, so they explain nothing.",
            icon=":material/warning:",
        )
