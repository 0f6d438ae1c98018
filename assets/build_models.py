"""Train the bundled models afresh, with their snapshots and the dashboard's opening view.

    python assets/build_models.py --data FOLDER [NAME ...]

FOLDER holds benchmarks/earthquake/ and catalogs/california_1995-2025.csv, as docs/benchmarks.md describes.
"""

import shutil
import tempfile
from pathlib import Path

import click

import nextpp
from nextpp.encoding import to_json
from nextpp.glance import OPENING_PATH, glance
from nextpp.runs import bundled
from nextpp.sources.examples import FIGURE_ONE

MOST_MEGABYTES = 15


def _earthquake(data: Path, out: Path) -> nextpp.Model:
    model = nextpp.fit(nextpp.read(data / "benchmarks" / "earthquake"), out=out, device="cpu")
    (out / OPENING_PATH.name).write_bytes(to_json(glance(model, nextpp.read(FIGURE_ONE))))
    return model


def _california(data: Path, out: Path) -> nextpp.Model:
    """Everything from 2009 on is out of sample."""
    events = nextpp.read(data / "catalogs" / "california_1995-2025.csv", mc=2.5, region="-124.5,-114,32.5,42")
    return nextpp.fit(
        events,
        out=out,
        device="cpu",
        train_start="1995-06-01",
        val_start="2006",
        test_start="2009",
        test_end="2025-02-01",
    )


def _alarms(data: Path, out: Path) -> nextpp.Model:
    return nextpp.fit(nextpp.read(bundled.MODELS["alarms"]), out=out, device="cpu")


RECIPES = {"earthquake": _earthquake, "california": _california, "alarms": _alarms}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(RECIPES)))
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(names: tuple[str, ...], data: Path) -> None:
    for name in names or RECIPES:
        with tempfile.TemporaryDirectory() as scratch:  # the old model stays until the new one is whole
            run = Path(scratch) / name
            click.echo(f"{name}: {RECIPES[name](data, run).record.message}")
            shutil.rmtree(bundled.FOLDER / name, ignore_errors=True)
            shutil.copytree(run, bundled.FOLDER / name, ignore=shutil.ignore_patterns("lock"))
    megabytes = sum(path.stat().st_size for path in bundled.FOLDER.parent.rglob("*")) / 1e6
    click.echo(f"{bundled.FOLDER.parent} holds {megabytes:.1f} MB.")
    if megabytes > MOST_MEGABYTES:
        raise click.ClickException(f"That is over the {MOST_MEGABYTES} MB allowed. Keep fewer snapshots.")


if __name__ == "__main__":
    main()
