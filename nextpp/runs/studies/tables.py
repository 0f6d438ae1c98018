"""A study's figures as text, for reading."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from nextpp.analysis.published import Figures
from nextpp.runs.studies.record import Plan

HEADINGS = {"log_likelihood": "Log-likelihood", "rmse": "RMSE", "error_rate": "Error rate"}
LEVELS = {"blocks": ("Events a block", "{:g}"), "fraction": ("Training data", "{:.0%}")}
_OUR_NAMES = {"MHP": "hawkes", "w/o NE": "no-evolution", "w/o CA": "no-cross-attention"}


def figure(score: str, mean: float | None, spread: float = math.nan) -> str:
    if mean is None:
        return ""
    if score == "error_rate":
        form = ".2%"
    else:  # an RMSE is in the data's unit, which may be of any size
        places = 3 - math.floor(math.log10(mean)) if score == "rmse" and mean > 0 else 3
        form = f",.{max(places, 0)}f"
    return format(mean, form) + ("" if math.isnan(spread) else f" ± {spread:{form}}")


def scores_table(kind: str, results: pd.DataFrame, seeds: int) -> pd.DataFrame:
    """The number of seeds and of capped runs show only where they need saying."""
    rows = []
    for row in results.to_dict("records"):
        cells = {"Settings" if kind == "search" else "Model": row["title"]}
        if kind in LEVELS:
            cells[LEVELS[kind][0]] = LEVELS[kind][1].format(row["level"])
        cells |= {heading: figure(score, row[score], row[f"{score}_sd"]) for score, heading in HEADINGS.items()}
        cells |= {"Training": f"{row['seconds']:,.1f} s", "Epochs": f"{row['epochs']:.0f}" if row["epochs"] else ""}
        if results["capped"].any():
            cells["Capped"] = f"{row['capped']} of {row['seeds']}" if row["capped"] else ""
        if (results["seeds"] < seeds).any():
            cells["Seeds"] = str(row["seeds"])
        rows.append(cells)
    return pd.DataFrame(rows)


def choice_table(chosen: Mapping[str, Any] | None) -> pd.DataFrame:
    if chosen is None:
        return pd.DataFrame()
    scores = {heading: figure(score, chosen["test"][score]) for score, heading in HEADINGS.items()}
    return pd.DataFrame([{"Settings": chosen["name"], **scores}])


def published_table(results: pd.DataFrame, published: Mapping[str, Figures]) -> pd.DataFrame:
    """A row for each of the paper's."""
    rows = []
    for model, figures in published.items():
        name = _OUR_NAMES.get(model, model.lower())
        ours = results.loc[name] if name in results.index else None
        notes = ["the paper's sees the next time"] * (model == "NEXTPP") + ["published figures only"] * (ours is None)
        cells = {"Model": model + "".join(f" ({note})" for note in notes)}
        for score, heading in HEADINGS.items():
            cells[f"{heading} here"] = "" if ours is None else figure(score, ours[score])
            theirs = getattr(figures, score)
            cells[f"{heading}, paper"] = (
                "" if theirs is None else f"{100 * theirs:#.3g}%" if score == "error_rate" else f"{theirs:.3f}"
            )
        rows.append(cells)
    return pd.DataFrame(rows)


def statistics_table(plan: Plan) -> pd.DataFrame:
    facts = plan.statistics
    names = ("Marks", "Training tokens", "Validation tokens", "Test tokens", "Shortest sequence", "Mean", "Longest")
    values = (f"{value:,.0f}" for value in (facts.marks, *facts.tokens, *facts.lengths))
    return pd.DataFrame(
        [{"Data": plan.benchmark or plan.description.source.name, **dict(zip(names, values, strict=True))}]
    )
