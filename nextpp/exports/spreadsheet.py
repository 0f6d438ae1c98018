"""A forecast's table, or a backtest's, as CSV."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from nextpp.analysis.forecasts import wording
from nextpp.events.times import UNITS_A_DAY
from nextpp.exports.record import filters_in_words, record
from nextpp.sources.export import spreadsheet_bytes

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast, ForecastWindow
    from nextpp.analysis.forecasts.scorecard import Backtest


def table_bytes(forecast: "Forecast") -> bytes:
    """A row for each model, window and kind of event. Each carries the record, so rows can be sorted and merged."""
    rows, notices = [], " ".join(record(forecast)["notices"])
    for each in forecast.side_by_side:
        origin = record(each) | {"filters": filters_in_words(each), "notices": notices}
        for window in each.windows:
            for (name, count), kind in zip(wording.kinds(each, window), _kinds(each, window), strict=True):
                figures = {field: getattr(count, field) for field in ("probability", "median", "low", "high")}
                checks = {"lower_bounds": " ".join(count.lower_bounds), "observed": count.observed}
                rows.append(
                    {"model": each.model, **_reach(each, window), "events": name, **kind, **figures, **checks, **origin}
                )
    return spreadsheet_bytes(pd.DataFrame(rows).astype({"observed": "Int64"}))


def backtest_bytes(result: "Backtest") -> bytes:
    """A row for each forecast and model, without the columns that do not apply."""
    return spreadsheet_bytes(result.by_forecast.dropna(axis="columns", how="all"))


def _reach(forecast: "Forecast", window: "ForecastWindow") -> dict[str, Any]:
    unit = forecast.description.time_unit
    if forecast.arrivals is None:
        return {"window": window.days, "unit": "days" if unit in UNITS_A_DAY else unit}
    waits = {f"wait_{name}": forecast.arrivals[name].iloc[-1] for name in ("median", "low", "high", "observed")}
    return {"next_events": len(forecast.arrivals), **waits, "unit": unit}


def _kinds(forecast: "Forecast", window: "ForecastWindow") -> list[dict[str, Any]]:
    """What `wording.kinds` names, as values."""
    law, mainshock = forecast.description.law, forecast.setting.mainshock
    if law is None:
        return [{"mark": mark} for mark in ("", *window.marks)]
    sizes = [
        *dict.fromkeys([law.mc, *window.bins]),
        *([mainshock.magnitude] if mainshock and window.above_mainshock else []),
    ]
    return [{"min_magnitude": size} for size in sizes]
