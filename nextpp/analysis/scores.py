"""How well a model predicts each next event."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
import torch

from nextpp.analysis.baselines import baselines_for, fit_baseline
from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.sequences import UNSEEN, Sequences
from nextpp.events.splits import TRAIN, part_named
from nextpp.events.times import Ints, to_axis
from nextpp.model.process import History, Process

_GAP_QUANTILES = 24


@dataclass(frozen=True, eq=False)
class Scores:
    """Log-likelihoods are in nats per scored event."""

    log_likelihood: float
    time_log_likelihood: float
    mark_log_likelihood: float
    rmse: float  # of the expected gap
    error_rate: float  # of the likeliest mark, not given the true time


@dataclass(frozen=True, eq=False)
class Evaluation(Scores):
    events: int
    time_unit: str
    split: str
    baselines: dict[str, Scores]
    notices: tuple[str, ...]
    by_event: pd.DataFrame  # a row for each scored event

    @property
    def title(self) -> str:
        return f"{self.events:,} events scored ({self.split}), with time in {self.time_unit}."

    def table(self) -> pd.DataFrame:
        """For reading: a row a model."""
        rows = [
            (
                name,
                f"{each.log_likelihood:.3f}",
                f"{each.time_log_likelihood:.3f}",
                f"{each.mark_log_likelihood:.3f}",
                f"{each.rmse:.4g}",
                f"{each.error_rate:.1%}",
            )
            for name, each in {"nextpp": self, **self.baselines}.items()
        ]
        return pd.DataFrame(rows, columns=["Model", "Log-likelihood", "Time part", "Mark part", "RMSE", "Error rate"])

    def to_dict(self) -> dict[str, Any]:
        """What `nextpp evaluate --json` prints."""
        plain = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "by_event"}
        return plain | {"baselines": {name: asdict(scores) for name, scores in self.baselines.items()}}


def evaluate(process: Process, events: Events, split: str) -> Evaluation:
    """Score one split. Every earlier event conditions it."""
    description, part = process.description, part_named(split)
    events = description.conform(events)
    if description.same_data(events) and events.source.options.end is None:
        events = events.filter(end=description.source.options.end)
    sequences = description.encode(events)
    rows = sequences.scored(part)
    if not len(rows):
        raise NextppError(
            f"There is no event to score in the {split} split; the model's data was "
            f"{description.split.describe(description.dated)}. To score every event, use --split all."
        )
    scored = event_scores(History(process, sequences), rows)
    training = sequences.scored(TRAIN)
    fitted = (fit_baseline(name, description, sequences, training) for name in baselines_for(description))
    baselines = {
        each.name: _summarise(event_scores(History(each, sequences), rows), sequences, rows) for each in fitted
    }
    unseen = sequences.marks[rows] == UNSEEN
    notices = description.remarks_on(events)
    if not description.same_data(events) and len(rows) < (total := len(sequences.scored())):
        notices += (
            f"This is not the training file, and the model's {split} split covers only {len(rows):,} of its {total:,} "
            "events. To score them all, use --split all.",
        )
    if unseen.any():
        notices += (f"Events with a mark unseen in training count as errors and have no mark score: {unseen.sum():,}.",)
    by_event = scored.assign(
        mark_log_likelihood=scored["mark_log_likelihood"].mask(unseen),
        predicted_mark=np.array(description.marks)[scored["predicted_mark"]],
        gap=sequences.gaps[rows],
        sequence=events.table["sequence"].array[sequences.table_rows[rows]],
    ).set_index(to_axis(sequences.times[rows], description.dated))
    scores = asdict(_summarise(scored, sequences, rows))
    return Evaluation(
        **scores,
        events=len(rows),
        time_unit=events.time_unit,
        split=split,
        baselines=baselines,
        notices=notices,
        by_event=by_event,
    )


def event_scores(history: History, rows: Ints) -> pd.DataFrame:
    """For the events at `rows`. `rescaled_gap` is the integrated intensity, which is Exp(1) under a true model."""
    mean_gap, chunks = history.process.description.mean_gap, []
    levels = (torch.arange(_GAP_QUANTILES, dtype=torch.float64, device=history.process.device) + 0.5) / _GAP_QUANTILES
    for before, outlook in history.outlooks(rows - 1):
        following = history.inputs.take(torch.tensor(before + 1))
        time, mark = outlook.log_likelihoods(following.gaps, following.marks)
        # The next mark's law, whenever it comes: its shares averaged over evenly spread quantiles of the gap.
        likely_gaps = outlook.curves.invert(-torch.log1p(-levels).expand(len(before), -1))
        columns = {
            "time_log_likelihood": time - math.log(mean_gap),
            "mark_log_likelihood": mark.double(),
            "rescaled_gap": outlook.curves.integral(following.gaps[:, None])[:, 0],
            "expected_gap": outlook.curves.mean_gap() * mean_gap,
            "predicted_mark": outlook.mark_log_shares(likely_gaps).exp().sum(1).argmax(1),
        }
        chunks.append(pd.DataFrame({name: column.cpu().numpy() for name, column in columns.items()}))
    return pd.concat(chunks, ignore_index=True)


def _summarise(scored: pd.DataFrame, sequences: Sequences, rows: Ints) -> Scores:
    marks = sequences.marks[rows]
    time = float(np.mean(scored["time_log_likelihood"].to_numpy()))
    known = scored["mark_log_likelihood"].to_numpy()[marks != UNSEEN]
    mark = float(known.sum() / max(len(known), 1))
    rmse = math.sqrt(np.mean((scored["expected_gap"].to_numpy() - sequences.gaps[rows]) ** 2))
    return Scores(time + mark, time, mark, rmse, float(np.mean(scored["predicted_mark"] != marks)))
