"""The one exception that users are meant to read."""

from collections.abc import Iterable


class NextppError(ValueError):
    """Bad input or a refused request. The message names the cause and what to do about it."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quote the first few of a user's values, for a message."""
    quoted = [repr(str(value)[:60]) for value in values]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
