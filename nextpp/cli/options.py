"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

Command = Callable[..., None]

_READING: dict[str, dict[str, Any]] = {
    "time_column": {"metavar": "NAME", "help": "The column of times. Default: guessed from the header."},
    "date_column": {"metavar": "NAME", "help": "The column of dates, when they stand apart from the times."},
    "magnitude_column": {"metavar": "NAME", "help": "The column of earthquake magnitudes."},
    "mark_column": {"metavar": "NAME", "help": "The column of marks, or none for events of one kind."},
    "sequence_column": {"metavar": "NAME", "help": "The column of sequence ids, or none for one long sequence."},
    **{f"{role}_column": {"metavar": "NAME"} for role in ("latitude", "longitude", "depth", "type")},
    "encoding": {"metavar": "NAME", "help": "Of a text file, such as cp1252. Default: detected."},
    "time_format": {"metavar": "FORMAT", "help": "For unusual dates, in strptime's codes, such as '%y%m%d%H%M'."},
    "timezone": {"metavar": "ZONE", "help": "Of times without a zone, such as Asia/Tokyo. Default: UTC."},
    "date_order": {"metavar": "dmy|mdy|ymd", "help": "For dates such as 01/02/2024."},
    "time_unit": {
        "metavar": "UNIT",
        "help": "Of numeric times: ms, s, min, h, d, epoch-seconds or epoch-milliseconds.",
    },
    "keep_all_types": {"is_flag": True, "default": None, "help": "Keep blasts and other non-earthquakes."},
    "drop_near_duplicates": {"is_flag": True, "default": None, "help": "Drop rows that may repeat an earthquake."},
    "start": {"metavar": "T", "help": "Keep the events from this time on."},
    "end": {"metavar": "T", "help": "Keep the events before this time."},
    "circle": {"metavar": "LAT,LON,KM", "help": "Keep the events in this circle."},
    "min_depth": {"type": float, "metavar": "KM"},
    "max_depth": {"type": float, "metavar": "KM"},
    "max_magnitude": {"type": float, "metavar": "M"},
    "mc": {
        "type": float,
        "metavar": "M",
        "help": "The completeness magnitude: smaller events are left out. Default: estimated.",
    },
    "region": {"metavar": "W,E,S,N", "help": "Keep the events in this box, in degrees."},
}
_SPLIT_TIMES = {
    "train_start": "Earlier events only condition the model.",
    "val_start": "Where training ends and validation begins.",
    "test_start": "Where validation ends and the test begins.",
    "test_end": "Where the test ends.",
}

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
data = click.argument("data", nargs=-1, required=True)
overwrite = click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
out_file = click.option("--out", required=True, metavar="FILE", help="QuakeML if it ends in .xml, and otherwise CSV.")
device = click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True)
split = click.option(
    "--split", type=click.Choice(["test", "validation", "train", "all"]), default="test", show_default=True
)


def _add(command: Command, options: dict[str, dict[str, Any]]) -> Command:
    for name, details in reversed(options.items()):
        command = click.option("--" + name.replace("_", "-"), **details)(command)
    return command


def reading(command: Command) -> Command:
    return _add(command, _READING)


def split_times(command: Command) -> Command:
    return _add(command, {name: {"metavar": "T", "help": text} for name, text in _SPLIT_TIMES.items()})


def take_reading(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the reading options from a command's options, and return them."""
    return {name: options.pop(name) for name in _READING}


def take_split_times(options: dict[str, Any]) -> dict[str, str]:
    """Likewise for the split times, of which only those that were given are returned."""
    return {name: time for name in _SPLIT_TIMES if (time := options.pop(name)) is not None}
