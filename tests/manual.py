"""The README and the docs, taken apart."""

import itertools
import re
import shlex
import textwrap
from pathlib import Path
from typing import NamedTuple

from tests.needs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_FENCED = re.compile(r"^ *(`{3,}|~{3,})(.*)\n((?:.*\n)*?) *\1 *$", re.MULTILINE)


class Command(NamedTuple):
    settings: dict[str, str]  # NAME=value, before the program
    words: list[str]

    @classmethod
    def parse(cls, line: str) -> "Command":
        words = shlex.split(line, comments=True)
        settings = list(itertools.takewhile(re.compile(r"[A-Z_]+=").match, words))
        return cls(dict(each.split("=", 1) for each in settings), words[len(settings) :])


class Block(NamedTuple):
    page: Path
    line: int  # of the opening fence
    language: str
    text: str

    @property
    def commands(self) -> list[Command]:
        lines = self.text.replace("\\\n", " ").splitlines() if self.language == "sh" else []
        return [command for command in map(Command.parse, lines) if any(command)]


def blocks(page: Path) -> list[Block]:
    text = page.read_text(encoding="utf-8")
    return [
        Block(page, text.count("\n", 0, found.start()) + 1, found[2].strip(), textwrap.dedent(found[3]))
        for found in _FENCED.finditer(text)
    ]


def prose(page: Path) -> str:
    return _FENCED.sub("", page.read_text(encoding="utf-8"))


def spans(page: Path) -> list[str]:
    """What the prose sets as code."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]
