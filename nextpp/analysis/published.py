"""The paper's figures on its five benchmarks, and whether a result may stand beside them.

Benchmarks circulate in several versions under one name. Only the token counts of the paper's Table 1 tell them apart.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.events.splits import PARTS, TEST, TRAIN


class Benchmark(NamedTuple):
    name: str
    marks: int
    tokens: tuple[int, int, int]  # in training, validation and test, with each sequence's first event


class Figures(NamedTuple):
    log_likelihood: float | None
    rmse: float
    error_rate: float


BENCHMARKS = (
    Benchmark("Taxi", 10, (51_854, 7_404, 14_820)),
    Benchmark("Amazon", 16, (288_377, 40_995, 84_048)),
    Benchmark("StackOverflow", 22, (90_497, 25_762, 26_518)),
    Benchmark("Earthquake", 7, (49_363, 6_612, 14_748)),
    Benchmark("Retweet", 3, (369_731, 62_823, 61_154)),
)
# Table 2, as RMSE and error rate in percent, and Table 3. Each row is in the order of BENCHMARKS.
_ERRORS = {
    "MHP": ((0.382, 9.53), (0.635, 75.9), (1.388, 65.0), (4.128, 54.9), (22.920, 55.7)),
    "RMTPP": ((0.374, 10.4), (0.474, 68.1), (1.392, 56.3), (2.097, 54.9), (26.508, 45.8)),
    "NHP": ((0.373, 10.0), (0.513, 68.5), (1.431, 53.3), (2.347, 54.7), (22.410, 39.9)),
    "THP": ((0.370, 10.1), (0.471, 66.6), (1.343, 53.3), (2.160, 55.1), (24.491, 39.9)),
    "SAHP": ((0.334, 10.0), (0.549, 68.9), (1.331, 56.5), (1.864, 54.9), (21.673, 40.6)),
    "AttNHP": ((0.394, 14.1), (0.652, 67.3), (1.402, 53.7), (2.117, 54.8), (21.748, 40.9)),
    "IFTPP": ((0.404, 9.38), (0.461, 65.6), (1.572, 52.9), (2.540, 53.1), (34.302, 39.8)),
    "ODETPP": ((0.359, 11.6), (0.671, 68.5), (1.507, 54.2), (2.396, 56.0), (19.404, 57.6)),
    "DLTPP": ((0.662, 14.9), (0.485, 66.9), (1.497, 59.5), (1.672, 63.4), (21.892, 42.9)),
    "NEXTPP": ((0.323, 8.83), (0.377, 66.5), (1.152, 52.2), (1.542, 54.4), (19.340, 35.5)),
}
_LOG_LIKELIHOODS = {
    "RMTPP": (0.219, -2.258, -2.820, -2.313, -5.754),
    "NHP": (0.440, -2.036, -2.440, -2.155, -4.020),
    "THP": (0.217, -2.215, -2.478, -2.353, -4.143),
    "SAHP": (-0.295, -2.417, -6.930, -3.136, -4.798),
    "AttNHP": (0.164, -1.364, -2.560, -2.359, -4.128),
    "NEXTPP": (0.586, -1.246, -1.971, -1.828, -3.993),
}
_ABLATIONS = {
    "Amazon": {
        "w/o NE": Figures(-2.178, 0.468, 0.668),
        "w/o CA": Figures(-1.530, 0.438, 0.711),
        "GRU": Figures(-2.235, 0.481, 0.677),
        "LSTM": Figures(-2.263, 0.495, 0.682),
    },
    "StackOverflow": {
        "w/o NE": Figures(-2.474, 1.338, 0.533),
        "w/o CA": Figures(-2.657, 2.199, 0.564),
        "GRU": Figures(-2.369, 1.366, 0.532),
        "LSTM": Figures(-2.403, 1.389, 0.533),
    },
    "Retweet": {
        "w/o NE": Figures(-4.180, 20.541, 0.402),
        "w/o CA": Figures(-4.122, 20.108, 0.473),
        "GRU": Figures(-4.166, 21.145, 0.407),
        "LSTM": Figures(-4.177, 20.795, 0.406),
    },
}
PAPER_LAYERS = {"Earthquake": 4, "Amazon": 1}  # where §4.1 departs from the paper preset's two


@dataclass(frozen=True)
class Published:
    benchmark: str
    figures: dict[str, Figures]  # by model; empty when they are not comparable
    notice: str  # the caveat that goes with the figures, or why there are none

    @property
    def comparable(self) -> bool:
        return bool(self.figures)

    def to_dict(self) -> dict[str, Any]:
        figures = {model: each._asdict() for model, each in self.figures.items()}
        return {"benchmark": self.benchmark, "comparable": self.comparable, "figures": figures}


def published_for(description: Description, events: Events, split: str = "test") -> Published | None:
    """For a model of `description`, scored on one split of `events`. None unless they look like a benchmark."""
    if events.seismic:
        return None
    counts = np.bincount(description.split.parts(events) + 1, minlength=len(PARTS) + 1)[1:].tolist()
    benchmark = _resembled(events, counts)
    if benchmark is None:
        return None
    if obstacle := _obstacle(benchmark, description, events, counts, split):
        notice = f"This looks like the paper's {benchmark.name} benchmark, but its figures are not comparable: "
        return Published(benchmark.name, {}, f"{notice}{obstacle}.")
    caveat = (
        f"The token counts match the paper's {benchmark.name} benchmark. The paper's own NEXTPP sees the time of the "
        "event that it predicts, so its figures are not a fair target. Those of its baselines are not affected."
    )
    return Published(benchmark.name, model_figures(benchmark.name), caveat)


def model_figures(benchmark: str) -> dict[str, Figures]:
    """Tables 2 and 3, by model."""
    column = [each.name for each in BENCHMARKS].index(benchmark)
    return {
        model: Figures(
            _LOG_LIKELIHOODS[model][column] if model in _LOG_LIKELIHOODS else None,
            row[column][0],
            round(row[column][1] / 100, 4),
        )
        for model, row in reversed(_ERRORS.items())
    }


def ablation_figures(benchmark: str) -> dict[str, Figures]:
    """Table 4, by its rows' names. It covers three of the benchmarks."""
    rows = _ABLATIONS.get(benchmark)
    return {"NEXTPP": model_figures(benchmark)["NEXTPP"], **rows} if rows else {}


