"""The Latent page's three tabs."""

import streamlit as st

from app import state, text
from app.exploring import Subject, finding
from app.widgets import chart, choose_window, equations, remembered
from nextpp import figures
from nextpp.analysis import findings, labels
from nextpp.runs.library import all_models

_MOST_RUNS = 8
_DRAW = r"z_i(0) = \gamma_i + \tau_i \odot \varepsilon, \qquad \varepsilon \sim \mathcal{N}(0, I)"


def training(subject: Subject) -> None:
    history, settings = subject.model.history, subject.model.settings
    finding(findings.tau(history))
    chart(
        figures.tau(history),
        "tau",
        "In training, each event starts its latent state at γ plus noise of size τ (the paper's Figure 6a). A grey "
        "line is one dimension. The KL term pulls τ towards 1, and the other two terms pull it down."
        + f" This model starts it near {settings.first_tau:g}, so it has little room to fall."
        * (settings.first_tau < 0.25),
    )
    _across_runs(subject)
    st.subheader("The three loss terms", anchor=False)
    chart(
        figures.losses(history),
        "losses",
        "On training events, and lower is better. The likelihood rewards good predictions, KL pulls γ to 0 and τ to 1, "
        "and continuity pulls the end of each path towards the next event's start. In this run's loss, KL has the "
        f"weight {settings.kl_weight:g} and continuity {settings.continuity_weight:g}.",
    )
    equations(
        _DRAW,
        r"\mathcal{L}_{\text{likelihood}} = -\ln \lambda(t_{i+1}, m_{i+1}) + \int_{t_i}^{t_{i+1}} \lambda(t)\, dt",
        r"\mathcal{L}_{\text{KL}} = \sum_k \Big(\frac{\gamma_{ik}^2 + \tau_{ik}^2 - 1}{2} - \ln \tau_{ik}\Big)",
        r"\mathcal{L}_{\text{continuity}} = \big\lVert z_i(t_{i+1} - t_i) - z_{i+1}(0) \big\rVert^2",
        note=r"Eq. 5 and 12 to 14, for event $i$ and latent dimension $k$. The likelihood counts time in mean "
        r"training gaps. Outside training there is no noise: $z_i(0) = \gamma_i$.",
    )


def _across_runs(subject: Subject) -> None:
    st.subheader("Across runs", anchor=False)
    runs = {name: run for name, run in all_models().items() if run.readable_record.epochs}
    titles, own = text.distinct({name: run.title for name, run in runs.items()}), state.identity()[1]
    source = subject.model.description.source.sha256
    alike = [name for name, run in runs.items() if name != own and run.plan.description.source.sha256 == source]
    usual = [name for name in runs if name == own] + alike[:3]
    names = st.multiselect(
        "Runs", list(runs), usual, titles.__getitem__, max_selections=_MOST_RUNS, **remembered("tau runs")
    )
    histories = {titles[name]: runs[name].record.frame() for name in names}
    if len(histories) < 2:
        st.caption("Choose a second run to compare. To see whether τ is stable, train again with another seed.")
        return
    finding(findings.tau_across(histories))
    chart(
        figures.tau_across(histories),
        "tau_runs",
        "The mean τ of each run. Runs that differ only in their seed should end close together.",
    )


def along_events(subject: Subject) -> None:
    with st.container(horizontal=True):
        frame = subject.explorer.latents(**choose_window(subject, "latent", [20, 50, 100, 300], usual=50))
        dimensions, telling = range(1, subject.model.settings.latent + 1), findings.most_telling(frame)
        help_ = "The most telling one has the widest spread of γ in this view, against its τ."
        names = {"Most telling": telling} | {str(number): number for number in dimensions}
        dimension = names[st.selectbox("Dimension", list(names), help=help_, width=160, **remembered("dimension"))]
    chart(
        figures.latents(frame, dimension=dimension),
        "latents",
        "Where each event starts the ODE (γ, the dot), and the noise that training adds to it (τ, the bar). The "
        "dimension tells two events apart when their bars do not overlap.",
    )
    st.subheader("Every dimension", anchor=False)
    chart(
        figures.latent_means(frame),
        "latent_means",
        "γ of each dimension, for the same events. A row that stays pale carries little.",
    )
    attended = subject.model.settings.latent_from == "attention"
    equations(
        r"(\gamma_i, \ln \tau_i) = \operatorname{Encoder}" + ("(A_i)" if attended else "(E_i)"),
        _DRAW,
        note="Eq. 4 and 5. The paper encodes $E_i$, the embedding of event $i$."
        + " This model encodes $A_i$, the output of self-attention." * attended
        + " The encoder knows nothing later than the event.",
    )


def paths(subject: Subject) -> None:
    with st.container(horizontal=True):
        drawn = subject.explorer.paths(**choose_window(subject, "paths", [6, 12, 24, 48, 96], usual=12))
        sizes, starts = labels.magnitudes(drawn.events), range(1, len(drawn.events))
        usual = int(sizes.argmax()) + 1 if sizes is not None else 1
        names = {"The largest event" if sizes is not None else "The first event": usual, "No event": None}
        names |= {f"Event {number}": number for number in starts}
        focus = names[st.selectbox("Pick out the path of", list(names), width=200, **remembered("path"))]
    finding(findings.paths(drawn))
    chart(
        figures.latent_paths(drawn, focus=focus),
        "paths",
        "Each event, numbered in order, puts the state at a dot. The ODE carries it along the arrow while nothing "
        "happens; then the next event makes it jump, along the dotted line. The axes are the two directions in which "
        "these paths vary most.",
    )
    equations(
        r"\frac{dz_i}{du} = f(z_i, u), \qquad z_i(0) = \gamma_i, \qquad u \propto \ln(1 + \Delta / c)",
        r"\text{jump}_{i+1} = \gamma_{i+1} - z_i(t_{i+1} - t_i)",
        note=r"Eq. 6 and 7, on a logarithmic clock $u$. $\Delta$ is the time since event $i$, and $c$ is about the "
        f"shortest gap in training. The state is solved at {len(subject.model.network.nodes.knots)} values of $u$ and "
        "interpolated between them, so a path is made of straight pieces.",
    )
