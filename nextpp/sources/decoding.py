"""Bytes as text."""

import io
import re

from nextpp.errors import NextppError

_WORD = re.compile(rb"[0-9@-\xff]+")  # takes in every byte that may end a character of several
_USUAL = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1256", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)


def decode(content: bytes, encoding: str | None) -> str:
    import chardet

    try:
        if not encoding:
            sample = _telling_part(content)
            encoding = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_USUAL)["encoding"]
        return content.decode(encoding or "utf-8").removeprefix("\ufeff")
    except (ValueError, LookupError):
        raise NextppError(
            "This is not a text file, a spreadsheet or Parquet. Export the events as CSV, or check --encoding."
        ) from None


def _telling_part(content: bytes) -> bytes:
    """The words with accents. Among a table's digits, they are too few to tell one encoding from another."""
    if b"\0" in content[:1_000]:  # UTF-16, UTF-32, or not text
        return content[: 2**16]
    lines = () if content.isascii() else (line for line in io.BytesIO(content) if not line.isascii())
    return b" ".join(dict.fromkeys(word for line in lines for word in _WORD.findall(line) if not word.isascii()))
