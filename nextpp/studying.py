"""The Python interface to studies."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.description import describe
from nextpp.events.splits import Periods
from nextpp.events.times import Moment
from nextpp.exports.studies import FILES
from nextpp.runs.pool import Pool
from nextpp.runs.studies.design import Design
from nextpp.runs.studies.folder import StudyFolder
from nextpp.runs.studies.library import BUNDLED
from nextpp.runs.studies.record import Progress
from nextpp.runs.studies.results import Study
from nextpp.storage import stored_in, write_atomically


def study(
    events: Events,
    out: str | os.PathLike[str],
    *,
    kind: str = Design.kind,
    seeds: int = Design.seeds,
    epochs: int | None = None,
    max_seconds: float | None = None,
    models: Iterable[str] = (),
    preset: str = Design.preset,
    vary: Mapping[str, Iterable[object]] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str = "auto",
    progress: Callable[[Progress], None] | None = None,
    **split_times: Moment | None,
) -> Study:
    """Run the trainings that the folder `out` does not hold yet, and write the tables there.

    `vary` gives a search its values, as in {"width": [32, 64]}. `split_times` are those of `fit`.
    """
    from nextpp.runs.studies.runner import make_plan, run_study  # loads PyTorch

    if not isinstance(events, Events):
        raise NextppError("Read the data first, with nextpp.read(data).")
    if unknown := split_times.keys() - vars(Periods()).keys():
        raise NextppError(f"A study has no option {min(unknown)!r}. To try settings, use kind='search' with vary=.")
    names = tuple(name.lower() for name in _several(models))
    values = {name: _several(each) for name, each in (vary or {}).items()}
    design, pool = Design(kind, seeds, epochs, max_seconds, names, preset, values), Pool(workers, scheduler)
    plan = make_plan(events, describe(events, Periods(**split_times)), design, remote=bool(scheduler))
    folder = StudyFolder(Path(out).expanduser())
    folder.check(plan)
    with folder.claimed():
        result = run_study(folder, plan, events, pool, device, progress)
        for name, file in FILES.items():
            write_atomically(folder.path / name, file.write(result))
    return result


def load_study(path: str | os.PathLike[str]) -> Study:
    """The results so far in a study's folder, or those of a bundled study, such as "taxi-compare"."""
    shipped = {each.name: each for each in stored_in(BUNDLED)}
    location = Path(path).expanduser()
    return StudyFolder(location if location.exists() else shipped.get(str(path), location)).study()


def _several(values: object) -> tuple[str, ...]:
    return tuple(map(str, values if isinstance(values, Iterable) and not isinstance(values, str) else [values]))
