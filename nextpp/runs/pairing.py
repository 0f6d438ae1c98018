"""Which model goes with which data, and whether it has seen that data before."""

from itertools import chain

from nextpp.errors import NextppError
from nextpp.events import figure_one
from nextpp.events.catalog import Events
from nextpp.events.times import format_time
from nextpp.runs import bundled
from nextpp.runs.datasets import Dataset
from nextpp.runs.folder import Run
from nextpp.runs.library import all_models


def suits(run: Run, events: Events | None) -> bool:
    """Whether it can forecast them. Another area or completeness is no obstacle, but unknown marks are."""
    if events is None:
        return False
    description = run.plan.description
    try:
        (description.check_kind if description.law else description.conform)(events)
    except NextppError:
        return False
    return True


def usual_model(data: Dataset, events: Events | None, current: Run | None = None) -> Run | None:
    """This data's newest model, or one to come; else `current`, if it suits a user's data; else a bundled one."""
    models = all_models()
    own = [run for run in models.values() if run.plan.dataset == data.id]
    trained = (run for run in own if run.model_path.exists() and run.readable_record.epochs)
    if usable := next(chain(trained, (run for run in own if run.active)), None):
        return usable
    if current and not (data.example or current.bundled):
        waiting_for_data = current.plan.imported and events is None
        if waiting_for_data or (not current.active and suits(current, events)):
            return current
    # Any dated catalog can borrow the California model, but another log's marks only happen to share their names.
    shipped = models.get(next((name for name, shown in bundled.MODELS.items() if shown == data.name), "california"))
    return shipped if shipped and suits(shipped, events) else None


def usual_data(run: Run) -> Dataset | None:
    """What it was trained on, if that is stored here; for a bundled model, the example that goes with it."""
    try:
        return Dataset.find(bundled.MODELS[run.path.name] if run.bundled else run.plan.dataset)
    except NextppError:
        return None


def standing(run: Run, data: Dataset, events: Events) -> str:
    """Whether these events are in sample or out of it."""
    description = run.plan.description
    split, name = description.split, description.source.name
    if run.bundled and figure_one.is_in(events):
        return "In sample: this sequence is in the model's training data."
    dated = split.by == "time" and description.dated and events.dated
    until = format_time(split.test_start, description.dated).removesuffix(" 00:00:00 UTC")
    if description.same_data(events):
        changed = "" if run.plan.dataset in (None, data.id) else " It was trained with other filters or columns."
        held_out = f"from {until} on" if split.by == "time" else "in its test sequences"
        return f"The model was trained on this data. Only the events {held_out} are out of sample.{changed}"
    if dated and len(events) and events.times.min() >= split.test_start:
        return f"Out of sample: the model has seen nothing from {until} on."
    overlap = f" Events before {until} are in sample if that holds them too." if dated else ""
    return f"The model was trained on {name}, and is applied to this data.{overlap}"
