"""Writing events and forecasts to files. Importing this loads neither PyTorch nor Plotly."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.description import Description
from nextpp.exports.csep import csep_bytes
from nextpp.exports.report import report_bytes
from nextpp.exports.spreadsheet import table_bytes
from nextpp.exports.usgs import usgs_bytes
from nextpp.limits import MAX_EVENTS
from nextpp.sources.export import check_free, export_events
from nextpp.storage import write_atomically

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast

__all__ = [
    "FORMATS",
    "check_forecast_target",
    "check_forecast_targets",
    "export",
    "forecast_bytes",
    "forecast_formats",
    "refusal",
]


class Format(NamedTuple):
    title: str
    file_name: str  # a usual one, from which the format is known again
    media_type: str
    write: Callable[["Forecast"], bytes]
    seismic: bool = False  # only for dated earthquakes, in windows of time


FORMATS = {
    "html": Format("Report (HTML)", "forecast.html", "text/html", report_bytes),
    "csv": Format("Table (CSV)", "forecast.csv", "text/csv", table_bytes),
    "json": Format("USGS-style JSON", "forecast.json", "application/json", usgs_bytes, seismic=True),
    "csep": Format("CSEP catalog forecast", "forecast.csep.csv", "text/csv", csep_bytes, seismic=True),
}
_SUFFIXES = {".html": "html", ".htm": "html", ".csv": "csv", ".json": "json", ".csep": "csep"}


def export(
    value: "Events | Forecast", path: str | os.PathLike[str], *, format: str | None = None, overwrite: bool = False
) -> None:
    """Write events as `csv` or `quakeml`, or a forecast as `html`, `csv`, `json` or `csep`.

    Without a `format` the name decides: .xml for QuakeML; .html, .csv, .json, or .csep.csv for a CSEP catalog forecast.
    """
    if isinstance(value, Events):
        export_events(value, path, format, overwrite)
        return
    from nextpp.analysis.forecasts.outcome import Forecast  # loads PyTorch

    if not isinstance(value, Forecast):
        raise NextppError(f"Only events and forecasts can be exported, and this is a {type(value).__name__}.")
    chosen = check_forecast_target(path, format=format, overwrite=overwrite)
    write_atomically(Path(path).expanduser(), forecast_bytes(value, chosen))


def forecast_bytes(forecast: "Forecast", format: str) -> bytes:
    if reason := refusal(forecast, format):
        raise NextppError(reason)
    return FORMATS[format].write(forecast)


def forecast_formats(forecast: "Forecast") -> list[str]:
    """The formats in which this forecast can be written."""
    return [name for name in FORMATS if not refusal(forecast, name)]


def refusal(forecast: "Forecast", format: str) -> str | None:
    """Why this forecast cannot be written in a format, if it cannot."""
    reason = _refusal_in_advance(format, forecast.description, forecast.arrivals is not None)
    if not reason and format == "csep" and forecast.kept_futures < forecast.futures:
        return (
            f"A CSEP catalog forecast needs every future, but these hold over {MAX_EVENTS:,} events, so only "
            f"{forecast.kept_futures:,} of {forecast.futures:,} were kept. Ask for fewer futures or a shorter window."
        )
    return reason


def check_forecast_target(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    overwrite: bool = False,
    description: Description | None = None,
    next_events: int | None = None,
) -> str:
    """Refuse before sampling what `export` would refuse after it, and give the format. `description` is the model's."""
    chosen = _format_of(Path(path)) if format is None else format
    if reason := _refusal_in_advance(chosen, description, next_events is not None):
        raise NextppError(reason)
    check_free(path, overwrite)
    return chosen


def check_forecast_targets(paths: Iterable[str | os.PathLike[str]], **options: Any) -> dict[Path, str]:
    """Each file once, with its format. CSEP files come last, because only they can be refused after sampling."""
    distinct = {Path(path).expanduser().resolve(): Path(path) for path in paths}.values()
    formats = {path: check_forecast_target(path, **options) for path in distinct}
    return dict(sorted(formats.items(), key=lambda target: target[1] == "csep"))


def _format_of(path: Path) -> str:
    chosen = _SUFFIXES.get(path.suffix.lower())
    if chosen is None:
        raise NextppError(
            f"The name {path.name!r} does not tell the format. End it in .html for a report, .csv for the table, "
            ".json for the USGS's layout, or .csep.csv for a CSEP catalog forecast."
        )
    return "csep" if chosen == "csv" and "csep" in re.split(r"[^a-z]+", path.stem.lower()) else chosen


def _refusal_in_advance(format: str, description: Description | None, by_events: bool) -> str | None:
    if format not in FORMATS:
        return f"A forecast is not written as {format!r}. Choose from {', '.join(FORMATS)}."
    if not FORMATS[format].seismic:
        return None
    needs, instead = f"The {FORMATS[format].title} needs", "Export the table (.csv) or the report (.html)."
    if description and description.law is None:
        return f"{needs} magnitudes, and these events have named marks. {instead}"
    if description and not description.dated:
        return f"{needs} dates, and these events have numeric times. {instead}"
    if by_events:
        return f"{needs} a window of time, and this forecast is of the next events. {instead}"
    return None
