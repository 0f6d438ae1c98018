"""The dashboard's stored data. Files are kept under the hash of their bytes, so a name never chooses a path."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from nextpp.errors import NextppError
from nextpp.events.catalog import Events
from nextpp.events.options import ReadOptions
from nextpp.limits import MAX_UPLOAD_MB, check_limit
from nextpp.sources.reader import read_events, read_files
from nextpp.storage import from_json, home, to_json, write_atomically


@dataclass(frozen=True)
class Dataset:
    """Uploaded files, or an example when there are none, and how to read them."""

    name: str
    files: dict[str, str] = field(default_factory=dict)  # file name: SHA-256
    options: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def upload(cls, files: Mapping[str, bytes]) -> Self:
        digests = {}
        for name, content in sorted(files.items()):
            advice = "The command line reads larger files: nextpp train FILE --out RUN"
            check_limit(-(-len(content) // 2**20), MAX_UPLOAD_MB, "MB for an upload", advice)
            digests[name] = hashlib.sha256(content).hexdigest()
            write_atomically(home() / "uploads" / digests[name], content)
        return cls(", ".join(digests), digests)

    @classmethod
    def find(cls, identifier: str | None) -> Self:
        if not (identifier and re.fullmatch(r"[0-9a-f]{12}", identifier) and _path(identifier).exists()):
            raise NextppError("That data is not stored here. Upload it again.")
        return from_json(cls, _path(identifier).read_bytes())

    @classmethod
    def latest(cls) -> Self | None:
        paths = sorted((home() / "datasets").glob("*.json"), key=lambda path: path.stat().st_mtime_ns)
        return cls.find(paths[-1].stem) if paths else None

    @property
    def id(self) -> str:
        return hashlib.sha256(to_json(self)).hexdigest()[:12]

    def save(self) -> None:
        write_atomically(_path(self.id), to_json(self))

    def read(self) -> Events:
        if not self.files:
            return read_events(self.name, self.options)
        contents = {name: (home() / "uploads" / digest).read_bytes() for name, digest in self.files.items()}
        return read_files(self.name, contents, self.options)


def _path(identifier: str) -> Path:
    return home() / "datasets" / f"{identifier}.json"
