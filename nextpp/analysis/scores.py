"""How well a model predicts each next event, beside the baselines."""

import math
from dataclasses import asdict

import numpy as np
import pandas as pd
import torch

from nextpp.analysis.baselines import baselines_for, fit_baseline
from nextpp.analysis.calibration import Reliability, rescaling
from nextpp.analysis.evaluation import Evaluation, Scores
from nextpp.analysis.gains import Bootstrap, Gain
from nextpp.analysis.names import BASELINES
from nextpp.analysis.published import published_for
from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.events.sequences import UNSEEN, Sequences
from nextpp.events.splits import TEST, TRAIN, VALIDATION, part_named
from nextpp.events.times import Floats, Ints, to_axis
from nextpp.events.transfer import is_familiar
from nextpp.model.process import History, Outlook, Process

_GAP_QUANTILES = 24
_MANY_MARKS = 200  # past which a third of the quantiles will do
_ENOUGH_TO_FIT = 100
_FITTING_NOTICES = {
    "earlier": "This data has too few events in the model's training split, so the baselines were fitted on the {:,} "
    "events before those scored.",
    "scored": "This data has too few other events, so the baselines were fitted on the {:,} that are scored. This "
    "favours the baselines.",
}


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
            f"{description.split.describe(description.dated)}. To score every event, choose all (--split all)."
        )
    fitted_on, fitting = _fitting_rows(description, sequences, rows)
    rivals = [name for name in baselines_for(description) if name != process.name]
    processes = [process, *(fit_baseline(name, description, sequences, fitting) for name in rivals)]
    tallies = {each.name: Reliability() for each in processes}
    scored = {each.name: event_scores(History(each, sequences), rows, tallies[each.name]) for each in processes}

    marks, bootstrap = sequences.marks[rows], Bootstrap(sequences.sequence_ids[rows], sequences.gaps[rows])
    terms = {name: _terms(frame, marks) for name, frame in scored.items()}
    gains = {
        kind: pd.DataFrame({name: terms[process.name][kind] - terms[name][kind] for name in rivals})
        for kind in ("total", "time")
    }
    published = published_for(description, events, split)
    notices = _notices(process, events, sequences, part)
    notices += [_FITTING_NOTICES[fitted_on].format(len(fitting))] if fitted_on in _FITTING_NOTICES else []
    notices += [published.notice] if published else []
    return Evaluation(
        **asdict(summarise(scored[process.name], sequences, rows)),
        model=process.name,
        events=len(rows),
        time_unit=events.time_unit,
        split=split,
        baselines={name: summarise(scored[name], sequences, rows) for name in rivals},
        baselines_fitted_on=fitted_on,
        gains={name: Gain(*(bootstrap.mean(each[name].to_numpy()) for each in gains.values())) for name in rivals},
        bootstrap=bootstrap,
        cumulative_gains={kind: _cumulative(each, description, sequences, rows) for kind, each in gains.items()},
        rescaling={name: rescaling(frame["rescaled_gap"].to_numpy()) for name, frame in scored.items()},
        reliability={name: tally.frame() for name, tally in tallies.items()},
        published=published,
        notices=tuple(notices),
        by_event=_labelled(scored[process.name], description, events, sequences, rows),
    )


def event_scores(history: History, rows: Ints, reliability: Reliability | None = None) -> pd.DataFrame:
    """For the events at `rows`. `rescaled_gap` is the integrated intensity, which is Exp(1) under a true model."""
    mean_gap, chunks = history.process.description.mean_gap, []
    quantiles = _GAP_QUANTILES // (1 if len(history.process.description.marks) <= _MANY_MARKS else 3)
    for before, outlook in history.outlooks(rows - 1):
        following = history.inputs.take(torch.tensor(before + 1))
        time, mark = outlook.log_likelihoods(following.gaps, following.marks)
        probabilities = mark_probabilities(outlook, quantiles)
        if reliability:
            reliability.add(probabilities.cpu().numpy(), history.sequences.marks[before + 1])
        columns = {
            "time_log_likelihood": time - math.log(mean_gap),
            "mark_log_likelihood": mark.double(),
            "rescaled_gap": outlook.curves.integral(following.gaps[:, None])[:, 0],
            "expected_gap": outlook.curves.mean_gap() * mean_gap,
            "predicted_mark": probabilities.argmax(1),
            "predicted_mark_given_time": outlook.mark_log_shares(following.gaps[:, None])[:, 0].argmax(1),
        }
        chunks.append(pd.DataFrame({name: column.cpu().numpy() for name, column in columns.items()}))
    return pd.concat(chunks, ignore_index=True)


