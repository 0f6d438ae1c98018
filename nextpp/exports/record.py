"""What every export says about where its forecast came from."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from nextpp.events.times import to_plain

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast

UNOFFICIAL = "This is not an official forecast. It was made with NEXTPP, and not by the USGS or any other agency."


def record(forecast: "Forecast") -> dict[str, Any]:
    """Its provenance, and what a reader must know to use it."""
    setting, law = forecast.setting, forecast.description.law
    return {
        "issue_time": to_plain(forecast.issue_time, forecast.description.dated),
        "sequence": setting.sequence,
        **({"region": setting.region, "mc": law.mc} if law else {}),
        **asdict(forecast.provenance),
        "capped_futures": forecast.capped_futures,
        "notices": [*[UNOFFICIAL] * bool(law), *forecast.notices],
    }


def filters_in_words(forecast: "Forecast") -> str:
    return "; ".join(f"{name}={value}" for name, value in forecast.provenance.filters.items())
