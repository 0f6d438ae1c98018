"""A forecast's tables as HTML, for the report and the dashboard alike. They suit a light or a dark page."""

from collections.abc import Callable, Sequence
from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from nextpp.analysis.forecasts import wording
from nextpp.analysis.names import title

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Count, Forecast

_WINDOWS_ACROSS = 4
STYLE = """
.nextpp-part > p {margin: 1rem 0 .2rem; font-size: 1.05rem; font-weight: 600; break-after: avoid}
.nextpp-part > p span {font-weight: 400; opacity: .75}
.nextpp-grid {display: grid; gap: 0 1rem; grid-template-columns: repeat(auto-fit, minmax(min(21rem, 100%), 1fr))}
.nextpp-grid.pairs {grid-template-columns: repeat(auto-fit, minmax(min(max(21rem, 40%), 100%), 1fr))}
.nextpp-table {overflow-x: auto; margin: 0 0 .75rem; break-inside: avoid}
.nextpp-table table {border-collapse: collapse; width: 100%; font-size: .9rem; font-variant-numeric: tabular-nums}
.nextpp-table th, .nextpp-table td {padding: .3rem; text-align: center; line-height: 1.25}
.nextpp-table th {font-weight: 600}
.nextpp-table thead tr + tr th {font-size: .8em; font-weight: 400}
.nextpp-table tbody tr {border-top: 1px solid #80808033}
.nextpp-table thead {border-bottom: 1px solid #80808099}
.nextpp-table tbody th {text-align: left; width: 14%; min-width: 4.6em; overflow-wrap: break-word; max-width: 14em}
.nextpp-grid .nextpp-table tbody th {width: 32%}
.nextpp-table .ours {border-left: 1px solid #80808066}
.nextpp-table td.ours {font-weight: 600}
.nextpp-table td.seen {font-style: italic; background: #80808014}
.nextpp-table small {display: block; font-size: .82em; font-weight: 400; opacity: .75; white-space: nowrap}
.nextpp-table.plain th, .nextpp-table.plain td {text-align: left; vertical-align: top; padding-right: .8rem}
.nextpp-table.plain tbody th {width: 24%}
.nextpp-table.plain td:last-child {overflow-wrap: anywhere}
"""


def forecast_tables(forecast: "Forecast") -> str:
    """The chances, then the counts: a row for each kind of event, and under each window a column for each model."""
    windows = range(len(forecast.windows))
    groups = [windows[start : start + _WINDOWS_ACROSS] for start in windows[::_WINDOWS_ACROSS]]
    chances = "".join(_matrix(forecast, group, _chance, False) for group in groups)
    numbers = "".join(_matrix(forecast, [index], _number, True) for index in windows)
    what = "earthquakes" if forecast.description.law else "events"
    return (
        f'<section class="nextpp-part"><p>Chance of at least one</p>{chances}</section>'
        f'<section class="nextpp-part"><p>Number of {what} <span>(median and 95% range)</span></p>'
        f'<div class="nextpp-grid{" pairs" * (len(windows) % 3 > 0)}">{numbers}</div></section>'
    )


def _chance(count: "Count", futures: int) -> tuple[str, float]:
    return escape(wording.chance(count, futures)), 0.34 * count.probability**0.5


def _number(count: "Count", futures: int) -> tuple[str, float]:
    return f"{wording.figure(count, 'median')}<small>{wording.span(count)}</small>", 0


def _matrix(
    forecast: "Forecast",
    windows: Sequence[int],
    cell: Callable[["Count", int], tuple[str, float]],
    with_observed: bool,
) -> str:
    """`cell` gives a count's HTML, and how deeply to shade it."""
    names = [name for name, _ in wording.kinds(forecast, forecast.windows[0])]
    rows = [f'<th scope="row">{escape(name)}</th>' for name in names]
    spans = models = ""
    for index in windows:
        window = forecast.windows[index]
        observed = with_observed and window.count.observed is not None
        heading = f"{'Among the next' if window.days is None else 'Within'} {wording.length(forecast, window)}"
        spans += f'<th class="ours" colspan="{len(forecast.side_by_side) + observed}">{escape(heading)}</th>'
        for each in forecast.side_by_side:
            ours = ' class="ours"' * (each is forecast)
            models += f'<th scope="col"{ours}>{title(each.model)}</th>'
            for row, (_, count) in enumerate(wording.kinds(each, each.windows[index])):
                content, shade = cell(count, each.futures)
                rows[row] += f'<td{ours} style="background: rgba(36,132,196,{shade:.3f})">{content}</td>'
        if observed:
            models += '<th scope="col">Observed</th>'
            for row, (_, count) in enumerate(wording.kinds(forecast, window)):
                rows[row] += f'<td class="seen">{count.observed:,}</td>'
    if forecast.arrivals is not None and len(rows) > 1:
        del rows[0]  # all events, whose number was asked for
    return _table(f"<thead><tr><td></td>{spans}</tr><tr><td></td>{models}</tr></thead>", rows)


def plain_table(frame: pd.DataFrame, header: bool = True) -> str:
    """Text, with the first column as the rows' headings."""
    head = "".join(f'<th scope="col">{escape(name)}</th>' for name in frame.columns)
    rows = [
        f'<th scope="row">{escape(name)}</th>' + "".join(f"<td>{escape(value)}</td>" for value in values)
        for name, *values in frame.to_numpy()
    ]
    return _table(f"<thead><tr>{head}</tr></thead>" * header, rows, "nextpp-table plain")


def _table(head: str, rows: list[str], classes: str = "nextpp-table") -> str:
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="{classes}"><table>{head}<tbody>{body}</tbody></table></div>'