def mark_probabilities(outlook: Outlook, quantiles: int = _GAP_QUANTILES) -> torch.Tensor:
    """The next mark's law, whenever it comes: its shares averaged over evenly spread quantiles of the gap."""
    log_rates = outlook.curves.log_rates
    levels = (torch.arange(quantiles, dtype=torch.float64, device=log_rates.device) + 0.5) / quantiles
    likely_gaps = outlook.curves.invert(-torch.log1p(-levels).expand(len(log_rates), -1))
    return outlook.mark_logits(outlook.context, likely_gaps).softmax(-1).mean(1).expand(len(log_rates), -1)


def enough_to_fit(description: Description) -> int:
    """The events that a fair baseline needs, which are never more than the model itself had."""
    return min(_ENOUGH_TO_FIT, description.scored_events[TRAIN])


def _fitting_rows(description: Description, sequences: Sequences, rows: Ints) -> tuple[str, Ints]:
    """The events that the baselines are fitted on, and a word for them."""
    enough = enough_to_fit(description)
    order, every = sequences.times if description.split.by == "time" else sequences.parts, sequences.scored()
    choices = {"train": sequences.scored(TRAIN), "earlier": every[order[every] < order[rows].min()]}
    return next(((name, chosen) for name, chosen in choices.items() if len(chosen) >= enough), ("scored", rows))


def _terms(scored: pd.DataFrame, marks: Ints) -> dict[str, Floats]:
    """Each event's share of the `total` and `time` scores. The mark part is a mean over the marks that are known."""
    time, weight = scored["time_log_likelihood"].to_numpy(), len(marks) / max(np.sum(marks != UNSEEN), 1)
    return {"total": time + weight * scored["mark_log_likelihood"].to_numpy(), "time": time}


def summarise(scored: pd.DataFrame, sequences: Sequences, rows: Ints) -> Scores:
    marks = sequences.marks[rows]
    total, time = (float(each.mean()) for each in _terms(scored, marks).values())
    rmse = math.sqrt(np.mean((scored["expected_gap"].to_numpy() - sequences.gaps[rows]) ** 2))
    errors = (float(np.mean(scored[guess] != marks)) for guess in ("predicted_mark", "predicted_mark_given_time"))
    return Scores(total, time, total - time, rmse, *errors)


def _cumulative(gains: pd.DataFrame, description: Description, sequences: Sequences, rows: Ints) -> pd.DataFrame:
    """Along time; or event by event, where each sequence may count time from its own start."""
    if not description.dated and np.ptp(sequences.sequence_ids[rows]):
        return gains.cumsum().set_axis(pd.RangeIndex(1, len(rows) + 1, name="event"))
    order = np.argsort(sequences.times[rows], kind="stable")
    return gains.iloc[order].cumsum().set_axis(to_axis(sequences.times[rows][order], description.dated))


def _labelled(
    scored: pd.DataFrame, description: Description, events: Events, sequences: Sequences, rows: Ints
) -> pd.DataFrame:
    codes = {"mark": sequences.marks[rows], **scored.filter(like="predicted_mark")}
    return scored.assign(
        **{name: pd.Categorical.from_codes(column, description.marks) for name, column in codes.items()},
        mark_log_likelihood=scored["mark_log_likelihood"].mask(sequences.marks[rows] == UNSEEN),
        gap=sequences.gaps[rows],
        sequence=events.table["sequence"].array[sequences.table_rows[rows]],
    ).set_index(to_axis(sequences.times[rows], description.dated))


def _notices(process: Process, events: Events, sequences: Sequences, part: int | None) -> list[str]:
    description, rows = process.description, sequences.scored(part)
    notices = list(description.remarks_on(events))
    if not description.same_data(events) and len(rows) < (total := len(sequences.scored())):
        notices.append(
            f"This is not the training file, and the chosen split covers only {len(rows):,} of its {total:,} events. "
            "To score them all, choose all (--split all)."
        )
    if unseen := np.sum(sequences.marks[rows] == UNSEEN):
        notices.append(f"Events with a mark unseen in training count as errors and have no mark score: {unseen:,}.")
    held_out = (VALIDATION, TEST) if process.name in BASELINES else (TEST,)
    if part not in held_out and is_familiar(description, events):
        notices.append("The model was fitted or chosen on some of these events, so this flatters it.")
    return notices
