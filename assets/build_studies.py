"""Run the comparison and the ablations on Earthquake and Taxi, bundle them for Compare, and print their tables.

    python assets/build_studies.py --data FOLDER [--seeds 3] [--cap 45] [NAME ...]

FOLDER holds benchmarks/, as docs/benchmarks.md describes. Needs the `rivals` extra. If it is cut short, run it again:
it keeps the finished trainings, unless their settings have changed since.
"""

from dataclasses import replace
from pathlib import Path

import click

import nextpp
from nextpp.analysis.rivals.networks import import_easy_tpp
from nextpp.cli import console
from nextpp.exports.studies import markdown
from nextpp.runs.studies.folder import StudyFolder
from nextpp.runs.studies.library import BUNDLED
from nextpp.runs.studies.record import Ledger
from nextpp.runs.studies.results import Study

NAMES = [f"{data}-{kind}" for kind in ("compare", "ablation") for data in ("earthquake", "taxi")]


def bundle(study: Study, path: Path) -> None:
    """Without the results of earlier settings."""
    folder, results = StudyFolder(path), study.ledger.results
    folder.save(Ledger({entry.key: results[entry.key] for entry in study.plan.entries}))
    folder.save(replace(study.plan, created=0.0))


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seeds", default=3, show_default=True, type=click.IntRange(1))
@click.option("--cap", default=45.0, show_default=True, help="The most seconds for one training in a comparison.")
@click.option("--workers", type=int, help="Default: one a core.")
@click.option("--work", default="runs/studies", show_default=True, type=Path, help="Where the studies are run.")
def main(names: tuple[str, ...], data: Path, seeds: int, cap: float, workers: int | None, work: Path) -> None:
    try:
        import_easy_tpp()
        for name in names or NAMES:
            benchmark, kind = name.split("-")
            events, limit = nextpp.read(data / "benchmarks" / benchmark), cap if kind == "compare" else None
            click.echo(name, err=True)
            with console.progress_line() as show:
                study = nextpp.study(
                    events, work / name, kind=kind, seeds=seeds, max_seconds=limit, workers=workers, progress=show
                )
            click.echo(markdown(study, depth=3))
            if study.complete:
                bundle(study, BUNDLED / name)
            else:
                click.echo(f"{name} is not bundled, since some trainings failed.", err=True)
    except nextpp.NextppError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