def _resembled(events: Events, counts: list[int]) -> Benchmark | None:
    """By its counts; or, for data in a benchmark's layout, by its name or else its number of marks."""
    easytpp = events.source.columns.get("mark") == "type_event"
    name = "".join(filter(str.isalpha, events.source.name.lower()))
    marks = len(events.table["mark"].cat.categories)
    matches = [each for each in BENCHMARKS if (each.marks, list(each.tokens)) == (marks, counts)]
    matches += [each for each in BENCHMARKS if each.name.lower() in name and (easytpp or "part" in events.table)]
    matches += [each for each in BENCHMARKS if each.marks == marks and easytpp]
    return matches[0] if matches else None


def _obstacle(benchmark: Benchmark, description: Description, events: Events, counts: list[int], split: str) -> str:
    """A lone test file will do, since the model knows how many events it was trained on."""
    marks, trained = len(events.table["mark"].cat.categories), sum(description.mark_counts)
    differences = [
        f"{count:,} {PARTS[part]} events where the paper has {expected:,}"
        for part, (count, expected) in enumerate(zip(counts, benchmark.tokens, strict=True))
        if count != expected and (count or part == TEST)
    ]
    if marks != benchmark.marks:
        differences.append(f"{marks:,} marks where the paper has {benchmark.marks}")
    if differences:
        return "this data has " + "; ".join(differences)
    if trained != benchmark.tokens[TRAIN] or description.split.by != "file":
        return f"the model was trained on {trained:,} events, not on the paper's train split"
    return "" if split == "test" else "they are for the test split"
