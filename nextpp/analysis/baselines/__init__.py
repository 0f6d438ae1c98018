"""Classical models to compare with. Each is a `Process`, so every curve, score and forecast works for it."""

from collections.abc import Callable

from nextpp.analysis.baselines.etas import fit_etas
from nextpp.analysis.baselines.hawkes import fit_hawkes
from nextpp.analysis.baselines.poisson import fit_poisson
from nextpp.analysis.names import BASELINES
from nextpp.errors import NextppError, listing
from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.events.times import Ints
from nextpp.model.process import Process

_FITS: dict[str, Callable[[Description, Sequences, Ints], Process]] = {
    "etas": fit_etas,
    "hawkes": fit_hawkes,
    "poisson": fit_poisson,
}


def baselines_for(description: Description) -> tuple[str, ...]:
    """Those that suit the data. The first is the one to beat."""
    return BASELINES if description.law else BASELINES[1:]


def fit_baseline(name: str, description: Description, sequences: Sequences, rows: Ints) -> Process:
    """Fitted to the events at `rows`, given all those before them. It runs on the CPU."""
    if name not in BASELINES:
        raise NextppError(f"Unknown baseline {name!r}. Choose from {listing(BASELINES)}.")
    if name not in baselines_for(description):
        raise NextppError("ETAS needs magnitudes, and these events have named marks. Use the hawkes baseline.")
    return _FITS[name](description, sequences.before(rows), rows).eval().requires_grad_(False)
