"""The commands that forecast."""

import textwrap
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import click

import nextpp
from nextpp.cli import console
from nextpp.cli.models import load
from nextpp.cli.options import (
    Command,
    as_json,
    data,
    device,
    overwrite,
    reading,
    split,
    split_times,
    take_reading,
    take_split_times,
)
from nextpp.errors import printable


def _sampling(futures: int) -> Callable[[Command], Command]:
    options = (
        click.option("--futures", type=int, default=futures, show_default=True),
        click.option("--seed", type=int, default=0, show_default=True),
        click.option("--max-events", type=int, default=20_000, show_default=True, help="The cap on one future."),
        click.option(
            "--adapt/--no-adapt",
            default=True,
            help="Refit to the events before the issue time, and carry the doubt into the ranges. Default: adapt.",
        ),
    )
    return lambda command: reduce(lambda wrapped, option: option(wrapped), reversed(options), command)


@click.command()
@click.argument("model")
@data
@click.option("--at", metavar="T", help="The issue time. Default: just after the file's last row.")
@click.option(
    "--days",
    metavar="1,7,30",
    help="The windows: days, or lengths such as 12h,2w. In the file's unit if that is unknown.",
)
@click.option("--next-events", type=int, metavar="N", help="Forecast this many events, in place of windows.")
@click.option("--sequence", metavar="NAME", help="The one to continue. Default: the last.")
@click.option("--method", type=click.Choice(["inversion", "thinning"]), default="inversion", show_default=True)
@click.option("--compare/--no-compare", default=True, help="Show ETAS, or Hawkes for a log, beside it. Default: show.")
@click.option(
    "--out",
    multiple=True,
    metavar="FILE",
    help="Write it as .html, .csv, .json or .csep.csv. May be given several times.",
)
@overwrite
@_sampling(1_000)
@device
@reading
@as_json
def forecast(
    model: str,
    data: tuple[str, ...],
    days: str | None,
    out: tuple[str, ...],
    overwrite: bool,
    device: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Forecast what follows DATA."""
    from nextpp.analysis.forecasts.wording import parse_windows, scope
    from nextpp.exports import check_forecast_targets
    from nextpp.exports.csep import placement

    check = partial(check_forecast_targets, out, overwrite=overwrite, next_events=options["next_events"])
    check()  # before the seconds that a model and its data take to load
    loaded, events = load(model, data, device, take_reading(options), {}, options["at"])
    targets = check(description=loaded.description)
    windows = None if days is None else parse_windows(days, events.time_unit)
    with console.percentage("Sampling futures") as progress:
        result = loaded.forecast(events, days=windows, progress=progress, **options)
    title = result.title + (f", in sequence {result.setting.sequence!r}" if len(events.sequences) > 1 else "")
    words = result.summary + f" {scope(result)}" * (len(events.sequences) > 1 and not events.seismic)
    try:
        for path, format in targets.items():
            nextpp.export(result, path, overwrite=overwrite)
            click.echo(printable(f"Wrote {path}"), err=True)
            console.notify([placement(result).notice] if format == "csep" else [])
    finally:  # a file that cannot be written does not cost the forecast
        console.show(
            result.to_dict(),
            as_json,
            lambda: [title, "", *textwrap.wrap(words, 110), "", *console.table_lines(result.table())],
        )


@click.command()
@click.argument("model")
@data
@split
@click.option("--dates", type=click.IntRange(0), default=80, show_default=True, help="The most regular forecasts.")
@click.option(
    "--days",
    metavar="7",
    help="The window of a regular forecast, such as 3 or 12h. Default: 7, or less in a short period.",
)
@click.option("--mainshock-magnitude", type=float, metavar="M", help="Default: about 3 above completeness.")
@click.option("--min-magnitude", type=float, metavar="M", help="Of the events to count. Default: completeness.")
@click.option("--scheduler", metavar="ADDRESS", help="Sample on this Dask cluster, such as tcp://host:8786.")
@_sampling(500)
@device
@split_times
@reading
@as_json
def backtest(model: str, data: tuple[str, ...], days: str | None, device: str, as_json: bool, **options: Any) -> None:
    """Forecast after each large event and at regular dates, and score the forecasts beside a baseline's."""
    from nextpp.analysis.forecasts.wording import parse_window

    loaded, events = load(model, data, device, take_reading(options), take_split_times(options))
    window = None if days is None else parse_window(days, events.time_unit)
    with console.percentage("Backtesting") as progress:
        result = loaded.backtest(events, days=window, progress=progress, **options)
    outlines = [result.outline(kind) for kind in result.windows if result.count(kind)]
    console.show(
        result.to_dict(),
        as_json,
        lambda: [*outlines, "", *console.table_lines(result.table()), "", *textwrap.wrap(result.verdict, 110)],
    )
