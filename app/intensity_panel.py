"""The Intensity page's first tab: the rate and its parts, and expected against observed counts."""

from typing import TYPE_CHECKING, Any

import streamlit as st

from app import chart_events, state, text
from app.exploring import Subject, finding
from app.widgets import chart, equations, remembered
from nextpp import figures
from nextpp.analysis import findings
from nextpp.analysis.names import title
from nextpp.events.catalog import Events
from nextpp.figures.rates import MOST_MARKS

if TYPE_CHECKING:
    from nextpp.analysis.curves import Curve

_USUAL_SIZE = 200
_SIZES = (20, 50, _USUAL_SIZE, 1_000, 5_000, 25_000)


def sizes(events: Events) -> tuple[list[int], int]:
    """How many events a view can hold, up to all those of a single sequence; and the usual number."""
    if len(events.sequences) > 1:
        return list(_SIZES), _USUAL_SIZE
    offered = [*(size for size in _SIZES if size < len(events)), len(events)]
    return offered, min(_USUAL_SIZE, len(events))


def draw(subject: Subject, window: dict[str, Any], log: bool) -> None:
    events, known = subject.events, subject.model.description.marks
    compare, by_mark = (
        ("Backbone and ETAS", "Magnitude classes") if events.seismic else ("Backbone and Hawkes", "Marks")
    )
    zoom = chart_events.zoom(["intensity", "counts"], (state.dataset().id, *window.values()))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        lines = st.radio("Beside the total", [compare, by_mark, "Nothing"], horizontal=True, **remembered("lines"))
        marks = None
        if lines == by_mark and len(known) > MOST_MARKS + 1:
            options: dict[str, Any] = {"placeholder": "The likeliest", "max_selections": MOST_MARKS + 1}
            marks = st.multiselect("Marks", known, **options, **remembered("marks")) or None
        if zoom:
            st.space("stretch")
            st.button("Reset zoom", icon=":material/zoom_out:", on_click=chart_events.reset_zoom)

    with st.spinner("Computing the intensity…"):
        curve = subject.explorer.curve(**window, zoom=zoom, compare=lines == compare)
    figure = figures.intensity(curve, log=log, by_mark=lines == by_mark, marks=marks, parts=lines == compare)
    chart(figure, "intensity", text.literal(_reading(curve, lines == compare)))

    st.subheader("Expected and observed", anchor=False)
    finding(findings.counts(curve))
    chart(
        figures.expected_counts(curve),
        "counts",
        "The area under each rate is the number of events that it expects. Where a line climbs faster than the "
        "observed count, its rate is too high. Each rate learns of every event as it comes, so this is not a forecast.",
    )
    equations(
        r"\lambda(t) = \lim_{h \to 0} \frac{P(\text{an event in } [t, t + h) \mid \text{events before } t)}{h}"
        r" = \sum_m \lambda(t, m)",
        r"\lambda(t_i + \Delta) = \underbrace{\Big(\mu + \sum_j a_j S_j e^{-\Delta / s_j}\Big)}_{\text{backbone } B}"
        r"\ \times\ \underbrace{B^{v \cdot C_i(\Delta)}\, e^{w \cdot C_i(\Delta)}}_{\text{correction}}",
        r"\lambda_{\text{ETAS}}(t) = \mu + \sum_{t_k < t} K e^{\alpha (M_k - M_c)} (t - t_k + c)^{-p}"
        if events.seismic
        else r"\lambda_{\text{Hawkes}}(t, m) = \mu_m + \sum_{t_k < t} A_{m_k m}\, \beta e^{-\beta (t - t_k)}",
        r"\Lambda(t) = \int_{t_0}^{t} \lambda(u)\, du",
        note=r"$\Delta$ is the time since the last event, $i$. $S_j$ sums all earlier events, fading over the time "
        r"$s_j$. $C_i$ is the output of cross-attention, $m$ is a mark, and $\Lambda$ is the expected count. The "
        "`paper` preset has no backbone: its rate is a softplus of $C_i$.",
    )


def _reading(curve: "Curve", parts: bool) -> str:
    sentences = ["The rate of events that the model expects at each moment, knowing only what came before."]
    if parts and curve.correction is not None:
        sentences.append(f"{title(curve.totals.columns[0])} is its Hawkes backbone times the network's correction.")
    if curve.jumps_drawn < len(curve.events):
        sentences.append(f"Only {curve.jumps_drawn} of the jumps are drawn: drag across a stretch to compute the rest.")
    else:
        sentences.append("Drag across a stretch to zoom in.")
    return " ".join([*sentences, *curve.notices])
