"""Studies: what they train, how they score, resume and fail, and what they write."""

import io
import json
import re
import sys
from contextlib import nullcontext
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

import nextpp
from nextpp import figures
from nextpp.analysis import published
from nextpp.analysis.rivals import TUNED
from nextpp.events.description import describe
from nextpp.events.splits import TEST, TRAIN, VALIDATION
from nextpp.exports.studies import FILES, latex_text, markdown_text
from nextpp.runs.studies import claims, runner, trial
from nextpp.runs.studies.design import FRACTIONS, MODELS, Design, parse_vary
from nextpp.runs.studies.folder import StudyFolder
from nextpp.runs.studies.jobs import jobs_for
from nextpp.runs.studies.record import SCORES, Ledger, Result
from nextpp.runs.studies.results import Study
from tests import needs, samples
from tests.test_cli import answer, run

QUICK = {"workers": 1, "epochs": 1, "device": "cpu"}
BASELINES = ["poisson", "hawkes"]


@pytest.fixture(scope="module")
def events():
    return nextpp.read(samples.cases(12))


def made_up(events, design, score):
    """A study that was never run: `score(entry)` gives each job's log-likelihood."""
    plan = runner.make_plan(events, describe(events), design, remote=True)
    results = {
        entry.key: Result(dict.fromkeys(SCORES, 0.5) | {"log_likelihood": score(entry)}, 0.0, 1.0, 1)
        for entry in plan.entries
    }
    return Study(plan, Ledger(results))


def test_a_comparison_gives_the_mean_and_spread_of_what_evaluate_gives(tmp_path):
    samples.quakes(200).to_csv(tmp_path / "a.csv", index=False)
    options = ["--seeds", 2, "--epochs", 1, "--workers", 1, "--models", "nextpp,etas", "--device", "cpu"]
    found = answer("study", tmp_path / "a.csv", "--out", tmp_path / "out", "--kind", "compare", *options)
    events = nextpp.read(tmp_path / "a.csv")
    scores = [nextpp.fit(events, epochs=1, seed=seed, device="cpu").evaluate(events) for seed in (0, 1)]
    ours, etas = found["results"]
    assert (ours["name"], ours["seeds"], found["events"]) == ("nextpp", 2, scores[0].events)
    for name in SCORES:
        values = [getattr(each, name) for each in scores]
        assert (ours[name], ours[f"{name}_sd"]) == pytest.approx((np.mean(values), np.std(values, ddof=1)))
        assert etas[name] == pytest.approx(getattr(scores[0].baselines["etas"], name))
    assert ours["log_likelihood_sd"] > 0
    assert (found["benchmark"], found["published"]) == (None, {})
    written = pd.read_csv(tmp_path / "out" / "results.csv")
    assert written["rmse"].tolist() == pytest.approx([ours["rmse"], etas["rmse"]])
    printed = run("study", tmp_path / "a.csv", "--out", tmp_path / "out", *options)
    assert f"{ours['log_likelihood']:.3f} ± {ours['log_likelihood_sd']:.3f}" in printed.stdout
    assert "4 of 4 trainings done" in printed.stderr


def test_a_study_resumes_without_redoing_a_job_and_reports_the_one_that_fails(events, tmp_path, monkeypatch):
    fitted, broken, fit = [], {"hawkes"}, trial.fit_baseline

    def flaky(name, *arguments):
        fitted.append(name)
        if name in broken:
            raise MemoryError("out of memory")
        return fit(name, *arguments)

    def interrupt(progress):
        if progress.done == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(trial, "fit_baseline", flaky)
    with pytest.raises(KeyboardInterrupt):
        nextpp.study(events, tmp_path, models=BASELINES, seeds=1, progress=interrupt, **QUICK)
    assert "unfinished: 1 of 2" in nextpp.load_study(tmp_path).notices[-1]

    study = nextpp.study(events, tmp_path, models=BASELINES, seeds=1, **QUICK)
    assert study.failures == {"hawkes (seed 0)": "MemoryError: out of memory"}
    assert study.results.index.tolist() == ["poisson"]
    assert "Failed: hawkes (seed 0)" in (tmp_path / "results.md").read_text()

    broken.clear()
    study = nextpp.study(events, tmp_path, models=BASELINES, seeds=2, **QUICK)
    assert fitted == ["poisson", "hawkes", "hawkes", "poisson", "hawkes"]
    assert study.complete and not study.failures
    assert study.results["seeds"].tolist() == [2, 2]


