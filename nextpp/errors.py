"""The one exception that users are meant to read."""

from collections.abc import Iterable


class NextppError(ValueError):
    """Bad input or a refused request. The message names the cause and what to do about it."""


def printable(text: str) -> str:
    """Control characters from a user's file are shown, not sent to a terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quote the first few of a user's values, for a message."""
    quoted = [repr(str(value)[:60]) for value in values]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
