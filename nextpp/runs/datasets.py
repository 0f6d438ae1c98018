"""The dashboard's stored data. Files are kept under the hash of their bytes, so a name never chooses a path."""

import hashlib
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pandas as pd

from nextpp.encoding import read_json, require, to_json
from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.options import ReadOptions
from nextpp.limits import MAX_UPLOAD_MB, check_size
from nextpp.sources.examples import EXAMPLES, Example, example
from nextpp.sources.fdsn import Query, download
from nextpp.sources.reader import Contents, open_contents, read_contents, read_events
from nextpp.storage import home, write_atomically


@dataclass(frozen=True)
class Dataset:
    """Uploaded files, or an example when there are none, and how to read them."""

    name: str
    files: tuple[tuple[str, str], ...] = ()  # each file's name and SHA-256
    options: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def upload(cls, files: Sequence[tuple[str, bytes]]) -> Self:
        check_size(sum(len(content) for _, content in files), MAX_UPLOAD_MB)
        stored = tuple((name, hashlib.sha256(content).hexdigest()) for name, content in files)
        for (_, digest), (_, content) in zip(stored, files, strict=True):
            write_atomically(home() / "uploads" / digest, content)
        return cls(", ".join(name for name, _ in files), stored)

    @classmethod
    def download(cls, name: str, query: Query, progress: Callable[[float], None]) -> Self:
        """Stored as an upload is, so that it stays the same when the service's catalog changes."""
        return cls.upload([(name, download(query, progress).to_parquet())])

    @classmethod
    def find(cls, identifier: str | None) -> Self:
        if identifier in EXAMPLES and not EXAMPLES[identifier].query:
            return cls(identifier)
        if not (identifier and re.fullmatch(r"[0-9a-f]{12}", identifier) and _path(identifier).exists()):
            raise NextppError("That data is not stored here. Upload it again.")
        try:
            found = read_json(cls, _path(identifier))
            require(found.files or found.name in EXAMPLES, "a name that would be read as a path")
            require(all(re.fullmatch(r"[0-9a-f]{64}", digest) for _, digest in found.files), "not a hash")
        except (ValueError, OSError) as error:
            raise NextppError("The record of that data is damaged. Upload it again.") from error
        return found

    @classmethod
    def stored(cls) -> list[Self]:
        """The last used first. A damaged record is passed over."""
        used = []
        for path in (home() / "datasets").glob("*.json"):
            with suppress(NextppError, OSError):
                used.append((path.stat().st_mtime_ns, cls.find(path.stem)))
        return [found for _, found in sorted(used, key=lambda each: -each[0])]

    @property
    def id(self) -> str:
        """An example as it comes goes by its name, so that a link to it works on any computer."""
        return self.name if self == Dataset(self.name) else hashlib.sha256(to_json(self)).hexdigest()[:12]

    @property
    def example(self) -> Example | None:
        """The example that this is, if any. One that was downloaded is stored as a file of its name."""
        known = EXAMPLES.get(self.name)
        return known if known and bool(known.query) == bool(self.files) else None

    @property
    def title(self) -> str:
        return self.example.title if self.example else self.name

    def save(self) -> None:
        """And mark it as the last used. Data that is already stored can still be chosen when the disk is full."""
        if self == Dataset(self.name):
            return
        path, record = _path(self.id), to_json(self)
        if path.is_file() and path.read_bytes() == record:
            path.touch()
        else:
            write_atomically(path, record)

    def read(self) -> Events:
        if not self.files:
            return read_events(self.name, self.options)
        return read_contents(self.name, _contents(self.files), self.options, limit_mb=MAX_UPLOAD_MB)

    def preview(self) -> pd.DataFrame | None:
        """The first file's first rows, before any column is given a role."""
        table = (
            open_contents(_contents(self.files[:1]), MAX_UPLOAD_MB, self.options.encoding)[0].table
            if self.files
            else example(self.name)
        )
        return (
            None if table is None else table.loc[:, ~table.columns.duplicated()].head(6).astype(str).rename(columns=str)
        )


def _contents(files: Sequence[tuple[str, str]]) -> Contents:
    return [(name, _content(name, digest)) for name, digest in files]


def _content(name: str, digest: str) -> bytes:
    """A copy that was cut short would still read, as fewer events."""
    with suppress(OSError):
        content = (home() / "uploads" / digest).read_bytes()
        if hashlib.sha256(content).hexdigest() == digest:
            return content
    raise NextppError(f"The stored copy of {name!r} is missing or damaged. Upload it again.")


def _path(identifier: str) -> Path:
    return home() / "datasets" / f"{identifier}.json"
