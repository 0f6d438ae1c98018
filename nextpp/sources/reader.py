"""The one door through which events come in."""

import hashlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO, Any, TypeAlias

import pandas as pd

from nextpp.encoding import writable
from nextpp.errors import NextppError, listing
from nextpp.events.catalog import Events, Source
from nextpp.events.options import ReadOptions
from nextpp.events.times import Moment
from nextpp.limits import MAX_FILE_MB, check_size
from nextpp.sources import easytpp
from nextpp.sources.bulletins import catalog_table
from nextpp.sources.examples import EXAMPLES, example
from nextpp.sources.fdsn import Query, download
from nextpp.sources.formats import Opened, open_file
from nextpp.sources.frames import numbered
from nextpp.sources.merging import merge, naming
from nextpp.sources.unpacking import Room, is_clutter, unpack

Item: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str] | pd.DataFrame  # or an ObsPy Catalog
Data: TypeAlias = Item | Sequence[Item]
Contents: TypeAlias = list[tuple[str, bytes | pd.DataFrame]]


def read(data: Data, **options: Any) -> Events:
    """Clean events from a file, a folder, an open file, a DataFrame, an ObsPy Catalog or an example's name.

    A list of these is merged. `options` are the fields of `ReadOptions`, such as `time_column`, `mc` and `region`.
    """
    return read_events(data, ReadOptions(**options))


def fetch(
    start: Moment,
    end: Moment | None = None,
    *,
    region: Any = None,
    circle: Any = None,
    min_magnitude: float | None = None,
    provider: str = "USGS",
    refresh: bool = False,
    progress: Callable[[float], None] | None = None,
    **options: Any,
) -> Events:
    """Download events from an FDSN service, named or by address, and read them with `options`."""
    reading = ReadOptions(region=region, circle=circle, **options)
    table = download(Query(start, end, reading.region, reading.circle, min_magnitude, provider), progress, refresh)
    return read_contents(provider, [(provider, numbered(table))], replace(reading, circle=None))


def read_events(
    data: Data, options: ReadOptions, remembered: Source | None = None, progress: Callable[[float], None] | None = None
) -> Events:
    """A table with the header of the `remembered` source is read as that one was. `progress` follows a download."""
    named = [_contents(item, progress) for item in (data if isinstance(data, list | tuple) else [data])]
    contents = [each for _, group in named for each in group]
    return read_contents(", ".join(name for name, _ in named), contents, options, remembered)


def read_contents(
    name: str, contents: Contents, options: ReadOptions, remembered: Source | None = None, limit_mb: int = MAX_FILE_MB
) -> Events:
    encoding = options.encoding or (remembered.options.encoding if remembered and remembered.name == name else None)
    files, source = open_contents(contents, limit_mb, encoding), Source(writable(name), options=options)
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(_digest, contents)
        if all(file.table is None for file in files):
            events = easytpp.read_splits([(file.name, file.sequences) for file in files], source)
        else:
            events = merge(files, source, remembered)
    events = replace(events, source=replace(events.source, sha256=digest.result()))
    return events.filter(**options.filters)


def open_contents(contents: Contents, limit_mb: int, encoding: str | None) -> list[Opened]:
    members: Contents = []
    room = Room(limit_mb)
    for name, content in contents:
        members += unpack(name, content, room) if isinstance(content, bytes) else [(name, content)]
    files: list[Opened] = []
    for name, content in members:
        with naming(name, len(members)):
            files += open_file(name, content, encoding) if isinstance(content, bytes) else [Opened(name, content)]
    if not files:
        raise NextppError("There are no files to read here.")
    return files


def _digest(contents: Contents) -> str:
    digest = hashlib.sha256()
    for _, content in contents:
        digest.update(content if isinstance(content, bytes) else _fingerprint(content))
    return digest.hexdigest()


def _fingerprint(table: pd.DataFrame) -> bytes:
    hashable = table.set_axis(range(table.shape[1]), axis=1)
    for column in hashable.columns[hashable.dtypes == "object"]:
        hashable[column] = hashable[column].map(lambda value: writable(str(value)), "ignore").astype(str)
    return pd.util.hash_pandas_object(hashable).to_numpy().tobytes()


def _contents(item: Any, progress: Callable[[float], None] | None) -> tuple[str, Contents]:
    """An item's name, and the name and content of each of its files."""
    content: bytes | pd.DataFrame
    if isinstance(item, pd.DataFrame):
        name, content = "DataFrame", numbered(item)
    elif isinstance(item, str) and item in EXAMPLES and not Path(item).is_file():
        name, content = item, numbered(example(item, progress))
    elif isinstance(item, str | os.PathLike):
        path = Path(item).expanduser()
        files = _files_at(path)
        check_size(sum(file.stat().st_size for file in files), MAX_FILE_MB)
        return path.resolve().name, [(file.name, file.read_bytes()) for file in files]
    elif hasattr(item, "read"):
        name, read_out = PurePath(str(getattr(item, "name", "file"))).name, item.read()
        content = read_out.encode() if isinstance(read_out, str) else read_out
    elif type(item).__name__ == "Catalog" and hasattr(item, "events"):
        name, content = "Catalog", catalog_table(item)
    else:
        raise NextppError(f"Cannot read events from a {type(item).__name__}. Give a path, a file or a DataFrame.")
    return name, [(name, content)]


def _files_at(path: Path) -> list[Path]:
    """A file; or a folder's benchmark splits if it has any, and otherwise all its files."""
    if not path.exists():
        raise NextppError(f"There is no file or folder {str(path)!r}. The examples are {listing(EXAMPLES)}.")
    if not path.is_dir():
        return [path]
    files = [file for file in sorted(path.iterdir()) if file.is_file() and not is_clutter(file.name)]
    splits: dict[str, Path] = {}
    for file in files:
        if file.name.lower().removesuffix(".gz").endswith(easytpp.SUFFIXES) and (
            part := easytpp.part_named_by(file.name)
        ):
            if part in splits:
                raise NextppError(f"Both {splits[part].name!r} and {file.name!r} hold the {part} split. Keep one.")
            splits[part] = file
    return list(splits.values()) or files
