"""Print each target beside its measured figure.

    python -m benchmarks --data FOLDER [--seeds 3] [GROUP ...]

FOLDER holds benchmarks/, catalogs/ and formats/, as docs/benchmarks.md describes. Needs the `dev` extra.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import click

from benchmarks import accuracy, everywhere, forecasts, pages, race, reading, sampling, scaling
from benchmarks.report import Row, print_targets
from nextpp.errors import NextppError

GROUPS: dict[str, Callable[[Path, int, float], Iterator[Row]]] = {
    "accuracy": lambda data, seeds, cap: accuracy.rows(data, seeds),
    "short": lambda data, seeds, cap: accuracy.short_rows(data),
    "forecasts": lambda data, seeds, cap: forecasts.rows(data, seeds),
    "race": race.rows,
    "sampling": lambda data, seeds, cap: sampling.rows(data),
    "scaling": lambda data, seeds, cap: scaling.rows(),
    "gpu": lambda data, seeds, cap: scaling.gpu_rows(),
    "reading": lambda data, seeds, cap: reading.rows(data),
    "pages": lambda data, seeds, cap: pages.rows(data),
}
EVERYWHERE = "everywhere"  # prints a table of its own, with a column for each input


@click.command(help=__doc__)
@click.argument("groups", nargs=-1, type=click.Choice([*GROUPS, EVERYWHERE]))
@click.option("--data", required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seeds", default=3, show_default=True, type=click.IntRange(1))
@click.option("--cap", default=race.CAP_SECONDS, show_default=True, help="The most seconds for one run of a rival.")
def main(groups: tuple[str, ...], data: Path, seeds: int, cap: float) -> None:
    try:
        for group in groups or (*GROUPS, EVERYWHERE):
            print(f"\n## {group}\n")
            if group == EVERYWHERE:
                everywhere.report()
            else:
                print_targets(GROUPS[group](data, seeds, cap))
    except NextppError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
