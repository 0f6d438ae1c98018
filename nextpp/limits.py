"""The sizes past which input is refused."""

from nextpp.errors import NextppError

MAX_UPLOAD_MB = 200
MAX_FILE_MB = 2_000  # from a path, once unpacked
MAX_FILES = 10_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
MAX_EVENTS = 5_000_000
MAX_MARKS = 1_000
MAX_FUTURES = 100_000
MAX_BACKTEST_FUTURES = 1_000_000
MAX_STUDY_JOBS = 2_000
MAX_WINDOWS = 20
MAX_ATTENTION_EVENTS = 512


class LimitError(NextppError):
    """Input past one of the limits."""


def check_limit(count: int, limit: int, what: str, advice: str) -> None:
    if count > limit:
        raise LimitError(f"That is more than the limit of {limit:,} {what}. {advice}")


def check_events(count: int) -> None:
    check_limit(count, MAX_EVENTS, "events", "Cut the data to a shorter period.")


def check_columns(count: int) -> None:
    check_limit(count, MAX_COLUMNS, "columns", "Give each event a row of its own, and drop the columns not needed.")


def check_blanks(rows: int, columns: int, filled: int) -> None:
    """Short rows are padded to the widest, which can take far more memory than the file does."""
    check_limit(rows * columns - filled, MAX_CELLS, "missing cells", "Drop the columns that few rows have.")


def check_marks(count: int, advice: str) -> None:
    check_limit(count, MAX_MARKS, "marks", advice)


def check_lines(count: int) -> None:
    """Refuse a text file before parsing it, allowing for lines that are not events."""
    check_events(count - 1_000)


def check_size(size_bytes: int, limit_mb: int) -> None:
    advice = "The command line reads larger files." if limit_mb < MAX_FILE_MB else "Cut the data to a shorter period."
    check_limit(-(-size_bytes // 2**20), limit_mb, "MB, once unpacked", advice)
