"""One forecast, from the rows before its issue time to its tables."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nextpp.analysis.baselines import baselines_for, fit_baseline
from nextpp.analysis.forecasts.outcome import Forecast, ForecastWindow, NextEvent
from nextpp.analysis.forecasts.request import Request
from nextpp.analysis.forecasts.setting import MAGNITUDES, Setting, find_setting, record_provenance
from nextpp.analysis.forecasts.simulation import Drawn, Issue, Progress, Simulation, part_of
from nextpp.analysis.forecasts.tally import Kinds, Tally
from nextpp.analysis.forecasts.wording import cap_notices
from nextpp.analysis.names import BASELINES
from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.events.sequences import UNSEEN, Sequences
from nextpp.events.splits import TRAIN, VALIDATION
from nextpp.events.times import UNITS_A_DAY, Floats, format_duration, format_time, to_axis
from nextpp.events.transfer import is_familiar, transfer
from nextpp.model.process import History, Process

_FAN = {"2.5%": 0.025, "25%": 0.25, "median": 0.5, "75%": 0.75, "97.5%": 0.975}
_RANGE = {"low": 0.025, "median": 0.5, "high": 0.975}
_LEVELS = np.arange(1, 200) / 200


@dataclass(frozen=True, eq=False)
class _Situation:
    request: Request
    description: Description
    known: Events
    setting: Setting
    later: Sequences  # what really followed, for comparison only
    watched_until: float


def forecast(process: Process, events: Events, request: Request, compare: bool, progress: Progress | None) -> Forecast:
    """With `compare`, beside a baseline that is fitted to the rows before the issue time."""
    trained = process.description
    trained.check_kind(events)
    chosen = events.sequence(request.sequence)
    request.lengths(trained)
    cut_off = request.cut_off(chosen)
    before = chosen.where(chosen.times < cut_off)
    description = transfer(trained, before) if request.sampling.adapt else trained
    known = description.conform(before)
    # A coarse timestamp stands for its whole tick, so knowing that row means standing at the tick's end.
    ticks = description.ticks
    issue = max(cut_off, float(np.max(known.times + ticks.of(known.times)))) if ticks else cut_off
    later = description.encode(description.filter(chosen.where(chosen.times >= cut_off)))
    situation = _Situation(
        request, description, known, find_setting(known, issue, description.day), later, chosen.last_known
    )

    def refitted(name: str) -> Process:
        sequences = description.encode(description.filter(events.where(events.times < cut_off)))
        return fit_baseline(name, replace(description, source=events.source), sequences, sequences.scored())

    classical = process.name in BASELINES
    if classical and request.sampling.adapt:
        process, familiar = refitted(process.name), True
    else:
        process, familiar = process.moved_to(description), is_familiar(description, known)
    compare = compare and not classical
    result = _issue(process, familiar, situation, part_of(progress, 0, 0.8 if compare else 1))
    baseline = (
        _issue(refitted(baselines_for(description)[0]), True, situation, part_of(progress, 0.8, 1)) if compare else None
    )

    notices = _remarks(trained, familiar, situation)
    if request.at is not None and not math.isclose(issue, cut_off, rel_tol=1e-13):
        notices.append(f"The issue time falls within a tick, so it is moved to {format_time(issue, events.dated)}.")
    if not (classical and request.sampling.adapt) and _was_fitted_on(trained, chosen, cut_off):
        notices.append("The model was fitted on events after this issue time, so this is not a test of its skill.")
    capped = {each.model: each.capped_futures for each in (result, baseline) if each}
    notices += cap_notices(capped, request.sampling.futures, request.sampling.max_events)
    return replace(result, baseline=baseline, notices=tuple(notices))


def _issue(process: Process, familiar: bool, situation: _Situation, progress: Progress) -> Forecast:
    request, description, setting = situation.request, situation.description, situation.setting
    sampling, lengths = request.sampling, request.lengths(description)
    horizons = lengths * UNITS_A_DAY.get(description.time_unit, 1)
    past = description.encode(situation.known)
    simulation = Simulation(History(process, past), [Issue(len(past) - 1, setting.issue_time, horizons[-1])], sampling)
    simulation.adapt(familiar, part_of(progress, 0, 0.05))
    sampled = part_of(progress, 0.05, 1)
    kinds = Kinds(description, sorted({*MAGNITUDES, *([setting.mainshock.magnitude] if setting.mainshock else [])}))
    observed_waits = situation.later.times - setting.issue_time

    firsts = Drawn.join(list(simulation.run(1, part_of(progress, 0.05, 0.05), endless=True)))
    batches = simulation.run(
        request.next_events or sampling.max_events + 1, sampled, kinds.chances, endless=bool(request.next_events)
    )
    timed = Drawn.join(list(batches)) if request.next_events else firsts
    waits = np.empty((sampling.futures, request.next_events or 1))
    waits[timed.futures, timed.numbers - 1] = timed.times
    curve_end = float(np.quantile(waits[:, -1], 0.975)) if request.next_events else horizons[-1]
    tally = Tally(kinds, horizons, curve_end, sampling.futures, sampling.max_events)
    for drawn in [timed] if request.next_events else batches:
        tally.add(drawn)

    events = tally.events(description)
    capped = int(np.isfinite(tally.capped_at).sum())
    arrivals = pd.DataFrame(
        np.quantile(waits, list(_RANGE.values()), axis=0).T,
        pd.RangeIndex(1, waits.shape[1] + 1, name="event"),
        list(_RANGE),
    )
    return Forecast(
        model=process.name,
        description=description,
        setting=setting,
        provenance=record_provenance(process, situation.known, sampling),
        parameters=process.fitted | (simulation.adapted[0].summary if simulation.adapted else {}),
        futures=sampling.futures,
        capped_futures=capped,
        windows=tuple(_window(tally, index, float(days), situation) for index, days in enumerate(lengths)),
        fan=_fan(tally, situation),
        next_event=_next_event(waits[:, 0], firsts, situation),
        arrivals=arrivals.assign(observed=pd.Series(observed_waits, np.arange(len(observed_waits)) + 1))
        if request.next_events
        else None,
        events=events.assign(time=to_axis(setting.issue_time + events["time"].to_numpy(), description.dated)),
        kept_futures=tally.kept_futures,
        notices=cap_notices({process.name: capped}, sampling.futures, sampling.max_events),
    )


def _window(tally: Tally, index: int, days: float, situation: _Situation) -> ForecastWindow:
    description, setting, later, kinds = situation.description, situation.setting, situation.later, tally.kinds
    end, wanted = setting.issue_time + tally.horizons[index], situation.request.next_events
    inside = later.where(np.flatnonzero(later.times <= end)[:wanted])
    seen = kinds.of(inside.marks, inside.magnitudes + (description.law.mc if description.law else 0)).sum(0).tolist()
    over = len(inside) == wanted or end <= situation.watched_until
    total, *counts = tally.counts(index, seen if over else [None] * len(seen))
    by_size = dict(zip(kinds.thresholds.tolist(), counts, strict=False))
    return ForecastWindow(
        None if wanted else days,
        total,
        {size: count for size, count in by_size.items() if size in MAGNITUDES},
        by_size.get(setting.mainshock.magnitude) if setting.mainshock else None,
        {description.marks[mark]: count for mark, count in zip(kinds.marks, counts, strict=False)},
    )


def _fan(tally: Tally, situation: _Situation) -> pd.DataFrame:
    times = situation.setting.issue_time + tally.curve_times
    quantiles = np.quantile(tally.cumulative(), list(_FAN.values()), axis=0, method="inverted_cdf").T
    counts = np.searchsorted(situation.later.times[: situation.request.next_events], times, "right")
    return pd.DataFrame(quantiles, to_axis(times, situation.description.dated), list(_FAN)).assign(
        observed=np.where(times <= situation.watched_until, counts, np.nan),
        capped=np.searchsorted(np.sort(tally.capped_at), tally.curve_times, "right") / len(tally.capped_at),
    )


def _next_event(waits: Floats, firsts: Drawn, situation: _Situation) -> NextEvent:
    marks, later = situation.description.marks, situation.later
    shares = firsts.chances.mean(0, dtype=np.float64)
    wait = float(later.times[0] - situation.setting.issue_time) if len(later) else None
    mark = marks[later.marks[0]] if len(later) and later.marks[0] != UNSEEN else None
    return NextEvent(pd.Series(np.quantile(waits, _LEVELS), _LEVELS), pd.Series(shares, marks), wait, mark)


def _remarks(trained: Description, familiar: bool, situation: _Situation) -> list[str]:
    known, law, issue = situation.known, situation.description.law, situation.setting.issue_time
    if not situation.request.sampling.adapt:
        remarks = list(trained.remarks_on(known))
    else:
        remarks = [trained.ticks.notice(trained.time_unit)] if trained.ticks else []
        if law and trained.law and law.mc != trained.law.mc:
            remarks.append(
                f"The model was trained from M{trained.law.mc:g}, and this forecast counts from M{law.mc:g} to suit "
                "the catalog. Set the completeness magnitude (--mc) to choose another cut."
            )
        if law and not familiar and not trained.begins_in(known):
            remarks.append(
                f"The model was trained on {trained.source.name!r}. It has been adapted to the {len(known):,} "
                f"event{'s' * (len(known) != 1)} before the issue time; the fewer they are, the wider its ranges."
            )
    quiet, gaps = issue - known.times[-1], np.diff(known.times[-1_000:])
    if issue > situation.watched_until and quiet > max(gaps.max(initial=0), trained.mean_gap):
        remarks.append(
            f"The data ends {format_duration(issue - situation.watched_until, known.time_unit)} before the issue time. "
            "The forecast takes it that nothing has happened since."
        )
    return remarks


def _was_fitted_on(description: Description, events: Events, cut_off: float) -> bool:
    if description.same_data(events):
        return bool(np.isin(description.split.parts(events)[events.times >= cut_off], (TRAIN, VALIDATION)).any())
    return (
        events.dated
        and description.split.by == "time"
        and description.first_time < cut_off < description.split.test_start
    )
