"""Attention over a sample of events: how concentrated it is, and whether it picks out the events that matter."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special
from torch import nn

from nextpp.analysis.attention import attention_maps
from nextpp.analysis.influence import influence
from nextpp.analysis.window import Window
from nextpp.errors import NextppError
from nextpp.events.description import Description
from nextpp.events.splits import TEST, VALIDATION
from nextpp.events.times import UNITS_A_DAY, Floats, Ints
from nextpp.events.transfer import is_familiar
from nextpp.model.attention import Attention
from nextpp.model.network import Network

BACKGROUND, UNRECORDED = -1, -2  # in place of a parent's row

_STRETCH = 32  # neighbours share the earlier events that they attend to, which saves most of the work
_FEWEST_CHOICES = 3
_ROUND_SECONDS = (1, 10, 60, 600, 3_600, 6 * 3_600, 86_400, 7 * 86_400, 30 * 86_400, 365 * 86_400)


class Sample(NamedTuple):
    stretches: list[Ints]  # of rows that are close together
    held_out: bool  # whether all are validation or test events

    @property
    def rows(self) -> Ints:
        return np.concatenate(self.stretches)


def take_sample(data: Window[Network], size: int) -> Sample:
    """About `size` events, spread evenly. Each has a few events to choose among, and a next event in its sequence."""
    sequences, process = data.history.sequences, data.history.process
    if size < 1:
        raise NextppError("Ask for at least one event.")
    followed = np.append(sequences.positions[1:] > 0, False)
    usable = followed & (sequences.positions >= _FEWEST_CHOICES - 1)
    if not usable.any():
        raise NextppError(f"Attention can be measured only on a sequence of at least {_FEWEST_CHOICES + 1} events.")
    unseen = usable & np.isin(sequences.parts, (VALIDATION, TEST))
    held_out = bool(unseen.sum() >= size) and is_familiar(process.description, data.events)
    rows = np.flatnonzero(unseen if held_out else usable)
    blocks = np.split(rows, np.flatnonzero(np.diff(rows // _STRETCH)) + 1)
    count = min(len(blocks), int(np.ceil(size * len(blocks) / len(rows))))
    return Sample([blocks[index] for index in ((np.arange(count) + 0.5) * len(blocks) / count).astype(int)], held_out)


@dataclass(frozen=True, eq=False)
class Concentration:
    """The effective number of events attended to, exp(entropy), as a mean over heads and events.

    It is 1 for attention on a single event, and the number of events in reach for `uniform` attention.
    """

    by_epoch: pd.DataFrame  # `cross_attention`, then `self_attention_1` and so on by layer
    uniform: float
    bias_alone: pd.Series  # for the same columns, if all that mattered were the built-in recency bias
    kept: int  # the epoch
    events: int
    held_out: bool

    @property
    def biased(self) -> bool:
        return not np.allclose(self.bias_alone, self.uniform)


def concentration(data: Mapping[int, Window[Network]], kept: int, sample: Sample, elapsed: float) -> Concentration:
    """`data` holds the same events under each epoch's network."""
    means = {}
    for epoch, window in data.items():
        spreads = []
        for rows in sample.stretches:
            wide = _with_lead_in(window, rows)
            maps = attention_maps(wide, elapsed)
            kinds = (maps.cross_attention, *maps.self_attention)
            weights = [np.nan_to_num(each[:, rows - wide.rows[0]]) for each in kinds]
            spreads.append([np.exp(special.entr(each).sum(2)).mean(0) for each in weights])
        means[epoch] = np.concatenate(spreads, 1).mean(1)
    names = ["cross_attention", *(f"self_attention_{layer}" for layer in range(1, len(means[kept])))]
    by_epoch = pd.DataFrame.from_dict(means, "index", columns=names).rename_axis("epoch")
    choices, network = _choices(data[kept], sample.rows), data[kept].history.process
    biased = [_spread_of_bias(each, choices) for each in (network.cross_attention, *network.self_attention)]
    return Concentration(by_epoch, float(choices.mean()), pd.Series(biased, names), kept, len(choices), sample.held_out)


def _spread_of_bias(attention: nn.Module, choices: Ints) -> float:
    if not isinstance(attention, Attention):  # an ablation, in which an event sees only itself
        return 1.0
    lags = np.arange(choices.max())
    scores = np.where(lags < choices[:, None], attention.slopes.double().cpu().numpy() * lags, -np.inf)  # (H, n, W)
    return float(np.exp(special.entr(special.softmax(scores, 2)).sum(2)).mean())


class Parentage(NamedTuple):
    """Over the sampled events whose next event has its true parent within attention's reach."""

    found: pd.Series  # by guide: how often the parent is its first choice, with `chance` last
    weight: pd.Series  # the mean weight on the parent, of each attention and of `uniform` attention
    origins: pd.Series  # how many next events have a parent `in_reach`, `out_of_reach`, `unrecorded`, or `background`


@dataclass(frozen=True, eq=False)
class Agreement:
    """Guides to which earlier events matter: `cross_attention`, `self_attention`, and `recency` as a yardstick.

    Each is read at the moment that the next event came, over the events within attention's reach.
    """

    correlation: (
        pd.DataFrame
    )  # by guide: its mean rank correlation with the size of influence `on_rate`, `on_correction`
    same_choice: pd.DataFrame  # how often its first choice is the most influential event, with `chance` last
    parents: Parentage | None
    events: int
    held_out: bool


