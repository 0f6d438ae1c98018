import json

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
