"""The sentences that say what a model shows follow its figures."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nextpp
from benchmarks import findings as script
from nextpp.analysis import attention_checks, findings
from tests import samples


@pytest.mark.parametrize(
    ("cross", "bias", "words"),
    [
        (3.0, 10.0, ["more concentrated, as the paper says", "Training sharpens"]),
        (3.0, 5.0, ["only through its stronger built-in bias", "Training sharpens"]),
        (6.2, 10.0, ["about equally", "hardly changes"]),
        (9.0, 10.0, ["Self-attention is the more", "spreads cross-attention out"]),
    ],
)
def test_the_verdict_on_concentration_follows_the_figures(cross, bias, words):
    frame = pd.DataFrame({"cross_attention": [6.0, cross, 1.0], "self_attention_1": [8.0, 6.0, 9.0]})
    alone = pd.Series([bias, 10.0], frame.columns)
    sentences = findings.concentration(attention_checks.Concentration(frame, 10.0, alone, 1, 300, True))
    assert [each in sentence for each, sentence in zip(words, sentences, strict=True)] == [True, True]


@pytest.mark.parametrize(
    ("cross", "on_influence", "on_parents"),
    [
        (0.8, "a good guide to which events move the rate, and better", "traces true parents, as the paper"),
        (0.4, "a rough guide to which events move the rate, and no better", "no better than the latest"),
        (0.1, "no guide", "does not trace"),
    ],
)
def test_the_verdicts_on_influence_and_parents_follow_the_figures(cross, on_influence, on_parents):
    guides = pd.Series({"cross_attention": cross, "self_attention": 0.3, "recency": 0.5})
    frame = pd.DataFrame({"on_rate": guides, "on_correction": np.nan})
    first, second = findings.agreement(attention_checks.Agreement(frame, frame, None, 300, True))
    assert on_influence in first
    assert "does not correct its backbone" in second
    found = pd.concat([guides, pd.Series({"influence": 0.6, "chance": 0.08})])
    origins = pd.Series(5, ["in_reach", "out_of_reach", "unrecorded", "background"])
    assert on_parents in findings.parents(attention_checks.Parentage(found, found, origins))[0]


@pytest.mark.parametrize(
    ("taus", "words"),
    [([1, 0.6, 0.5], "falls, as in the paper"), ([0.5, 0.2, 0.9], "rises"), ([1, 0.4, 1], "by way of 0.40 at epoch 1")],
)
def test_the_verdict_on_tau_follows_the_history(taus, words):
    assert words in findings.tau(pd.DataFrame({"tau": taus, "tau_1": taus, "validation_log_likelihood": 0}))[0]


def test_the_findings_script_prints_the_models_own_figures(log_model, tmp_path):
    log_model.save(tmp_path / "model")
    samples.log().to_csv(tmp_path / "log.csv", index=False)
    printed = CliRunner().invoke(script.main, ["--case", f"{tmp_path}/model", f"{tmp_path}/log.csv", "--sample", "20"])
    measured = log_model.explore(nextpp.read(samples.log())).agreement(sample=20)
    cross, own, recency = measured.correlation["on_rate"]
    assert f"| {cross:.2f} / {own:.2f} / {recency:.2f} |" in printed.output
    assert f"influence better than recency does | {'Yes' if cross > recency + 0.05 else 'No'} |" in printed.output
