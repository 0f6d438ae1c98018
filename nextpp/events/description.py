"""Everything that a model knows about its data. Each statistic comes from the training rows alone."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nextpp.errors import NextppError, listing
from nextpp.events.aftershocks import missing_range
from nextpp.events.catalog import Events, Source
from nextpp.events.completeness import choose_mc
from nextpp.events.coverage import coverage_change
from nextpp.events.endings import ending_chances
from nextpp.events.filters import applies
from nextpp.events.magnitudes import MagnitudeLaw, fit_law
from nextpp.events.marks import POOL, Vocabulary, choose_marks
from nextpp.events.sequences import Sequences
from nextpp.events.splits import PARTS, TRAIN, VALIDATION, Periods, Split, choose_split
from nextpp.events.ties import Ticks, coarse_ticks, spread
from nextpp.events.times import UNITS_A_DAY

FEWEST_TRAINING_EVENTS = 20
FEWEST_VALIDATION_EVENTS = 3
_AREAS = {"region", "circle"}


@dataclass(frozen=True)
class Description:
    source: Source
    dated: bool
    time_unit: str
    split: Split
    vocabulary: Vocabulary
    law: MagnitudeLaw | None  # for earthquakes, whose marks are magnitude classes
    ticks: Ticks | None = None  # None when timestamps are fine enough to be used as they are
    first_time: float = 0.0  # by which the training catalog is known again, even in a longer or shorter file
    mean_gap: float = 1.0
    mark_counts: tuple[int, ...] = ()
    scored_events: tuple[int, ...] = ()  # in training, validation and test
    notices: tuple[str, ...] = ()
    endings: tuple[float, ...] | None = None  # by mark, the chance that a sequence ends with it
    lent: bool | None = None  # true of a bundled model, whose filters are not the user's choice

    @property
    def marks(self) -> tuple[str, ...]:
        return self.vocabulary.marks

    @property
    def observed_shares(self) -> np.ndarray:
        """Each mark's share of the training events, with half an event added so that none is zero."""
        counts = np.array(self.mark_counts) + 0.5
        return counts / counts.sum()

    @property
    def day(self) -> float:
        """A day in the data's unit. If that is unknown, four mean gaps, as in a usual regional catalog."""
        return UNITS_A_DAY.get(self.time_unit, 4 * self.mean_gap)

    @property
    def outline(self) -> str:
        counts = ", ".join(f"{count:,} {part}" for part, count in zip(PARTS, self.scored_events, strict=True))
        marks = f"M≥{self.law.mc:g}, b = {self.law.b_value:.2f}" if self.law else f"marks: {len(self.marks):,}"
        return f"{counts} events ({marks}), {self.split.describe(self.dated)}."

    def check_kind(self, events: Events) -> None:
        """Refuse events whose marks or times are of another kind."""
        if not isinstance(events, Events):
            raise NextppError("Read the data first, with nextpp.read(data) or model.read(data).")
        if events.seismic != (self.law is not None):
            trained, given = ("magnitudes", "named marks") if self.law else ("named marks", "magnitudes")
            raise NextppError(f"The model was trained on {trained}, but these events have {given}. Train a new model.")
        if (events.dated, events.time_unit) != (self.dated, self.time_unit):
            raise NextppError(
                f"The model's times are {_kind_of_time(self.dated, self.time_unit)}, but these events' times are "
                f"{_kind_of_time(events.dated, events.time_unit)}. Check --time-unit, or train a new model."
            )

    def conform(self, events: Events) -> Events:
        """Apply the model's filters, or refuse events that it cannot describe."""
        self.check_kind(events)
        events.require_any()
        if self.law is None:
            unknown = set(events.table["mark"].unique()) - {
                *self.marks,
                *self.vocabulary.pooled,
                *self.vocabulary.held_out,
            }
            if unknown:
                raise NextppError(
                    f"The model does not know the marks {listing(sorted(unknown))}. It knows {listing(self.marks)}. "
                    "Rename or remove those rows, check --mark-column, or train a new model on this file."
                )
        elif events.source.options.filters.get("mc", -np.inf) > self.law.mc + 1e-6 or _cut_higher(
            events, self.law, self.day
        ):
            raise NextppError(
                f"The model expects every event from M{self.law.mc:g} up, but these events start at "
                f"M{events.table['magnitude'].min():g}. Use a catalog that reaches M{self.law.mc:g}, or train a new "
                "model on this one. A forecast adapts by itself."
            )
        kept = self.filter(events).require_any()
        return replace(kept, reaches_down_to=self.law.mc) if self.law and kept.reaches_down_to > self.law.mc else kept

    def filter(self, events: Events) -> Events:
        """Cut to the model's completeness, and apply its filters where the events were not read with their own.

        The training period says nothing about another file, and its end nothing about what may be forecast.
        """
        own = events.source.options.filters
        skipped = {"end", *own, *(_AREAS if _AREAS & set(own) else ()), *(() if self.begins_in(events) else ("start",))}
        remembered = {
            name: value
            for name, value in self.source.options.filters.items()
            if name not in skipped and applies(name, events.table)
        }
        return events.filter(**remembered | {"mc": self.law.mc if self.law else None})

    def begins_in(self, events: Events) -> bool:
        return bool((events.times == self.first_time).any())

    def same_data(self, events: Events) -> bool:
        return events.source.sha256 == self.source.sha256

    def remarks_on(self, events: Events) -> tuple[str, ...]:
        """What a reader of results on these events should know."""
        remarks = []
        area = self.source.options.region or self.source.options.circle
        if self.law and not (
            self.same_data(events) and (events.source.options.region or events.source.options.circle or area) == area
        ):
            where = f" within {area}" if area else ""
            remarks.append(
                f"The model was trained on {self.source.name!r}{where}. Its rates hold for that area, and for no "
                "larger or smaller one."
            )
        if self.ticks:
            remarks.append(self.ticks.notice(self.time_unit))
        return tuple(remarks)

    def encode(self, events: Events) -> Sequences:
        """Conforming events as arrays."""
        if self.law:
            magnitudes = events.table["magnitude"].to_numpy()
            marks, excess = self.law.classify(magnitudes), magnitudes - self.law.mc
        else:
            labels = events.table["mark"].cat
            names = labels.categories.where(~labels.categories.isin(self.vocabulary.pooled), POOL)
            marks, excess = pd.Index(self.marks).get_indexer(names)[labels.codes], np.zeros(len(events))
        times = spread(events, self.ticks) if self.ticks else events.times
        ids = events.table["sequence"].cat.codes.to_numpy(np.int64)
        sequences = Sequences(times, marks, excess, ids, self.split.parts(events), np.arange(len(events)))
        return sequences.where(np.lexsort((times, ids))) if self.ticks else sequences


