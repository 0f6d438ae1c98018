"""`nextpp`. Each command reads its options, calls the library and prints. Heavy imports wait until they are needed."""

from typing import Any

import click

import nextpp
from nextpp.cli import catalogs, forecasts, models, studies
from nextpp.errors import NextppError, printable


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except (NextppError, OSError) as error:
            raise click.ClickException(printable(str(error))) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(nextpp.__version__, prog_name="nextpp")
def commands() -> None:
    """Analyse and forecast event sequences with NEXTPP.

    DATA is one or more files or folders, which are merged, or an example: paper-figure-1, ridgecrest-2019,
    synthetic-aftershocks, synthetic-log, olancha-2009 or california-since-1995. MODEL is a run folder, a model file, a
    bundled model (earthquake, california or alarms), or a baseline to fit to DATA: etas, hawkes or poisson.
    """


@commands.command()
@click.option("--port", type=click.IntRange(1, 65_535), help="Default: 8501, or the next free one.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def app(port: int | None, no_browser: bool) -> None:
    """Start the dashboard, for this computer only."""
    from streamlit.web import cli

    from nextpp.storage import bundled

    flags = [*(["--server.port", str(port)] if port else []), *(["--server.headless", "true"] if no_browser else [])]
    cli.main(["run", str(bundled("app") / "main.py"), *flags], prog_name="streamlit")


for command in (
    catalogs.inspect,
    catalogs.clean,
    catalogs.fetch,
    models.train,
    models.evaluate,
    forecasts.forecast,
    forecasts.backtest,
    studies.study,
):
    commands.add_command(command)


def main() -> None:
    commands(prog_name="nextpp")
