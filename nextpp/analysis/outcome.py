"""A forecast's results, for programs and for people."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from nextpp.events.description import Description
from nextpp.events.times import UNITS_A_DAY, format_duration, format_time, to_plain


@dataclass(frozen=True)
class Count:
    """The median and the 95% range of a count, over futures."""

    median: int
    low: int
    high: int
    probability: float  # of one or more
    lower_bounds: tuple[str, ...]  # which of the above may be higher, because futures stopped at the event cap

    def text(self, name: str) -> str:
        value = getattr(self, name)
        shown = f"{value:,}" if name != "probability" else f"{value:.0%}" if value >= 0.1 else f"{value:.1%}"
        return f"≥{shown}" if name in self.lower_bounds else shown


@dataclass(frozen=True)
class ForecastWindow:
    days: float  # in the data's own unit, when that is not known
    count: Count
    bins: dict[float, Count]  # earthquakes of at least each magnitude
    marks: dict[str, Count]  # other events, by their commonest marks


@dataclass(frozen=True, eq=False)
class Forecast:
    description: Description
    issue_time: float
    sequence: str
    seed: int
    futures: int
    capped_futures: int
    windows: tuple[ForecastWindow, ...]
    fan: pd.DataFrame  # quantiles of the cumulative count by time, `observed`, and the share of futures `capped`
    events: pd.DataFrame  # of the first 1,000 futures: future, time, mark and, for earthquakes, magnitude
    notices: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"{self.futures:,} futures from {format_time(self.issue_time, self.description.dated)}"

    def length(self, window: ForecastWindow) -> str:
        unit = self.description.time_unit
        return format_duration(window.days, "days" if unit in UNITS_A_DAY else unit)

    def table(self) -> pd.DataFrame:
        """For reading: a row for each window and kind of event. ≥ marks a lower bound."""
        law, rows = self.description.law, []
        for window in self.windows:
            kinds = [(f"M≥{law.mc:g}" if law else "All", window.count), *window.marks.items()]
            kinds += [(f"M≥{size:g}", count) for size, count in window.bins.items() if law and size > law.mc]
            for kind, count in kinds:
                chance = (
                    count.text("probability")
                    if count.probability or "probability" in count.lower_bounds
                    else f"none of {self.futures:,}"
                )
                rows.append(
                    (
                        self.length(window),
                        kind,
                        chance,
                        count.text("median"),
                        f"{count.text('low')} to {count.text('high')}",
                    )
                )
        return pd.DataFrame(rows, columns=["Within", "Events", "One or more", "Median", "95% range"])

    def to_dict(self) -> dict[str, Any]:
        """What `nextpp forecast --json` prints."""
        windows = [
            {
                "days": window.days,
                "count": asdict(window.count),
                "bins": [{"magnitude": magnitude, **asdict(count)} for magnitude, count in window.bins.items()],
                "marks": [{"mark": mark, **asdict(count)} for mark, count in window.marks.items()],
            }
            for window in self.windows
        ]
        plain = {name: getattr(self, name) for name in ("sequence", "seed", "futures", "capped_futures", "notices")}
        return {"issue_time": to_plain(self.issue_time, self.description.dated), **plain, "windows": windows}