def describe(events: Events, periods: Periods | None = None) -> Description:
    """Split the events and fit their marks and time scale, or say why there is too little to train on."""
    split = choose_split(events.require_any(), periods or Periods())
    rows = split.parts(events) == TRAIN
    training = events.table[rows]
    _require(len(training) - 1, FEWEST_TRAINING_EVENTS, TRAIN)
    law, notices = None, []
    if events.seismic:
        options = events.source.options
        mc = choose_mc(training["magnitude"].to_numpy(), events.times[rows], options.mc)
        complete = events.filter(mc=mc)
        if len(complete) < len(events):
            notices.append(
                f"The training rows look complete from M{mc:g}, so {len(events) - len(complete):,} smaller events are "
                "left out. Set the completeness magnitude (--mc) to choose another cut."
            )
        if change := coverage_change(complete):
            notices.append(change.notice(events.dated))
        magnitudes = complete.table["magnitude"].to_numpy()[split.parts(complete) == TRAIN]
        _require(len(magnitudes) - 1, FEWEST_TRAINING_EVENTS, TRAIN)
        law = fit_law(magnitudes, mc, options.max_magnitude)
        vocabulary = Vocabulary(law.labels)
    else:
        declared = Vocabulary(tuple(events.table["mark"].cat.categories))  # a benchmark's marks are fixed
        complete, vocabulary = events, declared if split.by == "file" else choose_marks(training["mark"])
    draft = Description(events.source, events.dated, events.time_unit, split, vocabulary, law)
    return _with_time_scale(draft, complete, notices + vocabulary.notices)


def _with_time_scale(draft: Description, events: Events, notices: list[str]) -> Description:
    sequences = draft.encode(events)
    _require(len(sequences.scored(TRAIN)), FEWEST_TRAINING_EVENTS, TRAIN)
    _require(len(sequences.scored(VALIDATION)), FEWEST_VALIDATION_EVENTS, VALIDATION)
    gaps = sequences.gaps[sequences.scored(TRAIN)]
    if not gaps.any():
        raise NextppError("All training events of each sequence have the same time. Check --time-column.")
    if ticks := coarse_ticks(sequences.times[sequences.scored(TRAIN)], gaps, events.dated):
        notices.append(ticks.notice(events.time_unit))
        draft = replace(draft, ticks=ticks)
        sequences = draft.encode(events)
        gaps = sequences.gaps[sequences.scored(TRAIN)]
    return replace(
        draft,
        first_time=float(events.times.min()),
        mean_gap=float(gaps.mean()),
        mark_counts=tuple(np.bincount(sequences.marks[sequences.parts == TRAIN], minlength=len(draft.marks)).tolist()),
        scored_events=sequences.scored_counts,
        notices=tuple(notices),
        # Earthquakes never end, and a benchmark's sequences are cut from longer ones.
        endings=None if draft.law or draft.split.by == "file" else ending_chances(sequences, len(draft.marks)),
    )


def _require(count: int, fewest: int, part: int) -> None:
    if count < fewest:
        raise NextppError(
            f"Too little data: the {PARTS[part]} split has {max(count, 0)} events to learn from and needs at least "
            f"{fewest} (the first event of a sequence does not count). Use a longer period, widen the filters or move "
            "the split times. A benchmark folder needs both a train and a dev file."
        )


def _kind_of_time(dated: bool, unit: str) -> str:
    return "dates" if dated else f"numbers in {unit}"


def _cut_higher(events: Events, law: MagnitudeLaw, day: float) -> bool:
    """Whether the smallest magnitude is too high to be chance: it exceeds mc + d with probability 10^(−b·n·d)."""
    magnitudes = events.table["magnitude"].to_numpy()
    if events.reaches_down_to <= law.mc or magnitudes.min() - law.mc <= 0.25:
        return False
    return bool(law.b_value * missing_range(magnitudes, events.times / day, law.mc).sum() > 12)
