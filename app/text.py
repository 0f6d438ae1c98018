"""Showing text that may come from a user's file. Streamlit reads Markdown, in which an image is a request."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count

import streamlit as st

from nextpp.errors import NextppError
from nextpp.events.options import CHOSEN_ROLES

_CONTROLS = {f"--{role}-column": f"{role.title()} column" for role in CHOSEN_ROLES} | {
    "--timezone": "Time zone",
    "--date-order": "Date order",
    "--time-format": "Date format",
    "--encoding": "Encoding",
    "--time-unit": "Unit of numeric times",
    "--mc": "Smallest magnitude",
    "--drop-near-duplicates": "Drop near-duplicates",
    "--train-start": "Train from",
    "--val-start": "Validate from",
    "--test-start": "Test from",
    "--test-end": "Test until",
    "--split": "Events to score",
    "--days": "Their window",
    "--device": "Device",
}
_OPTION = re.compile(rf"(?<=[ (])({'|'.join(_CONTROLS)})(?![\w-])(?: (none|all|cpu|-?\d+(?:\.\d+)?)\b)?")


def literal(text: object) -> str:
    """Text that Markdown shows as it is."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Links, emoji and arrows are found after unescaping, so a word joiner breaks them up. A clock time gets none, so
    # that it can be copied into a field.
    return re.sub(r"(\\[:@](?=\S)(?!(?<=\d\\:)\d\d\b)|(?i:www)(?=\\\.)|\\-(?=\\[->]))", "\\1\u2060", escaped)


def message(words: object) -> str:
    """A message from the library, as `literal` text that names the pages' controls in place of options."""

    def control(option: re.Match[str]) -> str:
        label = ": ".join(filter(None, [_CONTROLS[option[1]], option[2]]))
        return f"“{label}”" + " on the Data page" * (option[1] == "--mc")

    return literal(_OPTION.sub(control, str(words)))


def distinct(titles: dict[str, str]) -> dict[str, str]:
    """A select box tells its options apart by their labels, so a repeated one is numbered."""
    labels: dict[str, str] = {}
    for name, title in titles.items():
        numbered = (title if number == 1 else f"{title} ({number})" for number in count(1))
        labels[name] = next(label for label in numbered if label not in labels.values())
    return labels


def notices(messages: Iterable[str]) -> None:
    for each in messages:
        st.info(message(each), icon=":material/info:")


def error(mistake: object) -> None:
    st.error(message(mistake), icon=":material/error:")


@contextmanager
def mistakes_shown() -> Iterator[None]:
    """Show a user's mistake as a message, and carry on after the block."""
    try:
        yield
    except (NextppError, OSError) as mistake:
        error(mistake)