def agreement(data: Window[Network], sample: Sample, parents: Ints | None) -> Agreement:
    """`parents` gives the row of each event's parent, where that is known."""
    rows, reach = sample.rows, data.history.process.window
    choices = _choices(data, rows)
    hidden = np.arange(reach) >= choices[:, None]
    effects = _at_next_events(data, sample)
    guides = {name: effects.pop(name) for name in ("cross_attention", "self_attention")}
    guides["recency"] = np.where(hidden, np.nan, -np.arange(reach))
    sizes = {name: np.abs(np.log1p(-each.clip(max=1 - 1e-12))) for name, each in effects.items()}

    def against_sizes(measure: Callable[[Floats, Floats], float]) -> pd.DataFrame:
        return pd.DataFrame(
            {name: {guide: measure(guides[guide], size) for guide in guides} for name, size in sizes.items()}
        )

    same = against_sizes(lambda guide, size: float((_first_choice(guide) * _first_choice(size)).sum(1).mean()))
    same.loc["chance"] = np.mean(1 / choices)
    parentage = None
    if parents is not None:
        parentage = _parentage(guides | {"influence": effects["on_rate"]}, rows, parents[rows + 1], choices)
    return Agreement(against_sizes(_rank_correlation), same, parentage, len(rows), sample.held_out)


def _choices(data: Window[Network], rows: Ints) -> Ints:
    """How many events each one can attend to, itself included."""
    return np.minimum(data.history.sequences.positions[rows] + 1, data.history.process.window)


def _with_lead_in(data: Window[Network], rows: Ints) -> Window[Network]:
    """From the earliest event that the first of `rows` can attend to, up to the last of them."""
    return replace(data, rows=np.arange(rows[0] - _choices(data, rows[:1])[0] + 1, rows[-1] + 1))


def _by_lag(data: Window[Network], row: int, cells: Floats) -> Floats:
    """Of the cells up to an event's own: those in its reach, latest first, and NaN in place of the rest."""
    count = _choices(data, np.array([row]))[0]
    return np.append(cells[::-1][:count], np.full(data.history.process.window - count, np.nan))


def _at_next_events(data: Window[Network], sample: Sample) -> dict[str, Floats]:
    """Each attention, as a mean over heads and of the last layer, and each influence: a row for each sampled event."""
    found: dict[str, list[Floats]] = {}
    for rows in sample.stretches:
        wide = _with_lead_in(data, rows)
        waits = data.history.sequences.gaps[wide.rows + 1]
        maps, measured = attention_maps(wide, waits), influence(wide, waits)
        squares = {
            "cross_attention": maps.cross_attention.mean(0),
            "self_attention": maps.self_attention[-1].mean(0),
            "on_rate": measured.on_rate,
            "on_correction": measured.on_correction,
        }
        for name, cells in squares.items():
            if cells is not None:
                places = zip(rows, rows - wide.rows[0], strict=True)
                found.setdefault(name, []).extend(_by_lag(data, row, cells[i, : i + 1]) for row, i in places)
    return {name: np.array(each) for name, each in found.items()}


def _first_choice(scores: Floats) -> Floats:
    """1 at each row's highest score, shared among ties."""
    best = scores == np.nanmax(scores, 1, keepdims=True)
    return best / best.sum(1, keepdims=True)


def _rank_correlation(first: Floats, second: Floats) -> float:
    """Spearman's, within each row. Rows in which either side is constant are left out of the mean."""
    ranks = [pd.DataFrame(each).rank(axis=1).to_numpy() for each in (first, second)]
    a, b = (np.nan_to_num(each - np.nanmean(each, 1, keepdims=True)) for each in ranks)
    scale = np.sqrt((a * a).sum(1) * (b * b).sum(1))
    return float(np.mean((a * b).sum(1)[scale > 0] / scale[scale > 0])) if scale.any() else np.nan


def _parentage(guides: dict[str, Floats], rows: Ints, parents: Ints, choices: Ints) -> Parentage:
    lags = rows - parents
    reached = (parents >= 0) & (lags >= 0) & (lags < choices)
    origins = {
        "in_reach": reached,
        "out_of_reach": (parents >= 0) & ~reached,
        "unrecorded": parents == UNRECORDED,
        "background": parents == BACKGROUND,
    }
    cells = (np.flatnonzero(reached), lags[reached])
    found = {name: _first_choice(scores)[cells] for name, scores in guides.items()} | {"chance": 1 / choices[reached]}
    weights = {name: guides[name][cells] for name in ("cross_attention", "self_attention")} | {
        "uniform": found["chance"]
    }
    return Parentage(pd.DataFrame(found).mean(), pd.DataFrame(weights).mean(), pd.DataFrame(origins).sum())


def parent_rows(data: Window, parents: pd.Series) -> Ints:
    """The row of each event's parent. `parents` gives, by each event's time, its parent's time or a missing value."""
    times = pd.Index(data.events.table["time"].iloc[data.history.sequences.table_rows])
    known = parents[~parents.index.duplicated()]
    if len(data.events.sequences) > 1 or not times.isin(known.index).all():
        raise NextppError("The true parents must be given for every event of a single sequence, by the events' times.")
    origins = known.reindex(times)
    rows = pd.Series(np.arange(len(times)), times)
    found = rows[~times.duplicated()].reindex(origins).fillna(UNRECORDED).to_numpy(np.int64)
    return np.where(origins.isna(), BACKGROUND, found)


def query_times(description: Description) -> tuple[list[float], int]:
    """Round lengths of time at which to read cross-attention, from 0 on; and which is nearest to the mean gap."""
    gap, unit = description.mean_gap, description.time_unit
    lengths = np.array(_ROUND_SECONDS) * UNITS_A_DAY.get(unit, 0) / UNITS_A_DAY["seconds"]
    lengths = lengths[(lengths > gap / 30_000) & (lengths < 100 * gap)]
    if len(lengths) < 5:
        lengths = 10.0 ** (np.round(np.log10(gap)) + np.arange(-4, 3))
    return [0.0, *lengths.tolist()], 1 + int(np.abs(np.log(lengths / gap)).argmin())
