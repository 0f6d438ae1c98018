"""The Attention page's controls and its three tabs."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd
import streamlit as st

from app import chart_events, state
from app.exploring import Subject, finding
from app.widgets import chart, choose_window, equations, remembered
from nextpp import figures
from nextpp.analysis import findings, labels
from nextpp.events.times import format_duration
from nextpp.sources.lineage import true_parents

if TYPE_CHECKING:
    from nextpp.analysis.attention import AttentionMaps
    from nextpp.analysis.attention_checks import Agreement


class View(NamedTuple):
    window: dict[str, Any]
    elapsed: float
    by_epoch: dict[int, "AttentionMaps"]
    panels: dict[str, Any]  # the layer and the head


def choose_view(subject: Subject) -> View:
    from nextpp.analysis.attention_checks import query_times  # loads PyTorch

    with st.container(horizontal=True):
        window = choose_window(subject, "attention", [12, 24, 48, 96], usual=24)
        times, usual = query_times(subject.model.description)
        names = {format_duration(time, subject.events.time_unit) if time else "0": time for time in times}
        help_ = "How long after each event its cross-attention is read. Self-attention does not change between events."
        chosen = st.select_slider(
            "Query time", list(names), list(names)[usual], help=help_, width=260, **remembered("query time")
        )
        by_epoch = subject.explorer.attention(**window, elapsed=names[chosen])
        maps = by_epoch[subject.explorer.kept_epoch]
        layers, heads = len(maps.self_attention), max(len(maps.cross_attention), maps.self_attention.shape[1])
        head, layer = None, layers
        if heads > 1:
            choices = {"Mean": None} | {str(index + 1): index for index in range(heads)}
            head = choices[st.selectbox("Head", list(choices), width=130, **remembered("head"))]
        if layers > 1:
            numbers = range(1, layers + 1)
            layer = st.selectbox("Self-attention layer", numbers, layers - 1, width=150, **remembered("layer"))
    return View(window, names[chosen], by_epoch, {"layer": layer - 1, "head": head})


def film(subject: Subject, view: View) -> None:
    kept = subject.explorer.kept_epoch
    left_at = chart_events.epoch("attention", state.identity()[:2])
    figure = figures.attention_film(view.by_epoch, epoch=left_at if left_at in view.by_epoch else kept, **view.panels)
    outline = " The red outline is the largest earthquake." * (
        labels.magnitudes(view.by_epoch[kept].events) is not None
    )
    bias = ", but a built-in bias already favours recent events" * _is_biased(subject)
    epochs = (
        f"Epoch 0 is untrained{bias}. The model keeps epoch {kept}."
        if len(view.by_epoch) > 1
        else "This model holds one epoch's weights; one that is trained here can be played through its training."
    )
    chart(
        figure,
        "attention",
        f"Each row shows how one event shares its attention among the last {subject.model.process.window} events, some "
        f"of which may precede this view. Later events are blank.{outline} {epochs}",
    )
    equations(
        r"a^{\text{self}}_{ij} = \operatorname{softmax}_{j \le i}"
        r"\Big(\frac{(W_Q E_i) \cdot (W_K E_j)}{\sqrt{d}} - r\,(i - j)\Big)",
        r"a^{\text{cross}}_{ij}(\Delta) = \operatorname{softmax}_{j \le i}"
        r"\Big(\frac{\big(W'_Q\, z_i(\Delta)\big) \cdot (W'_K A_j)}{\sqrt{d}} - r\,(i - j)\Big)",
        note=r"$E_j$ is the embedding of event $j$, and $A_j$ the output of self-attention (Eq. 9). $z_i(\Delta)$ is "
        r"the ODE's state at the query time $\Delta$ after event $i$ (Eq. 7 and 10). $d$ is the width of a head. "
        f"$r$ is the recency bias, which is not learned and which the paper lacks: {subject.model.settings.recency:g} "
        "in this model's first head, and a quarter as much in each next one.",
    )


def _is_biased(subject: Subject) -> bool:
    return subject.model.settings.recency > 0


def training(subject: Subject, view: View) -> None:
    chart(
        figures.attention_grid(view.by_epoch, last=subject.explorer.kept_epoch, **view.panels),
        "attention_grid",
        "The layout of the paper's Figure 4, on one colour scale. A column that brightens from left to right is an "
        "event that the model has learned to keep in view.",
    )
    st.subheader("How concentrated is it?", anchor=False)
    with st.spinner("Measuring attention at each epoch…"):
        measured = subject.explorer.concentration(elapsed=view.elapsed)
    finding(findings.concentration(measured))
    chart(
        figures.concentration(measured),
        "concentration",
        "Lower is sharper: 1 is attention on a single event, and the grey line is an even spread over all in reach. "
        + "The other dashed lines are the built-in recency bias alone, which needs no training. " * measured.biased
        + "It is the mean over heads, on a sample from beyond this view, at the chosen query time.",
    )
    equations(
        r"N_i = \exp\Big(-\sum_j a_{ij} \ln a_{ij}\Big)",
        note="$a_{ij}$ is the weight that one head of event $i$ puts on event $j$. Equal weights on $n$ events give "
        "$N_i = n$.",
    )


def influence(subject: Subject, view: View) -> None:
    explorer, data = subject.explorer, state.dataset()
    parents = _true_parents(data.name) if data.example else None
    measured = explorer.influence(**view.window, elapsed=view.elapsed)
    targets = ["The whole rate", "The network's correction"]
    correction = measured.on_correction is not None and (
        st.radio("Influence on", targets, horizontal=True, **remembered("influence on")) == targets[1]
    )
    dots = None if parents is None else explorer.parents(parents, **view.window)
    maps = view.by_epoch[explorer.kept_epoch]
    chart(
        figures.attention_influence(maps, measured, correction=correction, parents=dots, **view.panels),
        "influence",
        f"Influence is measured by removing the earlier event: red is the share of the "
        f"{'correction' if correction else 'rate'} that is lost at the query time, and blue a gain. If attention "
        "explained the model, the same cells would stand out in each map."
        + " A dot in a row marks the true parent of the event that came next."
        * (parents is not None),
    )

    st.subheader("Does attention follow influence?", anchor=False)
    agreement = _agreement(state.identity(), subject, parents)
    finding(findings.agreement(agreement))
    chart(
        figures.agreement(agreement),
        "agreement",
        "1 means that earlier events are ranked just as the size of their influence ranks them, and 0 that the two "
        "are unrelated. Each is read as the next event came, on a sample from beyond this view, with heads averaged."
        + " Attention's built-in bias gives the recency ranking without training, so only a lead over that is learned."
        * _is_biased(subject),
    )
    if agreement.parents is None:
        st.caption("Real data does not say which event triggered which. The simulated examples add their true parents.")
    else:
        st.subheader("Does it find the true parents?", anchor=False)
        finding(findings.parents(agreement.parents))
        chart(
            figures.parentage(agreement.parents),
            "parentage",
            "How often the event that each one ranks first really triggered the next event. Even the true model "
            "falls short of 100%, since several events can be likely parents.",
        )
    equations(
        r"I_{ij}(\Delta) = 1 - \frac{\lambda(t_i + \Delta \mid \text{events } 1, \dots, i \text{ without } j)}"
        r"{\lambda(t_i + \Delta \mid \text{events } 1, \dots, i)}",
        note=r"For a Hawkes process, $I_{ij}$ is the probability that $j$ is the parent of an event at $t_i + \Delta$. "
        r"The bars are Spearman's correlation with $|\ln(1 - I_{ij})|$ along each row, averaged over rows.",
    )


@st.cache_resource(show_spinner=False, max_entries=8)
def _true_parents(example: str) -> pd.Series | None:
    return true_parents(example)


@st.cache_resource(max_entries=8, show_spinner="Removing each event of a sample in turn…")
def _agreement(identity: Hashable, _subject: Subject, _parents: pd.Series | None) -> "Agreement":
    return _subject.explorer.agreement(parents=_parents)
