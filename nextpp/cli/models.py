"""The commands that train and use a model."""

import warnings
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nextpp
from nextpp.analysis.names import BASELINES
from nextpp.cli import console
from nextpp.cli.catalogs import read_data
from nextpp.cli.options import as_json, data, device, reading, split, split_times, take_reading, take_split_times
from nextpp.errors import NextppError
from nextpp.storage import StorageError

if TYPE_CHECKING:
    from nextpp.events.catalog import Events

_CARRY_ON = "To carry on: nextpp train DATA --out RUN --resume"


@click.command()
@data
@click.option("--out", required=True, type=click.Path(path_type=Path), metavar="RUN", help="A new folder for the run.")
@click.option("--preset", type=click.Choice(["default", "paper"]), help="Default: default.")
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
def train(data: tuple[str, ...], out: Path, resume: bool, as_json: bool, **options: Any) -> None:
    """Train a model on DATA."""
    from nextpp.runs.folder import Run

    run, given = Run(out.expanduser()), take_reading(options)
    if resume:
        if changed := [name for name, value in (options | given).items() if value is not None and name != "device"]:
            raise NextppError(f"A run resumes with its own options. Leave out --{changed[0].replace('_', '-')}.")
        given, start = (
            vars(run.plan.description.source.options),
            partial(nextpp.resume, run=out, device=options["device"]),
        )
    else:
        start = partial(nextpp.fit, out=out, preset=options.pop("preset") or "default", **options)
    events = read_data(data, given)
    console.notify(events.report.notices)
    with console.progress_line() as show, warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        try:
            model = start(events, progress=show)
        except KeyboardInterrupt:
            if not run.plan_path.exists():
                raise
            kept = " The best model so far is kept." if run.model_path.exists() else ""
            raise NextppError(f"Interrupted.{kept} {_CARRY_ON}") from None
        except StorageError as error:
            raise NextppError(f"{error} {_CARRY_ON}" if run.plan_path.exists() else str(error)) from None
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


@click.command()
@click.argument("model")
@data
@split
@device
@split_times
@reading
@as_json
def evaluate(model: str, data: tuple[str, ...], split: str, device: str, as_json: bool, **options: Any) -> None:
    """Score MODEL on DATA, and say whether it beats the baselines."""
    loaded, events = load(model, data, device, take_reading(options), take_split_times(options))
    evaluation = loaded.evaluate(events, split=split)
    sections = {
        f"{evaluation.title} Log-likelihoods are in nats per event.": evaluation.table(),
        f"Gains in nats per event. {evaluation.bootstrap}": evaluation.gain_table(),
        "Whether the gaps follow each model:": evaluation.rescaling_table(),
        "Beside the paper's figures:": evaluation.published_table(),
    }
    lines = [evaluation.verdict]
    for heading, table in sections.items():
        lines += [] if table is None else ["", heading, *console.table_lines(table)]
    console.show(evaluation.to_dict(), as_json, lambda: lines)


def load(
    model: str,
    data: tuple[str, ...],
    device: str,
    options: dict[str, Any],
    periods: dict[str, str],
    until: str | None = None,
) -> tuple["nextpp.Predictor", "Events"]:
    """A baseline is fitted to the data, or to its rows before `until`."""
    if model in BASELINES and not Path(model).exists():
        events = read_data(data, options)
        loaded = nextpp.baseline(model, events.filter(end=until), **periods)
    elif periods:
        given = next(iter(periods)).replace("_", "-")
        raise NextppError(f"A trained model keeps its own split times. Leave out --{given}, which is for a baseline.")
    else:
        loaded = nextpp.load(model, device=device)
        events = read_data(data, options, loaded.description.source)
    console.notify(events.report.notices)
    return loaded, events
