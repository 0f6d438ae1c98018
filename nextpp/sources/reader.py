"""The one door through which events come in."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import IO, Any, TypeAlias

import charset_normalizer
import pandas as pd

from nextpp.errors import NextppError, listing
from nextpp.events.catalog import Events, Source
from nextpp.events.options import ReadOptions
from nextpp.sources import easytpp
from nextpp.sources.delimited import read_table
from nextpp.sources.examples import EXAMPLES
from nextpp.sources.tabular import events_from_table

Data: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str] | pd.DataFrame


def read(data: Data, **options: Any) -> Events:
    """Events from a CSV, a benchmark's file or folder, an open file, a DataFrame or an example's name.

    `options` are the fields of `ReadOptions`, such as `time_column`, `mc` and `region`.
    """
    return read_events(data, ReadOptions(**options))


def read_events(data: Data, options: ReadOptions, remembered: Source | None = None) -> Events:
    """Read and filter. A table with the header of the `remembered` source is read as that one was."""
    if isinstance(data, pd.DataFrame):
        return _read_frame(data, "DataFrame", options, remembered)
    if isinstance(data, str) and data in EXAMPLES and not Path(data).is_file():
        return _read_frame(EXAMPLES[data](), data, options, remembered)
    if isinstance(data, str | os.PathLike):
        path = Path(data).expanduser()
        return read_files(path.resolve().name, _files_at(path), options, remembered)
    if not hasattr(data, "read"):
        raise NextppError(f"Cannot read events from a {type(data).__name__}. Give a path, a file or a DataFrame.")
    content, name = data.read(), PurePath(str(getattr(data, "name", "file"))).name
    return read_files(name, {name: content.encode() if isinstance(content, str) else content}, options, remembered)


def read_files(name: str, files: Mapping[str, bytes], options: ReadOptions, remembered: Source | None = None) -> Events:
    """One table, or the splits of one benchmark, from each file's name and content."""
    digest = hashlib.sha256()
    for content in files.values():
        digest.update(content)
    source = Source(name, digest.hexdigest(), options)
    if all(file.lower().endswith(easytpp.SUFFIXES) for file in files):
        return easytpp.read_splits(files, source)
    if len(files) > 1:
        raise NextppError("Give one CSV at a time. Only a benchmark's train, dev and test files are read together.")
    decoded = charset_normalizer.from_bytes(next(iter(files.values()))).best()
    if decoded is None:
        raise NextppError(f"{name!r} is not a text file. Unpack it, or export the events as CSV.")
    return events_from_table(read_table(str(decoded)), source, remembered)


def _files_at(path: Path) -> dict[str, bytes]:
    if not path.exists():
        raise NextppError(f"There is no file or folder {str(path)!r}. The examples are {listing(EXAMPLES)}.")
    if not path.is_dir():
        return {path.name: path.read_bytes()}
    splits: dict[str, Path] = {}
    for file in sorted(path.iterdir()):
        if file.suffix.lower() in easytpp.SUFFIXES and (part := easytpp.part_named_by(file.name)):
            if part in splits:
                raise NextppError(f"Both {splits[part].name!r} and {file.name!r} hold the {part} split. Keep one.")
            splits[part] = file
    if not splits:
        raise NextppError(f"The folder {path.name!r} has no train, dev or test file in JSON, JSON Lines or pickle.")
    return {file.name: file.read_bytes() for file in splits.values()}


def _read_frame(frame: pd.DataFrame, name: str, options: ReadOptions, remembered: Source | None) -> Events:
    if isinstance(frame.index, pd.DatetimeIndex) and (frame.index.name or "time") not in frame:
        frame = frame.reset_index(names=frame.index.name or "time")
    digest = hashlib.sha256(pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes()).hexdigest()
    return events_from_table(frame.set_axis(range(1, len(frame) + 1)), Source(name, digest, options), remembered)
