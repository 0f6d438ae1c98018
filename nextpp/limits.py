"""The sizes past which input is refused."""

from nextpp.errors import NextppError

MAX_UPLOAD_MB = 200
MAX_EVENTS = 5_000_000
MAX_MARKS = 1_000
MAX_FUTURES = 100_000
MAX_WINDOWS = 20
MAX_ATTENTION_EVENTS = 512


def check_limit(count: int, limit: int, what: str, advice: str) -> None:
    if count > limit:
        raise NextppError(f"That is more than the limit of {limit:,} {what}. {advice}")
