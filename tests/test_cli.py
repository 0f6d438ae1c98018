import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nextpp
from nextpp.cli.main import commands
from tests import samples

SCORES = {"log_likelihood", "time_log_likelihood", "mark_log_likelihood", "rmse", "error_rate", "error_rate_given_time"}
READING = ["--time-column", "when", "--timezone", "Asia/Tokyo", "--region", "-119,-117.5,35,37"]


def run(*arguments):
    return CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)


def answer(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A catalog in Japanese local time, and a run trained on part of its area."""
    path, frame = tmp_path_factory.mktemp("cli"), samples.quakes()
    frame.insert(0, "when", frame.pop("time").dt.tz_convert("Asia/Tokyo").dt.tz_localize(None))
    frame.to_csv(path / "a.csv", index=False)
    periods = ["--val-start", "2020-10-01", "--test-start", "2021", "--test-end", "2021-04-01"]
    result = run("train", path / "a.csv", "--out", path / "run", "--epochs", 2, *READING, *periods)
    assert "Finished after epoch 2" in result.stdout
    assert "s left" in result.stderr
    return path


def test_inspect_counts_every_row_before_the_filters(folder):
    frame, summary = samples.quakes(), answer("inspect", folder / "a.csv", *READING, "--mc", 3)
    inside = frame[frame["longitude"] <= -117.5]
    assert (summary["rows_read"], summary["max_magnitude"], summary["sequences"]) == (len(frame), frame["mag"].max(), 1)
    assert summary["first_time"] == frame["time"][0].strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    assert summary["events"] == (inside["mag"] >= 3).sum() == len(frame) - sum(summary["dropped"].values())
    assert f"Read {len(frame)} rows" in run("inspect", folder / "a.csv", *READING).stdout


def test_evaluate_remembers_the_columns_filters_and_test_period(folder):
    frame, scores = samples.quakes(), answer("evaluate", folder / "run", folder / "a.csv")
    assert (
        scores["events"]
        == (frame["time"].between("2021-01-01T00Z", "2021-04-01T00Z") & (frame["longitude"] <= -117.5)).sum()
    )
    assert scores["time_unit"] == "days"
    assert SCORES == set(scores["baselines"]["poisson"]) < set(scores)
    assert scores == answer("evaluate", folder / "run" / "model.safetensors", folder / "a.csv", *READING)
    assert f"{scores['log_likelihood']:.3f}" in run("evaluate", folder / "run", folder / "a.csv").stdout


def test_forecast_prints_what_the_library_computes(folder):
    arguments = [
        "forecast",
        folder / "run",
        folder / "a.csv",
        "--at",
        "2021-02-01",
        "--days",
        "1, 7",
        "--futures",
        50,
        "--seed",
        3,
    ]
    printed, model = answer(*arguments), nextpp.load(folder / "run")
    week = model.forecast(model.read(folder / "a.csv"), at="2021-02-01", days=[1, 7], futures=50, seed=3).windows[1]
    assert (printed["futures"], printed["capped_futures"], printed["windows"][1]["days"]) == (50, 0, 7)
    assert [printed["windows"][1]["count"][key] for key in ("low", "median", "high")] == [
        week.count.low,
        week.count.median,
        week.count.high,
    ]
    assert [each["magnitude"] for each in printed["windows"][1]["bins"]] == [3, 4, 5, 6, 7]
    assert printed["windows"][1]["bins"][0]["probability"] == week.bins[3].probability
    assert "M≥7" in run(*arguments).stdout


def test_forecast_writes_every_file_once_and_replaces_them_only_when_told(folder, tmp_path):
    names = ["futures.csep.csv", "table.csv", "usgs.json", "new/report.html", "new/../table.csv"]
    arguments = ["forecast", folder / "run", folder / "a.csv", "--days", "12h, 1 week", "--futures", 20]
    arguments += [word for name in names for word in ("--out", tmp_path / name)]
    result = run(*arguments, "--json")
    windows = json.loads(result.stdout)["windows"]
    assert [window["days"] for window in windows] == [0.5, 7]
    assert re.findall(r"Wrote .*/(.*)", result.stderr) == ["table.csv", "usgs.json", "report.html", "futures.csep.csv"]
    counts = np.sort(pd.read_csv(tmp_path / names[0]).groupby("catalog_id")["mag"].count())
    assert (len(counts), counts[9]) == (20, windows[1]["count"]["median"])
    assert pd.read_csv(tmp_path / "table.csv")["probability"][0] == windows[0]["count"]["probability"]
    assert "Within 12 hours" in (tmp_path / "new" / "report.html").read_text()

    assert "already exists" in run(*arguments, "--seed", 1).stderr
    assert run(*arguments, "--seed", 1, "--overwrite").exit_code == 0
    assert json.loads((tmp_path / "usgs.json").read_text())["record"]["seed"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run a.csv --out a.csv", "already exists"),
        ("run a.csv --out table.xlsx", "does not tell the format"),
        ("run a.csv --out a.csv/table.csv", "Cannot write in"),
        ("run a.csv --out usgs.json --next-events 3", "needs a window of time"),
        ("poisson synthetic-log --out futures.csep", "needs magnitudes"),
    ],
)
def test_a_bad_target_is_refused_before_sampling(folder, monkeypatch, arguments, message):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(nextpp.Predictor, "forecast", lambda *_, **options: pytest.fail("it sampled"))
    result = run("forecast", "--out", "good.html", *arguments.split())
    assert (result.exit_code, result.stdout, (folder / "good.html").exists()) == (1, "", False)
    assert message in result.stderr


def test_a_refusal_after_sampling_costs_neither_the_forecast_nor_the_other_files(folder, tmp_path, monkeypatch):
    monkeypatch.setattr("nextpp.analysis.forecasts.tally.MAX_EVENTS", 30)
    targets = ["--out", tmp_path / "futures.csep", "--out", tmp_path / "table.csv"]
    result = run("forecast", "poisson", folder / "a.csv", "--time-column", "when", "--futures", 20, *targets)
    assert (result.exit_code, [path.name for path in tmp_path.iterdir()]) == (1, ["table.csv"])
    assert "Poisson median" in result.stdout and "needs every future" in result.stderr


def test_backtest_gives_both_models_scores_for_both_kinds_of_forecast(folder):
    arguments = ["backtest", folder / "run", folder / "a.csv", "--dates", 3, "--days", "36h", "--futures", 20]
    printed = answer(*arguments, "--mainshock-magnitude", 4)
    rows = pd.DataFrame(printed["by_forecast"])
    for kind in ("after_mainshocks", "regular"):
        assert list(printed[kind]["models"]) == ["nextpp", "etas"]
        for model, scores in printed[kind]["models"].items():
            own = rows[(rows["kind"] == kind) & (rows["model"] == model)]
            held = (own["low"] <= own["observed"]) & (own["observed"] <= own["high"])
            assert len(own) == printed[kind]["forecasts"] > 0
            assert (scores["log_crps"], scores["coverage"]) == pytest.approx((own["log_crps"].mean(), held.mean()))
    assert "3 forecasts of 1.5 days" in run(*arguments, "--mainshock-magnitude", 9).stdout


def test_a_baseline_takes_split_times(folder):
    arguments = ["poisson", folder / "a.csv", "--time-column", "when", "--val-start", "2020-10", "--test-start", "2021"]
    times = pd.to_datetime(pd.read_csv(folder / "a.csv")["when"], format="ISO8601")
    assert answer("evaluate", *arguments)["events"] == (times >= "2021").sum()
    first = answer("backtest", *arguments, "--futures", 5, "--dates", 2, "--mainshock-magnitude", 9)["by_forecast"][0]
    assert first["issue_time"].startswith("2021-01-01T00:00")


@pytest.mark.parametrize(("options", "mc"), [([], 3), (["--mc", 4], 4)])
def test_etas_forecasts_from_a_mainshock_alone(tmp_path, options, mc):
    (tmp_path / "one.csv").write_text("time,mag\n2024-03-01T10:00:00Z,6.4\n")
    printed = answer("forecast", "etas", tmp_path / "one.csv", "--days", 1, "--futures", 100, *options)
    generic = 0.006 * np.exp(2 * (6.4 - mc)) * (0.005**-0.1 - 1.005**-0.1) / 0.1  # direct aftershocks
    assert printed["mc"] == mc
    assert generic / 1.5 < printed["windows"][0]["count"]["median"] < generic * 2


@pytest.mark.parametrize("name", ["etas", "hawkes", "poisson"])
def test_a_baseline_stands_in_for_a_model(folder, name):
    arguments, few = [name, folder / "a.csv", "--time-column", "when"], ["--futures", 20, "--days", 1]
    scores = answer("evaluate", *arguments)
    assert {scores["model"], *scores["baselines"]} == {"etas", "hawkes", "poisson"} and scores["model"] == name
    forecast = answer("forecast", *arguments, *few, "--at", "2021")
    assert (forecast["model"], forecast["baselines"]) == (name, {})
    if name == "poisson":
        times = pd.to_datetime(pd.read_csv(folder / "a.csv")["when"], format="ISO8601")
        gaps = times[times < "2021"].diff() / pd.Timedelta(days=1)
        assert forecast["parameters"]["rate"] == pytest.approx(1 / gaps.mean())
    tested = answer("backtest", *arguments, *few, "--dates", 2, "--mainshock-magnitude", 9)["regular"]
    assert (tested["forecasts"], list(tested["models"]), tested["gain"]) == (2, [name], None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("inspect nowhere.csv", "no file or folder"),
        ("inspect a.csv --mark-column kind", "no column 'kind'"),
        ("train synthetic-log --out run", "already exists"),
        ("train synthetic-log --out a.csv/run", "Not a directory"),
        ("train synthetic-log --out new --resume", "not a run folder"),
        ("train a.csv --out run --resume", "already ended"),
        ("train a.csv --out run --resume --epochs 9", "Leave out --epochs"),
        ("train synthetic-log --out hot --learning-rate 10", "diverged"),
        ("evaluate a.csv a.csv", "not a NEXTPP model"),
        ("evaluate . a.csv", "holds no model"),
        ("forecast run synthetic-log", "trained on magnitudes"),
        ("forecast run a.csv --days week", "such as 1,7,30"),
        ("forecast run a.csv --days 1,365days", "a unit with each length"),
        ("forecast run a.csv --days 3m", "Cannot read the window"),
        ("backtest run a.csv --days 1,7", "one window"),
        ("backtest run a.csv --test-start 2021", "keeps its own split times"),
        ("forecast etas synthetic-log", "ETAS needs magnitudes"),
    ],
)
def test_a_mistake_gives_one_plain_message_and_a_non_zero_exit(folder, monkeypatch, arguments, message):
    monkeypatch.chdir(folder)
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.count("Error: ") == 1
    assert message in result.stderr


def test_an_interrupted_training_resumes(folder, tmp_path):
    def interrupt(progress):
        if progress.epoch == 2:
            raise KeyboardInterrupt

    events = nextpp.read(folder / "a.csv", time_column="when")
    with pytest.raises(KeyboardInterrupt):
        nextpp.fit(events, out=tmp_path / "run", epochs=3, progress=interrupt)
    assert answer("train", folder / "a.csv", "--out", tmp_path / "run", "--resume")["epochs"] == 3
