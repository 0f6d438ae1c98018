"""Compressed files. Sizes are checked before anything large is held in memory."""

import gzip
import io
import lzma
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO

from nextpp.errors import NextppError
from nextpp.limits import MAX_FILES, check_limit, check_lines, check_size

_CHUNK = 2**18
_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@dataclass
class Room:
    """What the files that are read together have taken of the limits."""

    limit_mb: int
    files: int = 0
    size: int = 0
    lines: int = 0

    def take(self, files: int = 0, size: int = 0, lines: int = 0) -> None:
        self.files, self.size, self.lines = self.files + files, self.size + size, self.lines + lines
        check_limit(self.files, MAX_FILES, "files", "Join them into fewer.")
        check_size(self.size, self.limit_mb)
        check_lines(self.lines - self.files)


def unpack(name: str, content: bytes, room: Room) -> list[tuple[str, bytes]]:
    """The files inside a gzip or zip file, at any depth; any other file, a spreadsheet included, as it is."""
    if not content.startswith((_GZIP, _ZIP)):
        room.take(files=1, size=len(content))
        return [(name, content)]
    try:
        gzipped = content.startswith(_GZIP)
        members = {name.removesuffix(".gz"): _gunzip(content, room)} if gzipped else _unzip(name, content, room)
        files: list[tuple[str, bytes]] = []
        for member, inner in members.items():
            is_packed = inner is not content and inner.startswith((_GZIP, _ZIP))
            files += unpack(member, inner, room) if is_packed else [(member, inner)]
        return files
    except NextppError:
        raise
    except _DAMAGE as error:
        raise NextppError(f"{name!r} is damaged, cut short or locked. Download it again, or unpack it.") from error


def _gunzip(content: bytes, room: Room) -> bytes:
    """Measured first, since the size that a gzip file declares cannot be trusted."""
    room.take(files=1)
    with gzip.open(io.BytesIO(content)) as file:
        _measure(file, room)
    return gzip.decompress(content)


def _unzip(name: str, content: bytes, room: Room) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), room.limit_mb)  # zipfile reads no further
        members = archive.namelist()
        if len(set(members)) < len(members):
            raise NextppError(f"{name!r} holds two files of one name. Unpack it, and keep those that you want.")
        is_workbook = bool({"[Content_Types].xml", "mimetype"} & set(members))
        if archive.comment.startswith(b"CSZ") and "events.csv" in members:  # ObsPy's, whose other members are picks
            members = ["events.csv"]
        if not is_workbook:
            members = [each for each in members if not each.endswith("/") and not is_clutter(PurePosixPath(each).name)]
        room.take(files=len(members))
        for member in members:
            with archive.open(member) as file:
                _measure(file, room)
        return {name: content} if is_workbook else {member: archive.read(member) for member in members}


def _measure(file: io.BufferedIOBase | IO[bytes], room: Room) -> None:
    chunk = file.read(_CHUNK)
    line_per_event = b"\0" not in chunk and not chunk.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{", b"["))
    while chunk:
        room.take(size=len(chunk), lines=line_per_event and chunk.count(b"\n"))
        chunk = file.read(_CHUNK)


def is_clutter(name: str) -> bool:
    """Whether a file in a folder or an archive is plainly not data."""
    return name.lower().startswith((".", "~$", "readme", "license", "licence", "thumbs.db", "desktop.ini"))
