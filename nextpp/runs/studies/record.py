"""What a study stores. Importing this does not load PyTorch."""

import time
from dataclasses import dataclass, field, fields

from nextpp import __version__
from nextpp.analysis.evaluation import Scores
from nextpp.analysis.published import BENCHMARKS
from nextpp.encoding import FORMAT_VERSION, require
from nextpp.errors import NextppError
from nextpp.events.description import Description
from nextpp.limits import MAX_STUDY_JOBS
from nextpp.runs.studies.design import KINDS, Design
from nextpp.training.soundness import check_description

SCORES = tuple(each.name for each in fields(Scores))
_LARGEST = 1e150  # of a figure, so that its variance over seeds is still finite


@dataclass(frozen=True)
class Entry:
    """One training. Those of one name differ only in their seed."""

    key: str
    name: str
    title: str
    seed: int
    level: float | None = None  # the size of a block, or the share of the training data

    def __str__(self) -> str:
        return f"{self.name} (seed {self.seed})"


@dataclass(frozen=True)
class Statistics:
    """As in the paper's Table 1."""

    marks: int
    tokens: tuple[int, int, int]  # in training, validation and test
    lengths: tuple[float, float, float]  # of the sequences: the least, the mean and the greatest


@dataclass(frozen=True)
class Plan:
    design: Design
    description: Description
    statistics: Statistics
    entries: tuple[Entry, ...]
    fingerprint: str  # of the encoded events and their split
    benchmark: str | None = None  # the paper's name for the data, if its token counts match
    notices: tuple[str, ...] = ()
    dataset: str | None = None  # the stored upload that a worker reads
    created: float = field(default_factory=time.time)
    written_by: str = __version__
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        check_description(self.description)
        require(0 < len({each.key for each in self.entries}) == len(self.entries) <= MAX_STUDY_JOBS, "other entries")
        levelled = self.design.kind in ("blocks", "fraction")
        require(all((each.level is not None) == levelled for each in self.entries), "another kind's entries")
        require(self.benchmark in (None, *(each.name for each in BENCHMARKS)), "an unknown benchmark")

    @property
    def title(self) -> str:
        return f"{self.benchmark or self.description.source.name}: {KINDS[self.design.kind].title.lower()}"


@dataclass(frozen=True)
class Result:
    scores: dict[str, float]  # those of `evaluate`
    validation_log_likelihood: float
    seconds: float  # of training, with its preparation and validation
    epochs: int = 0
    ending: str = "finished"
    device: str = "cpu"
    settings: dict[str, str] = field(default_factory=dict)
    tau: tuple[float, ...] = ()  # the mean over dimensions, from epoch 0
    test_scores: dict[str, float] | None = None  # of a search, which shows them for its choice alone

    def __post_init__(self) -> None:
        both = [self.scores] if self.test_scores is None else [self.scores, self.test_scores]
        require(all(scores.keys() == set(SCORES) for scores in both), "other scores")
        figures = [value for scores in both for value in scores.values()]
        figures += [self.validation_log_likelihood, self.seconds, *self.tau]
        if not all(abs(value) < _LARGEST for value in figures):
            raise NextppError("Its scores are not finite. Lower its learning rate.")


@dataclass(frozen=True)
class Ledger:
    """By key. A failed job is tried again when the study resumes."""

    results: dict[str, Result] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    restarted: tuple[str, ...] = ()


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    failed: int = 0
    seconds_left: float | None = None

    @property
    def fraction(self) -> float:
        return (self.done + self.failed) / self.total

    def __str__(self) -> str:
        left = "" if not self.seconds_left else f", about {max(round(self.seconds_left / 60), 1)} min left"
        return f"{self.done} of {self.total} trainings done{f', {self.failed} failed' * (self.failed > 0)}{left}"
