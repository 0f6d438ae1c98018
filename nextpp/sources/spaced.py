"""Columns that are set apart by spaces, where a blank field leaves no trace but its place on the line."""

import re

import numpy as np

from nextpp.sources.grid import Row
from nextpp.sources.names import role_of

# A field takes in a comment's sign before it and a bracketed unit after it.
_FIELD = re.compile(r'"[^"]*"|(?:[#%]+\s*)?(?i:event id\b|\S+)(?:\s*[(\[][^()\[\]]*[)\]])?')
_WORDED_TIME = re.compile(r"^(\s*\d{4}) +([A-Z]{3}) +(\d\d?) +(\d\d) (\d\d) (\d\d\.\d+)")  # 2020 JAN 1 00 19 31.4


def fields(line: str) -> list[str]:
    return [word.strip('"') for word in _FIELD.findall(line.removeprefix("#Fields:"))]


def rows(lines: list[str], header: Row) -> list[list[str]]:
    """A row that is too short, and that its alignment cannot mend, keeps only its first field."""
    roles, count = [role_of(name) for name in header], len(header)
    lines = [_WORDED_TIME.sub(r"\1-\2-\3 \4:\5:\6", line.rstrip()) for line in lines]
    if "date" not in roles or "time" not in roles:  # one name stands over both the date and the hour
        lines = [re.sub(r"(\d[-/.]\d+[-/.]\d+)[ \t]+(\d+:\d\d)", r"\1T\2", line) for line in lines]
    split = [fields(line) if '"' in line else line.split() for line in lines]
    data = [index for index, row in enumerate(split) if len(row) > count / 2 and re.match(r"[-+]?\d", row[0])]
    free_text = roles[-1] == "place"  # it may hold any number of words
    if free_text:
        split = [[*row[: count - 1], " ".join(row[count - 1 :])] if len(row) > count else row for row in split]
    if free_text or any(len(split[index]) < count for index in data):
        for index, row in zip(data, _by_position([lines[index] for index in data], count), strict=False):
            split[index] = row
    return [row[:1] if len(row) < count or row[0].startswith("#") else row for row in split]


def _by_position(lines: list[str], count: int) -> list[list[str]]:
    """The fields between the gutters that run down every line; none, if the columns do not line up."""
    width = max(map(len, lines), default=0)
    if not 0 < width < 1_000:
        return []
    letters = np.array([line.ljust(width) for line in lines]).view(np.uint32).reshape(len(lines), -1)
    starts = np.flatnonzero(np.diff((letters != ord(" ")).any(axis=0).astype(int), prepend=0) == 1)[:count].tolist()
    cut = [[line[start:end].strip() for start, end in zip(starts, [*starts[1:], None], strict=True)] for line in lines]
    return cut if len(starts) == count and not any(" " in field for row in cut for field in row[:-1]) else []
