"""Showing text that may come from a user's file. Streamlit reads Markdown, in which an image is a request."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count

import streamlit as st

from nextpp.errors import NextppError


def literal(text: object) -> str:
    """Text that Markdown shows as it is."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Links, emoji and arrows are found after unescaping, so a word joiner breaks them up.
    return re.sub(r"(\\[:@](?=\S)|(?i:www)(?=\\\.)|\\-(?=\\[->]))", "\\1\u2060", escaped)


def distinct(titles: dict[str, str]) -> dict[str, str]:
    """A select box tells its options apart by their labels, so a repeated one is numbered."""
    labels: dict[str, str] = {}
    for name, title in titles.items():
        numbered = (title if number == 1 else f"{title} ({number})" for number in count(1))
        labels[name] = next(label for label in numbered if label not in labels.values())
    return labels


def notices(messages: Iterable[str]) -> None:
    for message in messages:
        st.info(literal(message), icon=":material/info:")


def error(message: object) -> None:
    st.error(literal(message), icon=":material/error:")


@contextmanager
def mistakes_shown() -> Iterator[None]:
    """Show a user's mistake as a message, and carry on after the block."""
    try:
        yield
    except (NextppError, OSError) as mistake:
        error(mistake)
