"""The Evaluate page's verdict, scores and checks."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import pandas as pd
import streamlit as st

from app import text
from app.widgets import LOG_LIKELIHOOD, chart, equations, remembered
from nextpp import figures
from nextpp.analysis.evaluation import Evaluation
from nextpp.analysis.names import title
from nextpp.events.catalog import Events
from nextpp.exports import tables

if TYPE_CHECKING:
    from nextpp.api import Model

_NUMBERS = ".nextpp-table.plain tbody th {width: auto} .nextpp-table.plain td:last-child {overflow-wrap: normal}"


@st.cache_resource(max_entries=8, show_spinner="Fitting the baselines and scoring…")
def evaluated(request: Hashable, _model: "Model", _events: Events, split: str) -> Evaluation:
    """`request` names the data and the model."""
    return _model.evaluate(_events, split=split)


def table(frame: pd.DataFrame) -> None:
    """In HTML, whose headings wrap in a narrow window."""
    st.html(f"<style>{tables.STYLE}{_NUMBERS}</style>{tables.plain_table(frame)}")


def verdict(evaluation: Evaluation) -> None:
    banner, icon = (st.success, "check_circle") if evaluation.wins_outright else (st.warning, "warning")
    with st.container():  # one element however many notices there are, so the tabs below stay in place
        banner(text.literal(evaluation.verdict), icon=f":material/{icon}:")
        text.notices(evaluation.notices)


def scores(evaluation: Evaluation, seismic: bool) -> None:
    table(evaluation.table())
    st.caption(
        f"{text.literal(evaluation.title)} Log-likelihoods are in nats per event, and higher is better. RMSE is the "
        f"error of the expected gap. The error rates count wrong guesses of the next "
        f"{'magnitude class' if seismic else 'mark'}, before and after its time is known."
    )
    st.subheader("Gain over the baselines", anchor=False)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        chart(
            figures.gains(evaluation),
            "gains",
            f"{title(evaluation.model)} beats a baseline when the whole bar lies right of zero. {evaluation.bootstrap}",
        )
    with right:
        timing = st.session_state.get(remembered("timing alone")["key"], False)
        chart(
            figures.cumulative_gain(evaluation, part="time" if timing else "total"),
            "cumulative_gain",
            f"A line climbs while {title(evaluation.model)} does better. A steady slope is a general gain; a step is "
            f"owed to one {'aftershock sequence' if seismic else 'burst of events'}. Click a name to show or hide it.",
        )
        st.toggle("Time part alone", **remembered("timing alone"))
    table(evaluation.gain_table())
    if (published := evaluation.published_table()) is not None:
        st.subheader("Beside the paper's figures", anchor=False)
        table(published)
        st.caption("From the paper's Tables 2 and 3. The error rate measured here is not given the true time.")
    equations(
        LOG_LIKELIHOOD,
        r"\ln \lambda(t_i, m_i) = \ln \lambda(t_i) + "
        r"\underbrace{\ln \frac{\lambda(t_i, m_i)}{\lambda(t_i)}}_{\text{mark part}}",
        note="The time part is all the rest. A gain is the difference between two models' log-likelihoods, so with a "
        "gain of $g$, each event was $e^g$ times as likely under the first.",
    )


def times(evaluation: Evaluation) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("Time rescaling", anchor=False)
        chart(
            figures.rescaling(evaluation),
            "rescaling",
            "A true model's line stays inside the band 19 times in 20. Above it, events came sooner than the model "
            "expected; below it, later. Click a name to show or hide it.",
        )
    with right:
        st.subheader("Calibration of gaps", anchor=False)
        chart(
            figures.gap_calibration(evaluation),
            "gap_calibration",
            "Each tenth should hold 10% of the gaps. Raised ends mean that the model is too sure of when the next "
            "event will come, and a raised middle that it is too vague.",
        )
    table(evaluation.rescaling_table())
    st.caption(
        "The Kolmogorov–Smirnov (KS) statistic is a line's greatest distance from zero, and the test fails when the "
        "p-value is under 0.05. With thousands of events even a slight misfit fails, so compare the statistics too."
    )
    equations(
        r"u_i = 1 - \exp\Big(-\int_{t_{i-1}}^{t_i} \lambda(t)\, dt\Big)",
        note="$u_i$ is the chance that the model gave to a gap shorter than the one that came. Under a true model, "
        "these are independent and uniform from 0 to 1.",
    )


def marks(evaluation: Evaluation, seismic: bool) -> None:
    noun = "magnitude class" if seismic else "mark"
    if len(evaluation.confusion()) == 1:
        st.caption(f"Every event has the same {noun}, so there is nothing to predict.")
        return
    left, right = st.columns(2, gap="medium") if seismic else (st.container(), st.container())  # names need room
    with left:
        st.subheader("Calibration", anchor=False)
        chart(
            figures.mark_calibration(evaluation),
            "mark_calibration",
            f"On the diagonal, a {noun} that is given a 30% chance of being next comes 30% of the time. Below it, the "
            "chance was too high. Larger dots rest on more cases, and a bar that reaches the diagonal may be luck.",
        )
    with right:
        st.subheader("Confusion matrix", anchor=False)
        given = st.session_state.get(remembered("given time")["key"], False)
        rate = evaluation.error_rate_given_time if given else evaluation.error_rate
        chart(
            figures.confusion(evaluation, given_time=given),
            "confusion",
            f"Each row shows what was guessed when that {noun} came. Right guesses are outlined; {rate:.1%} "
            f"are wrong {'given' if given else 'without'} the true time."
            + (" Small earthquakes are the commonest, so a good model seldom guesses a large one." if seismic else ""),
        )
        st.toggle("Given the true time", **remembered("given time"))
