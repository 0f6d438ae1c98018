"""A forecast as one HTML file that needs no network."""

import json
from html import escape
from typing import TYPE_CHECKING

from nextpp.analysis.forecasts import wording
from nextpp.events.times import format_time
from nextpp.exports import explanations, tables
from nextpp.exports.record import UNOFFICIAL, record

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast

_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
_FONT = "system-ui, sans-serif"
# As wide on screen as on paper, because Plotly does not redraw for printing.
_STYLE = f"""
@page {{margin: 14mm 10mm}}
html {{font: 15px/1.5 {_FONT}; color: #1f2630; background: #fff; print-color-adjust: exact}}
body {{max-width: 710px; margin: 2.5rem auto; padding: 0 1rem; overflow-wrap: break-word}}
h1 {{font-size: 1.8rem; line-height: 1.2; margin: 0}}
h2 {{font-size: 1.15rem; margin: 2rem 0 .4rem; break-after: avoid}}
section:not(.nextpp-part) {{break-inside: avoid}}
.lead {{font-size: 1.12rem}}
.note {{color: #59626e; font-size: .9rem; margin: .2rem 0 1rem}}
.notice {{border-left: 3px solid #e69f00; background: #fdf6e7; padding: .45rem .8rem; margin: .5rem 0 1rem}}
body .nextpp-table table {{font-size: .8rem}}
@media print {{body {{margin: 0 auto; padding: 0}} .modebar {{display: none}} .nextpp-table {{overflow: visible}}}}
"""


def report_bytes(forecast: "Forecast") -> bytes:
    from plotly.offline import get_plotlyjs

    seismic = forecast.description.law is not None
    heading = "Earthquake forecast" if seismic else "Event forecast"
    issued = format_time(forecast.issue_time, forecast.description.dated)
    origin = json.dumps(record(forecast)).replace("<", "\\u003c")
    fitted = explanations.parameters(forecast)
    parts = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{heading} from {issued}</title>",
        f"<style>{tables.STYLE}{_STYLE}</style>",
        f'<script type="application/json" id="record">{origin}</script>',
        f"<script>{get_plotlyjs()}</script>\n</head>\n<body>",
        f"<h1>{heading}</h1>",
        _paragraph(f"{forecast.title} · {forecast.provenance.catalog}", "note"),
        _paragraph(UNOFFICIAL, "notice") * seismic,
        _paragraph(wording.headline(forecast), "lead"),
        _paragraph(wording.scope(forecast)),
        _paragraph(" ".join(forecast.notices), "notice") * bool(forecast.notices),
        tables.forecast_tables(forecast),
        _paragraph(explanations.table_note(forecast), "note"),
        *(_chart(forecast, name, chart) for name, chart in explanations.charts(forecast).items()),
        _section("Fitted parameters", tables.plain_table(fitted)) * (not fitted.empty),
        _section("Method", _paragraph(explanations.method(forecast))),
        _section("Record", tables.plain_table(explanations.origin(forecast), header=False)),
        "</body>\n</html>\n",
    ]
    return "\n".join(parts).encode(errors="replace")


def _paragraph(text: str, kind: str = "plain") -> str:
    return f'<p class="{kind}">{escape(text)}</p>'


def _section(heading: str, content: str) -> str:
    return f"<section><h2>{heading}</h2>{content}</section>"


def _chart(forecast: "Forecast", name: str, chart: explanations.Chart) -> str:
    from nextpp import figures

    reach = {"days": forecast.windows[wording.main_window(forecast)].days} if name in ("fan", "futures") else {}
    figure = getattr(figures, name)(forecast, **reach).update_layout(font_family=_FONT)
    config = {"displaylogo": False, "showSendToCloud": False, "responsive": True}
    drawn = figure.to_html(config, include_plotlyjs=False, full_html=False, div_id=name)
    return _section(chart.heading, _paragraph(chart.reading, "note") + drawn)