def test_a_study_in_which_everything_fails_says_so(tmp_path):
    samples.log(100).to_csv(tmp_path / "a.csv", index=False)
    options = ["--kind", "search", "--vary", "learning_rate=1000", "--seeds", 1, "--workers", 1]
    result = run("study", tmp_path / "a.csv", "--out", tmp_path / "out", *options)
    assert result.exit_code == 1
    assert "Lower its learning rate" in result.stderr and "Every training failed" in result.stderr


def test_a_folder_is_left_alone_unless_it_holds_this_study(events, tmp_path):
    study = {"models": ["poisson"], "seeds": 1, **QUICK}
    nextpp.study(events, tmp_path / "study", **study)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for data, folder, changes, words in (
        (events, tmp_path, {}, "already exists"),
        (events, tmp_path / "study", {"kind": "fraction"}, "another kind"),
        (nextpp.read(samples.cases(13)), tmp_path / "study", {}, "other events"),
        (events, tmp_path / "study", {"val_start": 15, "test_start": 20}, "other events"),
    ):
        with pytest.raises(nextpp.NextppError, match=words):
            nextpp.study(data, folder, **study | changes)
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    folder = StudyFolder(tmp_path / "study")
    with folder.claimed():
        assert folder.active
    assert not folder.active
    folder.ledger_path.write_text('{"results": 3}')
    with pytest.raises(nextpp.NextppError, match="damaged"):
        nextpp.load_study(folder.path)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"kind": "table"}, "Unknown kind"),
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": 10**9}, "limit of 2,000"),
        ({"epochs": 0}, "epochs must be"),
        ({"max_seconds": float("nan")}, "time cap"),
        ({"models": ["dltpp"]}, "Unknown model"),
        ({"models": ["etas"]}, "needs magnitudes"),
        ({"kind": "blocks", "models": ["nhp"]}, "Leave out --models"),
        ({"vary": {"width": [8]}}, "Only a search"),
        ({"kind": "search", "vary": {"widht": [8]}}, "Unknown setting"),
        ({"kind": "search", "vary": {"width": ["wide"]}}, "whole number"),
        ({"kind": "search", "vary": {"seed": [1]}}, "cannot vary"),
        ({"workers": 0}, "workers must be"),
        ({"width": 8}, "no option 'width'"),
        ({"val_start": 15, "test_start": 1_000}, "needs a test split"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(events, tmp_path, options, words):
    with pytest.raises(nextpp.NextppError, match=words):
        nextpp.study(events, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_setting_named_twice_keeps_all_its_values():
    assert parse_vary(["width=8", "cross-width = 4, 8", "width=16"]) == {
        "width": ("8", "16"),
        "cross_width": ("4", "8"),
    }


def test_numpys_numbers_serve_as_options(events, tmp_path):
    numbers = {"seeds": np.int64(1), "epochs": np.int64(1), "max_seconds": np.float32(9)}
    nextpp.study(events, tmp_path, models="poisson", workers=1, **numbers)
    assert nextpp.load_study(tmp_path).plan.design == Design("compare", 1, 1, 9.0, ("poisson",))


def test_without_the_extra_a_study_says_how_to_add_the_rivals(events, monkeypatch):
    monkeypatch.setitem(sys.modules, "easy_tpp", None)
    plan = runner.make_plan(events, describe(events), Design(seeds=1))
    assert [entry.name for entry in plan.entries] == ["nextpp", "nextpp-paper", "poisson", "hawkes"]
    assert "pip install easy-tpp==0.3.0" in plan.notices[0]
    with pytest.raises(nextpp.NextppError, match=r"pip install easy-tpp"):
        runner.make_plan(events, describe(events), Design(models=("nhp",)))


def test_stability_gives_equal_epochs_and_sizes_and_follows_tau(events, tmp_path):
    needs.easy_tpp()
    study = nextpp.study(events, tmp_path, kind="stability", seeds=1, **QUICK | {"epochs": 2})
    assert study.results["epochs"].to_dict() == {"nextpp": 2, "nextpp-paper": 2, "odetpp": 2}
    settings = [result.settings for result in study.ledger.results.values()]
    assert {(each.get("width") or each["hidden_size"], each["layers"]) for each in settings} == {("32", "1")}
    ours = nextpp.fit(events, epochs=2, width=32, layers=1, device="cpu").history["tau"]
    assert figures.study_tau(study).data[0].y == pytest.approx(ours.to_numpy(), abs=1e-6)
    assert len(study.claims) == 4


def test_the_cap_ends_training_and_the_tables_say_so(events, tmp_path):
    needs.easy_tpp()
    models = ["nextpp", "rmtpp", "poisson"]
    study = nextpp.study(events, tmp_path, models=models, seeds=1, max_seconds=1e-6, **QUICK | {"epochs": 50})
    assert study.runs["epochs"].tolist() == [1, 1, 0]
    assert study.table()["Capped"].tolist() == ["1 of 1", "1 of 1", ""]
    assert all("1e-06 s to train" in (tmp_path / name).read_text() for name in ("results.md", "results.tex"))


@pytest.mark.parametrize("frame", [samples.cases(60), samples.log(900)], ids=["sequences", "time"])
def test_a_share_of_the_training_data_is_nested_and_scores_the_same_events(frame):
    events = nextpp.read(frame)
    description = describe(events)
    whole, smaller = description.encode(events), set()
    for share in FRACTIONS:
        sequences, part = trial.reduced(whole, description, share, seed=1)
        rows = sequences.scored(TRAIN)
        assert len(rows) / description.scored_events[TRAIN] == pytest.approx(share, abs=0.04)
        assert smaller < set(rows) < set(whole.scored(TRAIN))
        assert (part.mean_gap, part.scored_events[TRAIN]) == (pytest.approx(whole.gaps[rows].mean()), len(rows))
        assert all(np.array_equal(sequences.scored(each), whole.scored(each)) for each in (VALIDATION, TEST))
        smaller = set(rows)
    other = set(trial.reduced(whole, description, FRACTIONS[-1], seed=2)[0].scored(TRAIN))
    assert (other == smaller) == (description.split.by == "time")
    assert description.split.by != "time" or rows[-1] == whole.scored(TRAIN)[-1]


def test_a_fraction_study_fits_each_share(tmp_path):
    events = nextpp.read(samples.log(900).assign(mark="a"))
    study = nextpp.study(events, tmp_path, kind="fraction", models=["poisson"], seeds=1, **QUICK)
    gaps, (training, _, tested) = np.diff(events.times), study.plan.description.scored_events
    means = np.array([gaps[:training][-int(np.ceil(share * (training + 1))) :].mean() for share in FRACTIONS])
    line = figures.study_scores(study).data[0]
    assert tuple(line.x) == FRACTIONS
    assert line.y == pytest.approx(-np.log(means) - gaps[-tested:].mean() / means, abs=1e-4)


def test_a_search_chooses_on_validation_and_shows_test_scores_for_its_choice_alone(events, tmp_path):
    study = nextpp.study(events, tmp_path, kind="search", seeds=1, vary={"learning_rate": [1e-6, 0.01]}, **QUICK)
    models = {f"learning_rate={rate}": nextpp.fit(events, epochs=1, learning_rate=rate) for rate in (1e-6, 0.01)}
    validation = {name: model.record.best.validation_log_likelihood for name, model in models.items()}
    assert study.results["log_likelihood"].to_dict() == pytest.approx(validation)
    best = max(validation, key=validation.get)
    assert study.chosen["name"] == best
    assert study.chosen["test"]["log_likelihood"] == pytest.approx(models[best].evaluate(events).log_likelihood)
    for key, result in study.ledger.results.items():  # were the other far better on test, the choice would stand
        turned = dict.fromkeys(SCORES, -result.validation_log_likelihood)
        study.ledger.results[key] = replace(result, test_scores=turned)
    assert Study(study.plan, study.ledger).chosen["name"] == best


def test_each_ablation_and_block_changes_just_its_own_part():
    def changes(design):
        whole, *others = (asdict(job.model) for job in jobs_for(design, None))
        return [{name: value for name, value in each.items() if value != whole[name]} for each in others]

    paper = [{"evolution": "none"}, {"cross_attention": False}, {"evolution": "gru"}, {"evolution": "lstm"}]
    assert changes(Design("ablation", 1, preset="paper")) == paper
    assert changes(Design("ablation", 1))[:6] == [*paper, {"memory": False}, {"head": "softplus"}]
    assert changes(Design("blocks", 1)) == [{"block": 2}, {"block": 4}, {"block": 8}]


def test_a_benchmark_gets_its_tuned_rivals_and_the_papers_layers():
    jobs = {job.name: job.model for job in jobs_for(Design(seeds=1, models=tuple(MODELS)), "Earthquake")}
    assert (jobs["nhp"], jobs["nextpp-paper"].layers) == (TUNED["earthquake"]["NHP"], 4)
    assert {"rmtpp", "nhp", "thp", "sahp", "attnhp", "iftpp", "odetpp", "s2p2"} < set(jobs)


def test_jobs_take_the_gpus_in_turn(events, tmp_path, monkeypatch):
    taken, result = [], Result(dict.fromkeys(SCORES, 0.5), 0.0, 0.0)
    monkeypatch.setattr(trial, "device_for", lambda *_: torch.device("cuda"))
    monkeypatch.setattr(trial, "_ours", lambda *_: result)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "device", lambda index: nullcontext(taken.append(index)))
    nextpp.study(events, tmp_path, models=["nextpp", "poisson"], seeds=4, workers=1)
    assert taken in ([0, 1, 0, 1], [1, 0, 1, 0])


@pytest.mark.parametrize(("kind", "row", "figure"), [("compare", "DLTPP", "0.485"), ("ablation", "w/o CA", "0.438")])
def test_the_papers_figures_show_only_when_the_token_counts_match(events, monkeypatch, kind, row, figure):
    counts = np.bincount(describe(events).split.parts(events))
    names = pd.Categorical.from_codes(describe(events).split.parts(events), ["train", "validation", "test"])
    split = replace(events, table=events.table.assign(part=names), source=replace(events.source, name="amazon"))
    for extra in (0, 1):
        amazon = published.Benchmark("Amazon", 2, (counts[0], counts[1], counts[2] + extra))
        monkeypatch.setattr(published, "BENCHMARKS", (published.BENCHMARKS[0], amazon))
        study = made_up(split, Design(kind, 1), lambda entry: 0.25)
        assert study.plan.statistics.tokens == tuple(counts)
        text = FILES["results.md"].write(study).decode()
        assert ("not comparable" in text, "sees the time of the event" in text) == (bool(extra), not extra)
        assert bool(re.search(rf"\| {row}.*\| {figure} \|", text)) != bool(extra)
        assert ("DLTPP (published figures only)" in text) == (kind == "compare" and not extra)


def test_a_verdict_is_welchs_t_test():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(60):
        first, second = rng.normal(rng.normal(0, 3), 1, 3), rng.normal(0, 2, 5)
        test = stats.ttest_ind(first, second, equal_var=False)
        expected = "not shown" if test.pvalue > 0.05 else "holds" if test.statistic > 0 else "does not hold"
        found = claims.verdict(first.mean() - second.mean(), (first.std(ddof=1), 3), (second.std(ddof=1), 5))
        assert found == expected
        seen.add(found)
    assert len(seen) == 3


@pytest.mark.parametrize(
    ("design", "scores", "verdicts"),
    [
        (Design(models=("nextpp", "nextpp-paper", "nhp", "thp")), {"nextpp": 3, "nextpp-paper": 1, "thp": 2}, "+??-??"),
        (Design("ablation"), {"no-evolution": -1, "gru": 1, "no-backbone": -1}, "+??-??+"),
        (Design("blocks"), {"block-8": 1}, "-?"),
        (Design("fraction", models=("nextpp", "nhp")), {"nextpp@14%": 1, "nhp@56%": 1}, "+?????-?"),
    ],
)
def test_claims_follow_the_results(design, scores, verdicts):
    study = made_up(nextpp.read(samples.log(50)), design, lambda entry: scores.get(entry.name, 0) + entry.seed / 100)
    signs = {"holds": "+", "does not hold": "-", "not shown": "?"}
    assert "".join(signs[claim.verdict] for claim in study.claims) == verdicts
    json.dumps(study.to_dict(), allow_nan=False)
    assert len(figures.table(figures.study_scores(study, "error_rate"))) == len(study.results)


def test_a_users_text_stays_text_in_every_table(events):
    name = "=cmd|![a](http://x/y) <b>_\\input{z}$%&"
    named = replace(events, source=replace(events.source, name=name))
    study = made_up(named, Design(seeds=2, models=("poisson",)), lambda entry: entry.seed - 2.0)
    files = {file: kind.write(study).decode("utf-8-sig") for file, kind in FILES.items()}
    assert pd.read_csv(io.StringIO(files["results.csv"]))["data"][0] == f"'{name}"
    assert r"| \=cmd\|!\[a\](http\://x/y) \<b\>\_\\input{z}\$%\& | 2 |" in files["results.md"]
    assert r"=cmd$|$!{[}a{]}(http://x/y) $<$b$>$\_\textbackslash{}input\{z\}\$\%\& & 2 &" in files["results.tex"]
    assert "| Poisson | -1.500 ± 0.707 |" in files["results.md"]
    assert r"Poisson & $-$1.500 $\pm$ 0.707 &" in files["results.tex"]
    assert (markdown_text("- a\n# b"), latex_text("a\n\nb")) == (r"\- a \# b", "a b")


@pytest.mark.parametrize(("capped", "verdict"), [("nextpp", "holds"), ("nhp", "not shown")])
def test_a_capped_loser_proves_nothing(capped, verdict):
    design = Design(models=("nextpp", "nhp"))
    study = made_up(nextpp.read(samples.log(50)), design, lambda entry: (entry.name == "nextpp") + entry.seed / 100)
    results = study.results.assign(capped=(study.results.index == capped) * 3)
    assert claims.check_claims("compare", results, pd.DataFrame())[0].verdict == verdict
