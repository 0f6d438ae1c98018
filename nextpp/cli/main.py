"""`nextpp`: each command reads its options, calls the library and prints. Heavy imports wait until they are needed."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nextpp
from nextpp.cli import console
from nextpp.cli.options import as_json, device, reading, split_times, take_reading
from nextpp.errors import NextppError

if TYPE_CHECKING:
    from nextpp.events.catalog import Events


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except (NextppError, OSError) as error:
            raise click.ClickException(console.printable(str(error))) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(nextpp.__version__, prog_name="nextpp")
def commands() -> None:
    """Analyse and forecast event sequences with NEXTPP.

    DATA is a CSV, a benchmark's file or folder, or an example: synthetic-aftershocks or synthetic-log.
    MODEL is a run folder or a model file.
    """


@commands.command()
@click.option("--port", type=click.IntRange(1, 65_535), help="Default: 8501, or the next free one.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def app(port: int | None, no_browser: bool) -> None:
    """Start the dashboard, for this computer only."""
    from streamlit.web import cli

    package = Path(nextpp.__file__).parent
    root = package / "_dashboard" if (package / "_dashboard").is_dir() else package.parent
    flags = [*(["--server.port", str(port)] if port else []), *(["--server.headless", "true"] if no_browser else [])]
    cli.main(["run", str(root / "app" / "main.py"), *flags], prog_name="streamlit")


@commands.command()
@click.argument("data")
@reading
@as_json
def inspect(data: str, as_json: bool, **options: Any) -> None:
    """Show what DATA holds, and what was left out."""
    events = nextpp.read(data, **options)
    summary = events.summary()
    console.show(summary, as_json, lambda: [events.account, "", *console.summary_lines(summary)])


@commands.command()
@click.argument("data")
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="RUN", help="A new folder for the run.")
@click.option("--preset", type=click.Choice(["default", "paper"]), default="default", show_default=True)
@click.option("--seed", type=int, help="Default: 0.")
@click.option("--epochs", type=int, help="The most to train. Default: from the size of the data.")
@click.option("--learning-rate", type=float, help="Default: the preset's.")
@click.option("--layers", type=int, help="Of self-attention. Default: the preset's.")
@click.option("--adjoint", is_flag=True, default=None, help="Backpropagate through the ODE by the adjoint method.")
@click.option("--resume", is_flag=True, help="Continue the run in --out, with its own settings.")
@device
@split_times
@reading
@as_json
def train(data: str, out: Path, resume: bool, as_json: bool, **options: Any) -> None:
    """Train a model on DATA."""
    from nextpp.events.options import ReadOptions
    from nextpp.runs.folder import Run
    from nextpp.sources.reader import read_events

    read_options = ReadOptions(**take_reading(options))
    events = read_events(data, Run(out).plan.description.source.options if resume else read_options)
    console.notify(events.report.notices)
    with console.progress_line() as show, warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        try:
            model = (
                nextpp.resume(events, out, progress=show)
                if resume
                else nextpp.fit(events, out=out, progress=show, **options)
            )
        except KeyboardInterrupt:
            raise NextppError("Interrupted. The best model so far is kept; add --resume to carry on.") from None
    record, description = model.record, model.description
    if record.ending == "diverged":
        raise NextppError(record.message)
    result = {
        "run": str(out),
        "epochs": record.epochs[-1].epoch,
        "best_epoch": record.best.epoch,
        "validation_log_likelihood": record.best.validation_log_likelihood,
        "seconds": record.epochs[-1].seconds,
        "ending": record.ending,
        "notices": description.notices,
    }
    console.show(result, as_json, lambda: [description.outline, record.message, f"The run is in {out}"])


@commands.command()
@click.argument("model")
@click.argument("data")
@click.option("--split", type=click.Choice(["test", "validation", "train", "all"]), default="test", show_default=True)
@device
@reading
@as_json
def evaluate(model: str, data: str, split: str, device: str, as_json: bool, **options: Any) -> None:
    """Score MODEL on DATA, beside a Poisson process."""
    loaded, events = _load(model, data, device, options)
    evaluation = loaded.evaluate(events, split=split)
    console.show(
        evaluation.to_dict(), as_json, lambda: [evaluation.title, "", *console.table_lines(evaluation.table())]
    )


@commands.command()
@click.argument("model")
@click.argument("data")
@click.option("--at", metavar="T", help="The issue time. Default: just after the last event.")
@click.option("--days", metavar="1,7,30", help="The windows, in days, or in the file's unit if that is not known.")
@click.option("--futures", type=int, default=1_000, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--sequence", metavar="NAME", help="The one to continue. Default: the last.")
@click.option("--method", type=click.Choice(["inversion", "thinning"]), default="inversion", show_default=True)
@click.option("--max-events", type=int, default=20_000, show_default=True, help="The cap on one future.")
@device
@reading
@as_json
def forecast(model: str, data: str, days: str | None, device: str, as_json: bool, **options: Any) -> None:
    """Sample futures of DATA from MODEL."""
    from nextpp.events.options import parse_days

    loaded, events = _load(model, data, device, take_reading(options))
    with console.progress_line() as show:
        result = loaded.forecast(
            events,
            days=None if days is None else parse_days(days),
            progress=lambda fraction: show(f"Sampling futures: {fraction:.0%}"),
            **options,
        )
    title = result.title + (f", in sequence {result.sequence!r}" if len(events.sequences) > 1 else "")
    console.show(result.to_dict(), as_json, lambda: [title, "", *console.table_lines(result.table())])


def _load(model: str, data: str, device: str, options: dict[str, Any]) -> tuple["nextpp.Model", "Events"]:
    loaded = nextpp.load(model, device=device)
    events = loaded.read(data, **options)
    console.notify(events.report.notices)
    return loaded, events


def main() -> None:
    commands(prog_name="nextpp")
