"""The Overview page's parts: a first look at the chosen data, how the model works, and where to go next."""

import sys
import time
from collections.abc import Hashable
from typing import TYPE_CHECKING

import streamlit as st

from app import navigation, state, text
from app.widgets import chart, equations
from nextpp import figures
from nextpp.events.cases import usual_sequence
from nextpp.events.landmarks import start_at_largest
from nextpp.glance import Glance, glance
from nextpp.runs import pairing
from nextpp.runs.folder import Run
from nextpp.storage import bundled

if TYPE_CHECKING:
    from nextpp.analysis.attention import AttentionMaps

_STEPS = {
    "Intensity": ("Ask what if", "Remove an event or add one, and see the rate change."),
    "Attention": ("Watch it learn", "Play both attention maps through training."),
    "Latent": ("Follow the ODE", "See the state drift between events, and jump at each."),
    "Forecast": ("Issue a forecast", "Turn a thousand futures into probabilities and ranges."),
    "Evaluate": ("Check its skill", "Score it against the classical models."),
    "Data": ("Bring your own events", "Upload a catalog or any log, and train on it."),
}
_ATTENTION_EVENTS = 24
_HEAD_START_SECONDS = 0.8  # for the browser to draw the first chart before loading PyTorch takes the processor


def first_look(run: Run) -> Glance:
    data = state.dataset()
    if not data.example or st.session_state.standing_in:  # otherwise its button names it
        st.subheader(text.literal(data.title), anchor=False)
    opening = state.identity()[:2] == state.OPENING
    view = Glance.opening() if opening else _glance(state.identity(), run)
    chart(
        figures.glance(view),
        "glance",
        "From the top: the events; the rate that the model expects, which jumps at each event and then decays; and "
        f"the running count, with futures that know only what came before the shaded part. {view.outcome}",
    )
    story = [data.example.story] if data.example else []
    st.markdown(text.literal(" ".join([*story, pairing.standing(run, data, state.events())])))
    return view


@st.cache_resource(max_entries=8, show_spinner="Sampling a few futures…")
def _glance(identity: Hashable, _run: Run) -> Glance:
    example = state.dataset().example
    return glance(state.load(_run), state.events(), example.days if example else None)


def paths() -> None:
    st.subheader("Two paths, one intensity", anchor=False)
    st.html(bundled("assets") / "paths.html")
    st.caption(
        "One path weighs the events that have happened, and changes only when another comes. The other moves with the "
        "clock. Cross-attention lets the second ask the first which events matter now."
    )
    equations(
        r"A_1, \dots, A_i = \operatorname{SelfAttention}(E_1, \dots, E_i)",
        r"z_i(0) = \operatorname{Encoder}(A_i), \qquad "
        r"z_i(\Delta) = \operatorname{ODESolve}\big(f,\ z_i(0),\ 0 \to \Delta\big), \qquad "
        r"O_i(\Delta) = \operatorname{Decoder}\big(z_i(\Delta)\big)",
        r"C_i(\Delta) = \operatorname{LayerNorm}\big(O_i(\Delta) + "
        r"\operatorname{CrossAttention}(O_i(\Delta);\ A_1, \dots, A_i)\big)",
        r"\lambda(t_i + \Delta, m) = \lambda_{\text{Hawkes}}(t_i + \Delta, m)\ "
        r"\exp\big(\operatorname{Head}_m(C_i(\Delta))\big)",
        note="$E_i$ is the embedding of event $i$, $\\Delta$ the time since it, $z_i$ its latent state and $m$ a mark. "
        "The `paper` preset encodes $E_i$, and has a softplus in place of the last line.",
    )


def next_steps() -> None:
    st.subheader("Next steps", anchor=False)
    with st.container(horizontal=True, key="steps"):
        for page, (label, outline) in _STEPS.items():
            with st.container(border=True, height="stretch"):
                navigation.link(page, f"**{label}**")
                st.caption(outline)


def attention(run: Run) -> None:
    """Last on the page: for the opening view, nothing above this has needed PyTorch."""
    st.subheader("What it attends to", anchor=False)
    if "torch" not in sys.modules:
        time.sleep(_HEAD_START_SECONDS)
    chart(
        figures.attention(_attention(state.identity(), run)),
        "first_attention",
        "Each row shows how one event shares its attention among itself and those before it. A bright column is an "
        "event that stays important."
        + " A built-in bias towards recent events brightens the diagonal."
        * (run.plan.settings.recency > 0),
    )


@st.cache_resource(max_entries=8, show_spinner=False)
def _attention(identity: Hashable, _run: Run) -> "AttentionMaps":
    model = state.load(_run)
    events = model.description.conform(state.events().sequence(usual_sequence(state.events(), model.description)))
    return model.attention(events, start=start_at_largest(events, _ATTENTION_EVENTS), count=_ATTENTION_EVENTS)
