"""Whether a study's results bear out what the paper claims."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from scipy import special

from nextpp.runs.studies.design import ABLATIONS, BLOCKS, PRESET_OF
from nextpp.runs.studies.tables import figure

_BEST = {"log_likelihood": "highest log-likelihood", "rmse": "lowest RMSE", "error_rate": "lowest error rate"}
_PARTS = (
    ("no-evolution", "log_likelihood", "Neural evolution raises the log-likelihood"),
    ("no-cross-attention", "log_likelihood", "Cross-attention raises the log-likelihood"),
    ("no-cross-attention", "error_rate", "Cross-attention lowers the error rate"),
    ("gru", "log_likelihood", "The ODE beats a GRU on log-likelihood"),
    ("lstm", "log_likelihood", "The ODE beats an LSTM on log-likelihood"),
    ("no-memory", "log_likelihood", "The memory raises the log-likelihood (not in the paper)"),
    ("no-backbone", "log_likelihood", "The backbone raises the log-likelihood (not in the paper)"),
)


class Claim(NamedTuple):
    claim: str
    verdict: str  # "holds", "does not hold", or "not shown" when the results cannot tell
    evidence: str


def check_claims(kind: str, results: pd.DataFrame, tau: pd.DataFrame) -> list[Claim]:
    if kind == "stability":
        return list(_stability(results, tau))
    checks = {"compare": _compare, "ablation": _ablation, "blocks": _blocks, "fraction": _fraction}
    return list(checks[kind](results)) if kind in checks else []


def verdict(gain: float, first: tuple[float, int], second: tuple[float, int]) -> str:
    """By Welch's t-test at 5%, from each side's standard deviation and number of seeds."""
    if min(first[1], second[1]) < 2:
        return "not shown"
    variances = [spread**2 / seeds for spread, seeds in (first, second)]
    if error := math.sqrt(sum(variances)):
        freedom = error**4 / (variances[0] ** 2 / (first[1] - 1) + variances[1] ** 2 / (second[1] - 1))
        error *= special.stdtrit(freedom, 0.975)
    return "not shown" if abs(gain) <= error + 1e-12 else "holds" if gain > 0 else "does not hold"


def _sign(score: str) -> int:
    return 1 if score == "log_likelihood" else -1


def _against(claim: str, score: str, ours: pd.Series, other: pd.Series, label: str) -> Claim:
    spreads = ((row[f"{score}_sd"], row["seeds"]) for row in (ours, other))
    capped = ["", " (capped)"]
    evidence = (
        f"{figure(score, ours[score])}{capped[bool(ours['capped'])]}, against "
        f"{figure(score, other[score])}{capped[bool(other['capped'])]} {label}"
    )
    gain = _sign(score) * (ours[score] - other[score])
    cut_short = (other if gain > 0 else ours)["capped"]  # with longer, the loser might have won
    return Claim(claim, "not shown" if cut_short else verdict(gain, *spreads), evidence)


def _compare(results: pd.DataFrame, scores: tuple[str, ...] = tuple(_BEST), where: str = "") -> Iterator[Claim]:
    """Each preset against the best of the other models."""
    is_ours = results.index.str.split("@").str[0].isin(PRESET_OF)
    others = results[~is_ours]
    for _, ours in results[is_ours].iterrows() if len(others) else ():
        for score in scores:
            best = others.loc[(_sign(score) * others[score]).idxmax()]
            subject = ours["title"].replace(", paper preset", "'s paper preset")
            yield _against(f"{subject} has the {_BEST[score]}{where}", score, ours, best, f"for {best['title']}")


def _fraction(results: pd.DataFrame) -> Iterator[Claim]:
    for share, rows in results.groupby("level"):
        yield from _compare(rows, ("log_likelihood", "error_rate"), f" with {share:.0%} of the training data")


def _ablation(results: pd.DataFrame) -> Iterator[Claim]:
    for name, score, claim in _PARTS:
        if {"nextpp", name} <= set(results.index):
            title = ABLATIONS[name].title
            label = title.replace("Without", "without") if name.startswith("no-") else f"with the {name.upper()}"
            yield _against(claim, score, results.loc["nextpp"], results.loc[name], label)


def _blocks(results: pd.DataFrame) -> Iterator[Claim]:
    names = [f"block-{size}" for size in (BLOCKS[0], BLOCKS[-1])]
    for score, words in (("log_likelihood", "a higher log-likelihood"), ("rmse", "a lower RMSE")):
        if set(names) <= set(results.index):
            single, largest = (results.loc[name] for name in names)
            yield _against(f"Single events give {words} than blocks", score, single, largest, f"with {BLOCKS[-1]}")


def _stability(results: pd.DataFrame, tau: pd.DataFrame) -> Iterator[Claim]:
    for name, rows in tau.groupby("name", sort=False):
        ours, by_seed = results.loc[name], rows.groupby("seed")["tau"]
        first, last = by_seed.first(), by_seed.last()
        spreads = ((each.std(), len(each)) for each in (first, last))
        evidence = f"from {first.mean():.3g} to {last.mean():.3g}, ending within {last.min():.3g} to {last.max():.3g}"
        yield Claim(f"{ours['title']}: τ falls in training", verdict(first.mean() - last.mean(), *spreads), evidence)
        if "odetpp" in results.index:
            other = results.loc["odetpp"]
            paces = [row["seconds"] / row["epochs"] for row in (ours, other)]  # a cap may have cut either short
            ours_spread, other_spread = (row["seconds_sd"] / row["epochs"] for row in (ours, other))
            yield Claim(
                f"{ours['title']}: an epoch takes under half of ODETPP's time",
                verdict(paces[1] / 2 - paces[0], (ours_spread, ours["seeds"]), (other_spread / 2, other["seeds"])),
                f"{paces[0]:.3g} s, against {paces[1]:.3g} s",
            )
