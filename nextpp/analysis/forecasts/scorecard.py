"""A backtest's results."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from nextpp.analysis.forecasts.request import Sampling
from nextpp.analysis.gains import Interval, paired
from nextpp.analysis.names import title
from nextpp.analysis.verdict import VERBS
from nextpp.events.description import Description
from nextpp.events.times import format_duration, to_plain

KINDS = {"after_mainshocks": "After mainshocks", "regular": "At regular dates"}
_LEVEL = 0.025  # of each tail of the number test; the magnitude test has one tail of twice this


@dataclass(frozen=True, eq=False)
class Backtest:
    by_forecast: pd.DataFrame  # a row for each forecast and model
    models: tuple[str, ...]
    description: Description
    windows: dict[str, float]  # for each kind of forecast, in the data's unit
    mainshock_magnitude: float | None
    min_magnitude: float | None  # of the earthquakes that are counted
    sampling: Sampling
    notices: tuple[str, ...]

    def scores(self, kind: str, model: str) -> dict[str, float | None]:
        """Means over the forecasts of one kind; None without any. Each test's is the share that pass."""
        rows = self.by_forecast.query("kind == @kind and model == @model")
        tested = rows["magnitude_quantile"].dropna()
        means = {
            "log_crps": rows["log_crps"].mean(),
            "crps": rows["crps"].mean(),
            "coverage": rows["observed"].between(rows["low"], rows["high"]).mean(),
            "number_test": (rows[["delta_1", "delta_2"]].min(axis=1) >= _LEVEL).mean(),
            "magnitude_test": (tested >= 2 * _LEVEL).mean(),
            "capped": rows["capped_futures"].mean() / self.sampling.futures,
        }
        return {name: None if pd.isna(value) else float(value) for name, value in means.items()}

    def count(self, kind: str) -> int:
        return int((self.by_forecast["kind"] == kind).sum()) // len(self.models)

    def outline(self, kind: str) -> str:
        window = format_duration(self.windows[kind], self.description.time_unit)
        when = f"from an hour after each M≥{self.mainshock_magnitude:g}" if kind != "regular" else "evenly spaced"
        counted = "" if self.min_magnitude is None else f", counting M≥{self.min_magnitude:g}"
        return f"{self.count(kind)} forecast{'s' * (self.count(kind) != 1)} of {window}, {when}{counted}"

    def gain(self, kind: str) -> Interval | None:
        """The baseline's log CRPS less the model's, forecast by forecast. None without a baseline or a forecast."""
        if len(self.models) < 2 or not self.count(kind):
            return None
        rows = self.by_forecast[self.by_forecast["kind"] == kind]
        ours, theirs = (rows.loc[rows["model"] == model, "log_crps"].to_numpy() for model in self.models)
        return paired(theirs - ours)

    @property
    def verdict(self) -> str:
        sentences = []
        for kind, name in KINDS.items():
            if gain := self.gain(kind):
                ours, theirs = (self.scores(kind, model)["log_crps"] for model in self.models)
                doubt = f"95% interval {gain.ends}" if gain.ends else "too few forecasts for an interval"
                sentences.append(
                    f"{name}, {title(self.models[0])} {VERBS[gain.outcome]} {title(self.models[1])}: a log CRPS of "
                    f"{ours:.3f} against {theirs:.3f}, a gain of {gain.format(gain.value)} ({doubt})."
                )
        return " ".join(sentences)

    def table(self) -> pd.DataFrame:
        """For reading: a row for each kind of forecast and model."""
        shares = {"coverage": "95% range held", "number_test": "Number test passed"}
        shares |= {"magnitude_test": "Magnitude test passed"} if self.description.law else {}
        rows = [
            {"Forecasts": f"{name} ({self.count(kind)})", "Model": title(model)}
            | {"Log CRPS": f"{scores['log_crps']:.3f}", "CRPS": f"{scores['crps']:,.1f}"}
            | {label: "" if scores[key] is None else f"{scores[key]:.0%}" for key, label in shares.items()}
            for kind, name in KINDS.items()
            for model in self.models
            if self.count(kind) and (scores := self.scores(kind, model))
        ]
        return pd.DataFrame(rows)

    def to_dict(self) -> dict[str, Any]:
        """What `nextpp backtest --json` prints."""
        rows = self.by_forecast.astype(object)
        rows = rows.where(rows.notna(), None)
        if self.description.dated:
            rows["issue_time"] = [to_plain(time.timestamp() / 86_400, True) for time in rows["issue_time"]]
        kinds = {kind: self._results(kind) for kind in KINDS}
        plain = {name: getattr(self, name) for name in ("mainshock_magnitude", "min_magnitude", "verdict", "notices")}
        return {**kinds, **vars(self.sampling), **plain, "by_forecast": rows.to_dict("records")}

    def _results(self, kind: str) -> dict[str, Any]:
        gain = self.gain(kind)
        return {
            "forecasts": self.count(kind),
            "models": {model: self.scores(kind, model) for model in self.models},
            "gain": asdict(gain) if gain else None,
            "outcome": gain.outcome if gain else None,
        }
