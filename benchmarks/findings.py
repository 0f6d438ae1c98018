"""Print what a model's attention and latent state show, beside the paper's claims.

    python benchmarks/findings.py MODEL DATA [--sample 2000] [--beside MODEL ...]

MODEL is a run folder or a bundled model's name; a model file lacks the snapshots that show a change over training.
On a simulated example, attention is also set against the true parents.
"""

import click
import pandas as pd

import nextpp
from nextpp.analysis import findings
from nextpp.errors import NextppError
from nextpp.sources.lineage import true_parents


def _report(heading: str, sentences: list[str], *tables: pd.DataFrame) -> None:
    drawn = [table.to_string(float_format="{:.3f}".format) for table in tables]
    click.echo("\n\n".join([f"## {heading}", "\n".join(sentences), *drawn]) + "\n")


def _print_findings(location: str, data: str, sample: int, beside: tuple[str, ...]) -> None:
    model = nextpp.load(location)
    explorer = model.explore(model.read(data))

    concentration = explorer.concentration(sample=sample)
    by_epoch = concentration.by_epoch.assign(uniform=concentration.uniform)
    _report("Concentration over training", findings.concentration(concentration), by_epoch)

    agreement = explorer.agreement(parents=true_parents(data), sample=sample)
    tables = (agreement.correlation.rename_axis("rank correlation"), agreement.same_choice.rename_axis("same choice"))
    _report("Attention against influence", findings.agreement(agreement), *tables)
    if parents := agreement.parents:
        shares = pd.concat([parents.found.rename("first choice"), parents.weight.rename("mean weight")], axis=1)
        _report("Attention against true parents", findings.parents(parents), shares)

    histories = {location: model.history} | {other: nextpp.load(other).history for other in beside}
    across = [findings.tau_across(histories)] if beside else []
    means = pd.DataFrame({name: history["tau"] for name, history in histories.items()})
    _report("τ", findings.tau(model.history) + across, means)


@click.command(help=__doc__)
@click.argument("model")
@click.argument("data")
@click.option("--sample", default=2_000, show_default=True, help="About how many events to measure attention on.")
@click.option("--beside", multiple=True, help="Another run, whose τ is compared. Repeat it for more.")
def main(model: str, data: str, sample: int, beside: tuple[str, ...]) -> None:
    try:
        _print_findings(model, data, sample, beside)
    except NextppError as mistake:
        raise click.ClickException(str(mistake)) from None


if __name__ == "__main__":
    main()
