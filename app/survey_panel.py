"""The Data page's account of the events: figures, charts and exports."""

import streamlit as st

from app import data_form, text
from app.widgets import chart, equations, remembered
from nextpp import figures
from nextpp.events.catalog import Events
from nextpp.events.landmarks import SEQUENCE_DAYS, around
from nextpp.events.survey import CatalogFacts, LogFacts, Survey
from nextpp.events.times import format_duration
from nextpp.figures.surveys import MOST_MARKS
from nextpp.sources.export import can_write_quakeml, csv_bytes, quakeml_bytes


def headline(survey: Survey) -> None:
    events, facts = survey.events, survey.facts
    shown = {"Events": f"{len(events):,}"}
    if facts:
        shown["Span"] = format_duration(events.span, events.time_unit)
        shown |= {
            name: value for name, value in facts.lines().items() if name not in ("Maximum curvature", "b-stability")
        }
    with st.container(horizontal=True):
        for name, value in shown.items():
            st.metric(name, value, border=True)
    st.caption(text.literal(events.account))
    text.notices(survey.notices)
    stable = facts.coverage.stable_region if isinstance(facts, CatalogFacts) and facts.coverage else None
    if stable and st.button("Use the region covered throughout"):
        data_form.change(region=stable)


def charts(survey: Survey) -> None:
    if isinstance(survey.facts, CatalogFacts):
        _catalog(survey.events, survey.facts)
    elif survey.facts:
        _log(survey.events, survey.facts)


def _timeline_and_map(events: Events) -> None:
    left, right = st.columns([3, 2], gap="medium") if events.located else (st.container(), None)
    with left:
        chart(
            figures.timeline(events),
            "timeline",
            "A dot is an event, and a steep step in the running count below is a burst.",
        )
    if right:
        with right:
            chart(
                figures.event_map(events),
                "map",
                "A dot is where an event happened. Outlines: Natural Earth and the US Census Bureau.",
            )


def _catalog(events: Events, facts: CatalogFacts) -> None:
    sequences = facts.large_sequences.set_index("name")
    sequences = sequences[~sequences.index.duplicated()]
    labels = {
        name: " · ".join(filter(None, [name, str(row.get("place") or ""), f"{row['events']:,} events"]))
        for name, row in sequences.iterrows()
    }
    chosen = st.selectbox(
        "Jump to a large sequence",
        list(labels),
        None,
        format_func=labels.__getitem__,
        placeholder="The whole catalog",
        help=f"Each count covers the events near the mainshock, {SEQUENCE_DAYS} days either way.",
        **remembered("jump"),
    )
    _timeline_and_map(events if chosen is None else around(events, sequences.loc[chosen]))
    varies = len(facts.over_time) > 1  # a small catalog has one estimate for all its time
    left, right = st.columns(2, gap="medium") if varies else (st.container(), None)
    lines = facts.lines()
    with left:
        caption = (
            "Counts that fall away to the left of the dashed cut are missed events. On the first 70% of events, "
            f"maximum curvature gives {lines['Maximum curvature']}, and b-stability {lines['b-stability']}."
        )
        chart(figures.frequency_magnitude(facts), "frequencies", caption)
    if right:
        with right:
            chart(
                figures.completeness(facts),
                "completeness",
                "Where the line rises above the cut, as after a mainshock, small events were missed.",
            )
    equations(
        r"\log_{10} N(\ge M) = a - b\,(M - M_c)",
        r"\hat b = \frac{1}{\delta} \log_{10}\Big(1 + \frac{\delta}{\bar M - M_c}\Big)",
        note="The Gutenberg–Richter law above the cut $M_c$, and Aki and Utsu's estimate of its slope from the mean "
        "magnitude $\\bar M$, where $\\delta$ is the step to which magnitudes are rounded.",
    )


def _log(events: Events, facts: LogFacts) -> None:
    _timeline_and_map(events)
    left, right = st.columns(2, gap="medium")
    with left:
        some = len(facts.mark_counts) > MOST_MARKS
        which = f"the {MOST_MARKS} commonest marks occur" if some else "each mark occurs"
        chart(figures.mark_counts(facts), "marks", f"How often {which}. A mark is an event's kind.")
    if facts.gaps.any():
        with right:
            chart(
                figures.gaps(facts),
                "gaps",
                "The time from one event to the next. Two humps mean bursts, with pauses between them.",
            )


def exports(events: Events) -> None:
    st.download_button(
        "Export CSV", lambda: csv_bytes(events), "events.csv", "text/csv", icon=":material/download:", on_click="ignore"
    )
    if can_write_quakeml(events):
        st.download_button(
            "Export QuakeML",
            lambda: quakeml_bytes(events),
            "events.xml",
            "application/xml",
            icon=":material/download:",
            on_click="ignore",
        )
