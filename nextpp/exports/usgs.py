"""A forecast in the layout of the forecast.json of the USGS's aftershock forecasts."""

import json
from typing import TYPE_CHECKING, Any

from nextpp.analysis.forecasts import wording
from nextpp.analysis.names import title
from nextpp.exports.record import record

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Count, Forecast, ForecastWindow

_MILLISECONDS_A_DAY = 86_400_000
_FIELDS = {"low": "p95minimum", "high": "p95maximum", "probability": "probability", "median": "median"}


def usgs_bytes(forecast: "Forecast") -> bytes:
    """For dated earthquakes. `official`, `baselines`, `record` and `lowerBounds` are additions to the layout."""
    ours, origin, setting = _results(forecast), record(forecast), forecast.setting
    counted = forecast.windows[0].bins if setting.mainshock else {}
    content = {
        "creationTime": _epoch(forecast.issue_time),
        "expireTime": ours["forecast"][-1]["timeEnd"],
        "advisoryTimeFrame": ours["forecast"][wording.main_window(forecast)]["label"],
        "official": False,
        "injectableText": " ".join(origin["notices"]),
        "observations": [{"magnitude": size, "count": setting.aftershocks[size]} for size in counted],
        **ours,
        "nextForecastTime": -1,  # the layout's way to say that no update is planned
        "baselines": [_results(each) for each in forecast.side_by_side[1:]],
        "record": origin,
    }
    return json.dumps(content, indent=2, allow_nan=False).encode() + b"\n"


def _epoch(days: float) -> int:
    return round(days * _MILLISECONDS_A_DAY)


def _results(forecast: "Forecast") -> dict[str, Any]:
    law, mainshock = forecast.description.law, forecast.setting.mainshock
    assert law is not None
    known = {"b": law.b_value, "Mc": law.mc} | ({"magMain": mainshock.magnitude} if mainshock else {})
    return {
        "model": {
            "name": f"{title(forecast.model)} (not an official forecast)",
            "reference": f"nextpp {forecast.provenance.version}",
            "parameters": known | forecast.parameters,
        },
        "forecast": [_window(forecast, window) for window in forecast.windows],
    }


def _window(forecast: "Forecast", window: "ForecastWindow") -> dict[str, Any]:
    assert window.days is not None
    start, mainshock = _epoch(forecast.issue_time), forecast.setting.mainshock
    content = {
        "timeStart": start,
        "timeEnd": start + _epoch(window.days),
        "label": wording.length(forecast, window).title(),
        "bins": [_bin(size, count) for size, count in window.bins.items()],
    }
    if mainshock and window.above_mainshock:
        content["aboveMainshockMag"] = _bin(mainshock.magnitude, window.above_mainshock)
    return content


def _bin(magnitude: float, count: "Count") -> dict[str, Any]:
    bounds = {"lowerBounds": [_FIELDS[name] for name in count.lower_bounds]} if count.lower_bounds else {}
    return {"magnitude": magnitude, **{theirs: getattr(count, ours) for ours, theirs in _FIELDS.items()}, **bounds}
