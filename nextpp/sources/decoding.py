"""Bytes as text."""

from nextpp.errors import NextppError

_USUAL = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1256", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)


def decode(content: bytes, encoding: str | None) -> str:
    import chardet

    try:
        name = encoding or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_USUAL)["encoding"]
        return content.decode(name or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise NextppError(
            "This is not a text file, a spreadsheet or Parquet. Export the events as CSV, or check --encoding."
        ) from None
