"""Whether the model beats the baselines, and where it is wrong."""

import streamlit as st

from app import backtest_panel, evaluation_panel, navigation, state, text
from app.widgets import offer_example, remembered
from nextpp.events import figure_one

st.title("Evaluate")
model = state.model(adapting=True)
if figure_one.is_in(state.events()):
    offer_example("These 18 events are training data, and too few to judge by.", "ridgecrest-2019", "Score Ridgecrest")
splits = {"Test": "test", "Validation": "validation", "Training": "train", "All": "all"}
chosen = st.segmented_control(
    "Events to score",
    list(splits),
    default="Test",
    required=True,
    help="Choose among models by validation, and look at the test events once.",
    **remembered("split"),
)
request = (state.identity()[:2], model.record.best.epoch, splits[chosen])
model.description.check_kind(state.events())
evaluation = None
with text.mistakes_shown():  # a backtest adapts to data that cannot be scored, so it stays within reach
    evaluation = evaluation_panel.evaluated(request, model, state.events(), splits[chosen])
if evaluation is None:
    navigation.link("Train", "Go to Train")
    st.subheader("Backtest", anchor=False)
    backtest_panel.draw(request, model, state.events(), splits[chosen])
    st.stop()
evaluation_panel.verdict(evaluation)

seismic = state.events().seismic
scores, times, marks, backtest = st.tabs(
    ["Scores", "Times", "Magnitudes" if seismic else "Marks", "Backtest"],
    key="evaluate-tab",
    on_change="rerun",
    bind="query-params",
)
if scores.open:
    with scores:
        evaluation_panel.scores(evaluation, seismic)
if times.open:
    with times:
        evaluation_panel.times(evaluation)
if marks.open:
    with marks:
        evaluation_panel.marks(evaluation, seismic)
if backtest.open:
    with backtest:
        backtest_panel.draw(request, model, state.events(), splits[chosen])
