"""EasyTPP's benchmark splits, as JSON, JSON Lines or pickle."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from nextpp.errors import NextppError
from nextpp.events.catalog import Events, Source
from nextpp.events.splits import PARTS
from nextpp.events.times import LARGEST_TIME, UNNAMED_UNIT
from nextpp.limits import check_events, check_marks

PICKLE_SUFFIXES = (".pkl", ".pickle")
SUFFIXES = (".json", ".jsonl", ".ndjson", *PICKLE_SUFFIXES)
_PART_NAMES = {"train": "train", "test": "test"} | dict.fromkeys(("dev", "val", "valid", "validation"), "validation")
_LAYOUT = "EasyTPP sequences with `time_since_start` and `type_event`"


def part_named_by(file_name: str) -> str | None:
    words = re.split(r"[\W_]+", PurePath(file_name).stem.lower())
    return next((_PART_NAMES[word] for word in words if word in _PART_NAMES), None)


def read_splits(files: Sequence[tuple[str, Any]], source: Source) -> Events:
    """Several files, or one that holds several splits, keep their parts. A single split is split afresh."""
    if (source.options.time_unit or "").startswith("epoch"):
        raise NextppError("EasyTPP's times count from the start of each sequence. Give a plain --time-unit, such as s.")
    times, marks, parts, mark_count, total = [], [], [], 0, 0
    for name, content in files:
        try:
            for part, declared, sequence in _sequences(content, part_named_by(name)):
                sequence_times, sequence_marks = _columns(sequence)
                times.append(sequence_times)
                marks.append(sequence_marks)
                parts.append(part)
                mark_count, total = max(mark_count, int(declared)), total + max(len(sequence_times), 1)
                check_events(total)
        except NextppError:
            raise
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            raise NextppError(f"{name!r} does not hold {_LAYOUT}. Other data can be read as CSV.") from error

    lengths = np.array([len(sequence) for sequence in times], dtype=np.int64)
    if not lengths.any():
        raise NextppError(f"There are no events here. Expected {_LAYOUT}.")
    time, mark = np.concatenate(times), np.concatenate(marks)
    if not (
        (np.abs(time) < LARGEST_TIME).all() and np.isfinite(mark).all() and (mark >= 0).all() and (mark % 1 == 0).all()
    ):
        raise NextppError("Every `time_since_start` must be a number, and every `type_event` a whole number from 0 up.")
    mark_count = max(mark_count, int(mark.max()) + 1)
    check_marks(mark_count, "Merge rare marks.")

    sequences = pd.DataFrame({"part": [part or "train" for part in parts]})
    labels = sequences.groupby("part").cumcount().astype(str)
    owner = np.repeat(np.arange(len(lengths)), lengths)
    table = pd.DataFrame(
        {"time": time, "mark": pd.Categorical.from_codes(mark.astype(int), map(str, range(mark_count)))}
    )
    if sequences["part"].nunique() > 1:
        labels = sequences["part"] + " " + labels
        table["part"] = pd.Categorical(sequences["part"], PARTS)[owner]
    table["sequence"] = pd.Categorical.from_codes(owner, labels)
    source = replace(source, columns={"time": "time_since_start", "mark": "type_event"})
    events = Events.from_table(table, source.options.time_unit or UNNAMED_UNIT, source)
    empty = int((lengths == 0).sum())
    return events.noting(f"Sequences with no events were skipped: {empty:,}.") if empty else events


def holds_sequences(content: Any) -> bool:
    """Whether loaded JSON has EasyTPP's layout rather than a record for each event."""
    first = content[0] if isinstance(content, list) and content else content
    if not isinstance(first, dict):
        return True
    return isinstance(first.get("type_event"), list) or any(isinstance(first.get(name), list) for name in _PART_NAMES)


def _sequences(content: Any, part: str | None) -> Iterator[tuple[str | None, int, Any]]:
    """Each sequence, with its part and the number of marks that the file declares."""
    if isinstance(content, dict) and "type_event" not in content:
        names = [name for name in content if name in _PART_NAMES]
        if not names:
            raise KeyError("train")
        for name in names:
            yield from ((_PART_NAMES[name], content.get("dim_process", 0), each) for each in content[name] or ())
    else:
        for sequence in [content] if isinstance(content, dict) else content:
            yield part, sequence.get("dim_process", 0) if isinstance(sequence, dict) else 0, sequence


def _columns(sequence: Any) -> tuple[np.ndarray, np.ndarray]:
    """A sequence is a list of events, or a record of equally long lists."""
    fields = ("time_since_start", "type_event")
    columns = [
        sequence[field] if isinstance(sequence, dict) else [each[field] for each in sequence] for field in fields
    ]
    times, marks = (np.fromiter(column, np.float64) for column in columns)
    if len(times) != len(marks):
        raise ValueError("unequal lengths")
    return times, marks
