"""Bytes as text."""

import re

from nextpp.errors import NextppError

# The words with accents or binary codes, which a table's digits would drown.
_ACCENTED = re.compile(rb"(?<![A-Za-z\0])[A-Za-z\0]*+[\1-\10\x80-\xff][\x000-9@-\xff]*+")
_USUAL = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1256", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)


def decode(content: bytes, encoding: str | None) -> str:
    import chardet

    try:
        words = b" ".join(dict.fromkeys(_ACCENTED.findall(content)))
        name = encoding or chardet.detect(words, include_encodings=_USUAL)["encoding"]
        return content.decode(name or "utf-8").removeprefix("\ufeff")
    except (ValueError, LookupError):
        raise NextppError(
            "This is not a text file, a spreadsheet or Parquet. Export the events as CSV, or check --encoding."
        ) from None
