"""What loads what: start-up stays quick, and training needs no dashboard."""

import subprocess
import sys

import pytest

from tests.needs import ROOT

DASHBOARD = {"streamlit", "plotly", "obspy"}


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import nextpp, nextpp.cli.main", {"torch", "pandas", *DASHBOARD}),
        ("import nextpp; nextpp.read('synthetic-log')", {"torch", *DASHBOARD}),
        (
            "import app.state, app.overview_panel, app.run_panel, app.train_form, app.data_form, nextpp.figures",
            {"torch"},
        ),
        ("import app.study_form, app.study_panel, nextpp.studying", {"torch", "joblib", "distributed"}),
        ("import nextpp; nextpp.load('earthquake')", {"torch._dynamo", "scipy.stats"}),
        ("import nextpp; nextpp.export", {"torch", *DASHBOARD}),
        ("import nextpp.api", {"easy_tpp", "joblib", "platformdirs", "python_calamine", *DASHBOARD}),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, absent):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], cwd=ROOT, text=True
    )
    assert "nextpp" in loaded.split()
    assert not absent & set(loaded.split())
