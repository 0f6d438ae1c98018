"""The paper's experiments: bundled results, and studies of the chosen data."""

import streamlit as st

from app import study_form, study_panel, text
from nextpp.runs.studies.library import all_studies

st.title("Compare")
studies = all_studies()
with st.expander("Run a study on the chosen data", not studies, icon=":material/science:"), text.mistakes_shown():
    if started := study_form.draw():
        st.query_params["study"] = started.path.name
        studies = all_studies()
if studies:
    study_panel.draw(study_panel.choose(studies))
