"""What scoring a model gives: its scores, gains and tests, as values, tables and JSON."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any

import pandas as pd

from nextpp.analysis.calibration import Rescaling, confusion
from nextpp.analysis.gains import Bootstrap, Gain, Outcome
from nextpp.analysis.names import title
from nextpp.analysis.published import Figures, Published
from nextpp.analysis.verdict import strongest, verdict


@dataclass(frozen=True, eq=False)
class Scores:
    """Log-likelihoods are in nats per scored event."""

    log_likelihood: float
    time_log_likelihood: float
    mark_log_likelihood: float
    rmse: float  # of the expected gap
    error_rate: float  # of the likeliest mark, not given the true time
    error_rate_given_time: float


@dataclass(frozen=True, eq=False)
class Evaluation(Scores):
    model: str
    events: int
    time_unit: str
    split: str
    baselines: dict[str, Scores]
    baselines_fitted_on: str  # the "train" split, the "earlier" events or the "scored" ones
    gains: dict[str, Gain]  # over each baseline
    bootstrap: Bootstrap
    cumulative_gains: dict[str, pd.DataFrame]  # `total` and `time`: a column a baseline, by time or else by event
    rescaling: dict[str, Rescaling]  # of the model, then of each baseline
    reliability: dict[str, pd.DataFrame]  # likewise, of the marks' probabilities when the time is not given
    published: Published | None
    notices: tuple[str, ...]
    by_event: pd.DataFrame  # a row for each scored event

    @property
    def title(self) -> str:
        return f"{self.events:,} event{'s' * (self.events != 1)} scored ({self.split}), with time in {self.time_unit}."

    @property
    def strongest_baseline(self) -> str:
        return strongest(self.gains)

    @property
    def outcome(self) -> Outcome:
        """Against the strongest baseline."""
        return self.gains[self.strongest_baseline].total.outcome

    @property
    def wins_outright(self) -> bool:
        """Whether it beats every baseline, and ETAS on timing alone too."""
        intervals = [gain.total for gain in self.gains.values()]
        intervals += [self.gains["etas"].time] if "etas" in self.gains else []
        return all(each.outcome == "better" for each in intervals)

    @property
    def verdict(self) -> str:
        return verdict(self.model, self.gains)

    def confusion(self, *, given_time: bool = False) -> pd.DataFrame:
        """Counts of the model's likeliest marks: a row for each true mark and a column for each guess."""
        guesses = self.by_event["predicted_mark_given_time" if given_time else "predicted_mark"]
        return confusion(self.by_event["mark"], guesses)

    def table(self) -> pd.DataFrame:
        """For reading: a row a model."""
        return pd.DataFrame(
            {
                "Model": title(name),
                "Log-likelihood": f"{each.log_likelihood:.3f}",
                "Time part": f"{each.time_log_likelihood:.3f}",
                "Mark part": f"{each.mark_log_likelihood:.3f}",
                "RMSE": f"{each.rmse:.4g}" if each.rmse < 1_000 else f"{each.rmse:,.0f}",
                "Error, time unknown": f"{each.error_rate:.1%}",
                "Error, time given": f"{each.error_rate_given_time:.1%}",
            }
            for name, each in {self.model: self, **self.baselines}.items()
        )

    def gain_table(self) -> pd.DataFrame:
        """For reading: a row a baseline."""
        return pd.DataFrame(
            {"Gain over": title(name), "Total": str(gain.total), "Time part": str(gain.time)}
            for name, gain in self.gains.items()
        )

    def rescaling_table(self) -> pd.DataFrame:
        """For reading: a row a model."""
        return pd.DataFrame(
            {
                "Model": title(name),
                "KS statistic": f"{test.statistic:.4f}",
                "p-value": f"{test.p_value:.3f}" if test.p_value >= 0.001 else "< 0.001",
                "Time-rescaling test": "passed" if test.passed else "failed",
            }
            for name, test in self.rescaling.items()
        )

    def published_table(self) -> pd.DataFrame | None:
        """For reading: this model above the paper's figures, if they are comparable."""
        if not (self.published and self.published.comparable):
            return None
        rows = [(self.model, "measured here", Figures(self.log_likelihood, self.rmse, self.error_rate))]
        rows += [(name, "the paper", figures) for name, figures in self.published.figures.items()]
        return pd.DataFrame(
            {
                "Model": title(name) if name == self.model else name,
                "Source": source + " (sees the next time)" * (name == "NEXTPP"),
                "Log-likelihood": "" if each.log_likelihood is None else f"{each.log_likelihood:.3f}",
                "RMSE": f"{each.rmse:.3f}",
                "Error rate": f"{each.error_rate:.1%}",
            }
            for name, source, each in rows
        )

    def to_dict(self) -> dict[str, Any]:
        """What `nextpp evaluate --json` prints."""
        names = ["model", "events", "split", "time_unit", *(field.name for field in fields(Scores))]
        names += ["verdict", "outcome", "strongest_baseline", "baselines_fitted_on"]
        quantiles, counts = self.rescaling[self.model].quantiles, self.confusion()
        details = {
            "baselines": {name: asdict(scores) for name, scores in self.baselines.items()},
            "gains": {name: asdict(gain) for name, gain in self.gains.items()},
            "bootstrap": {"blocks": self.bootstrap.blocks, "by_sequence": self.bootstrap.by_sequence},
            "rescaling": {
                name: {"statistic": test.statistic, "p_value": test.p_value} for name, test in self.rescaling.items()
            },
            "calibration": {
                "gaps": [{"quantile": level, "observed": share} for level, share in quantiles.items()],
                "marks": self.reliability[self.model].to_dict("records"),
            },
            "confusion": {"marks": counts.index.tolist(), "counts": counts.to_numpy().tolist()},
            "published": self.published.to_dict() if self.published else None,
            "notices": self.notices,
        }
        return _finite({name: getattr(self, name) for name in names} | details)


def _finite(plain: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(plain, dict):
        return {key: _finite(value) for key, value in plain.items()}
    if isinstance(plain, list):
        return [_finite(value) for value in plain]
    return None if isinstance(plain, float) and not math.isfinite(plain) else plain
