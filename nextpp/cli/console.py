"""Printing: results go to standard output, progress and notices to standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from nextpp.errors import printable

if TYPE_CHECKING:
    import pandas as pd


def notify(notices: Iterable[str]) -> None:
    for notice in notices:
        click.echo(f"Note: {printable(notice)}", err=True)


def show(result: dict[str, Any], as_json: bool, lines: Callable[[], Iterable[str]]) -> None:
    click.echo(json.dumps(result, indent=2) if as_json else "\n".join(map(printable, lines())))
    notify(result["notices"])


def table_lines(table: "pd.DataFrame") -> list[str]:
    return table.to_string(index=False, col_space=11).split("\n")


@contextmanager
def progress_line() -> Iterator[Callable[[object], None]]:
    """One line that rewrites itself on a terminal; in a log, a new line every few seconds."""
    terminal = sys.stderr.isatty()
    shown = -float("inf")

    def update(status: object) -> None:
        nonlocal shown
        if time.monotonic() - shown > (0.2 if terminal else 5):
            line = printable(str(status))
            click.echo(f"\r{line}\x1b[K" if terminal else line, err=True, nl=not terminal)
            shown = time.monotonic()

    try:
        yield update
    finally:
        if terminal:
            click.echo("\r\x1b[K", err=True, nl=False)


@contextmanager
def percentage(label: str) -> Iterator[Callable[[float], None]]:
    with progress_line() as update:
        yield lambda fraction: update(f"{label}: {fraction:.0%}")
