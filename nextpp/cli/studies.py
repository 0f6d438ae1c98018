"""The command that runs a study."""

from pathlib import Path
from typing import Any

import click

import nextpp
from nextpp.cli import console
from nextpp.cli.catalogs import read_data
from nextpp.cli.options import as_json, data, device, reading, split_times, take_reading
from nextpp.errors import NextppError
from nextpp.runs.studies.design import KINDS, MODELS, Design, parse_vary


@click.command()
@data
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="DIR", help="New, or to be resumed.")
@click.option("--kind", type=click.Choice(list(KINDS)), default=Design.kind, show_default=True)
@click.option("--seeds", type=int, default=Design.seeds, show_default=True, help="Trainings of each model.")
@click.option("--epochs", type=int, help="The most for each neural model. Default: its own.")
@click.option("--max-seconds", type=float, help="A cap on each training of a neural model. Default: none.")
@click.option("--models", default="", metavar="A,B", help=f"Only these, of: {', '.join(MODELS)}.")
@click.option(
    "--preset", type=click.Choice(["default", "paper"]), default="default", help="Of an ablation, blocks or a search."
)
@click.option("--vary", multiple=True, metavar="NAME=A,B", help="A setting to search over. May be given several times.")
@click.option("--workers", type=int, help="Processes on this machine. Default: one a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Train on this Dask cluster, such as tcp://host:8786.")
@device
@split_times
@reading
@as_json
def study(data: tuple[str, ...], out: Path, models: str, vary: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Rerun one of the paper's experiments on DATA. The same command resumes it."""
    events = read_data(data, take_reading(options))
    console.notify(events.report.notices)
    with console.progress_line() as show:
        try:
            result = nextpp.study(
                events, out, models=models.replace(",", " ").split(), vary=parse_vary(vary), progress=show, **options
            )
        except KeyboardInterrupt:
            raise NextppError(
                "Interrupted. The finished trainings are kept, and the same command carries on."
            ) from None
    lines = [result.title, result.outline]
    for heading, table in result.tables().items():
        lines += ["", f"{heading}:", *console.table_lines(table)]
    console.show(result.to_dict(), as_json, lambda: [*lines, "", f"The tables are in {out}"])
    if not result.progress.done:
        raise NextppError("Every training failed.")
