"""Print what models' attention and latent state show, beside the paper's claims, as a Markdown table.

    python benchmarks/findings.py [--data FOLDER] [--case MODEL DATA ...] [--sample 2000]

Without a case it takes the bundled models on the offline examples, and with FOLDER on benchmarks/earthquake/ there too.
MODEL is a run folder or a bundled model's name; a model file lacks the snapshots that show a change over training.
"""

from collections.abc import Iterable
from pathlib import Path

import click

import nextpp
from nextpp.analysis import findings
from nextpp.errors import NextppError
from nextpp.sources.lineage import true_parents

_BUNDLED = (("california", "ridgecrest-2019"), ("california", "synthetic-aftershocks"), ("alarms", "synthetic-log"))
_ANSWERS = {True: "Yes", False: "No", None: ""}


def _cell(values: Iterable[float], pattern: str) -> str:
    return " / ".join(format(value, pattern) for value in values)


def measure(location: str, data: str, sample: int) -> dict[str, str]:
    """One column of the table."""
    model = nextpp.load(location)
    explorer = model.explore(model.read(data))
    spread = explorer.concentration(sample=sample)
    agreed = explorer.agreement(parents=true_parents(data), sample=sample)
    ends = spread.by_epoch.iloc[:, [0, -1]]
    found = agreed.parents.found[["cross_attention", "self_attention", "recency"]] if agreed.parents else ()
    return {
        "Events measured": f"{spread.events:,}",
        "Events attended to, if uniform": f"{spread.uniform:.1f}",
        "By the recency bias alone: cross / self": _cell(spread.bias_alone.iloc[[0, -1]], ".1f"),
        "At the kept epoch: cross / self": _cell(ends.loc[spread.kept], ".1f"),
        "Rank correlation with influence: cross / self / recency": _cell(agreed.correlation["on_rate"], ".2f"),
        "The same, on the correction": _cell(agreed.correlation.get("on_correction", ()), ".2f"),
        "True parents found: cross / self / recency": _cell(found, ".0%"),
        "Mean τ: first epoch / last": _cell(model.history["tau"].iloc[[0, -1]], ".2f"),
    } | {claim: _ANSWERS[holds] for claim, holds in findings.claims(spread, agreed, model.history).items()}


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--case", "cases", nargs=2, multiple=True, metavar="MODEL DATA", help="Repeat it for more columns.")
@click.option("--sample", default=2_000, show_default=True, help="About how many events to measure attention on.")
def main(data: Path | None, cases: tuple[tuple[str, str], ...], sample: int) -> None:
    benchmark = (("earthquake", str(data / "benchmarks" / "earthquake")),) if data else ()
    chosen = cases or (*benchmark, *_BUNDLED)
    try:
        columns = [measure(model, events, sample) for model, events in chosen]
    except NextppError as mistake:
        raise click.ClickException(str(mistake)) from None
    names = [f"`{Path(model).name}` on `{Path(events).name}`" for model, events in chosen]
    click.echo(f"| Model and data | {' | '.join(names)} |\n{'|---' * (len(names) + 1)}|")
    for row in columns[0]:
        click.echo(f"| {row} | {' | '.join(column[row] for column in columns)} |")


if __name__ == "__main__":
    main()
