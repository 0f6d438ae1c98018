"""The commands that fetch, inspect and clean events."""

from typing import TYPE_CHECKING, Any

import click

import nextpp
from nextpp.cli import console
from nextpp.cli.options import as_json, data, out_file, overwrite, reading

if TYPE_CHECKING:
    from nextpp.events.catalog import Events, Source
    from nextpp.events.survey import Survey


def read_data(data: tuple[str, ...], options: dict[str, Any], remembered: "Source | None" = None) -> "Events":
    from nextpp.events.options import ReadOptions
    from nextpp.sources.reader import read_events

    with console.percentage("Downloading") as progress:
        return read_events(data, ReadOptions(**options), remembered, progress)


@click.command()
@data
@reading
@as_json
def inspect(data: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Show what DATA holds, how complete it is, and what is left out."""
    _show(nextpp.inspect(read_data(data, options)), as_json)


@click.command()
@data
@out_file
@overwrite
@reading
@as_json
def clean(data: tuple[str, ...], out: str, overwrite: bool, as_json: bool, **options: Any) -> None:
    """Write the events that `inspect` keeps."""
    survey = nextpp.inspect(read_data(data, options))
    nextpp.export(survey.events.require_any(), out, overwrite=overwrite)
    _show(survey, as_json)


@click.command()
@click.option("--start", required=True, metavar="T")
@click.option("--end", metavar="T", help="Default: now.")
@click.option("--region", metavar="W,E,S,N", help="A box, in degrees.")
@click.option("--circle", metavar="LAT,LON,KM", help="A circle, in place of a box.")
@click.option("--min-magnitude", type=float, metavar="M")
@click.option("--provider", default="USGS", show_default=True, metavar="NAME|URL", help="An FDSN event service.")
@click.option("--refresh", is_flag=True, help="Ask again for years that are cached.")
@out_file
@overwrite
@as_json
def fetch(out: str, overwrite: bool, as_json: bool, **query: Any) -> None:
    """Download a catalog, blasts and all."""
    from nextpp.sources.export import check_target

    check_target(out, overwrite)
    with console.percentage("Downloading") as progress:
        events = nextpp.fetch(progress=progress, keep_all_types=True, **query)
    nextpp.export(events, out, overwrite=overwrite)
    console.show(events.summary(), as_json, lambda: [events.account, f"Saved {len(events):,} events to {out}"])


def _show(survey: "Survey", as_json: bool) -> None:
    lines = [survey.events.account, "", *(f"{name:<19}{value}" for name, value in survey.lines().items())]
    console.show(survey.to_dict(), as_json, lambda: lines)
