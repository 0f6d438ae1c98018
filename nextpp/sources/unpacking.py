"""Compressed files. Sizes are checked before anything large is held in memory."""

import gzip
import io
import zipfile
import zlib
from pathlib import PurePosixPath

from nextpp.errors import NextppError
from nextpp.limits import check_lines, check_size

_CHUNK = 2**18


def unpack(name: str, content: bytes, limit_mb: int) -> dict[str, bytes]:
    """The files inside a gzip or zip file; any other file, a spreadsheet included, as it is."""
    check_size(len(content), limit_mb)
    try:
        if content.startswith(b"\x1f\x8b"):
            return {name.removesuffix(".gz"): _gunzip(content, limit_mb)}
        if content.startswith(b"PK\x03\x04"):
            return _unzip(name, content, limit_mb)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        raise NextppError(f"{name!r} is damaged, cut short or locked. Download it again, or unpack it.") from error
    return {name: content}


def _gunzip(content: bytes, limit_mb: int) -> bytes:
    """Measured first, since the size that a gzip file declares cannot be trusted."""
    size = lines = 0
    with gzip.open(io.BytesIO(content)) as file:
        line_per_event = not file.peek(1).lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"{", b"["))
        while chunk := file.read(_CHUNK):
            size, lines = size + len(chunk), lines + line_per_event * chunk.count(b"\n")
            check_size(size, limit_mb)
            check_lines(lines)
    return gzip.decompress(content)


def _unzip(name: str, content: bytes, limit_mb: int) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), limit_mb)  # zipfile reads no further
        members = archive.namelist()
        if {"[Content_Types].xml", "mimetype"} & set(members):
            return {name: content}
        if archive.comment.startswith(b"CSZ"):  # ObsPy's format, whose other members are picks
            members = ["events.csv"]
        return {
            member: archive.read(member)
            for member in members
            if not member.endswith("/") and not is_clutter(PurePosixPath(member).name)
        }


def is_clutter(name: str) -> bool:
    """Whether a file in a folder or an archive is plainly not data."""
    return name.lower().startswith((".", "~$", "readme", "license", "licence", "thumbs.db", "desktop.ini"))
