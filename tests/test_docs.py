"""What the docs name exists, and what exists is in the reference."""

import ast
import dataclasses
import inspect
import pkgutil
import re

import click
import pytest

import nextpp
from nextpp.cli.main import commands
from nextpp.model.settings import Settings
from tests import manual
from tests.needs import ROOT

DOCS = ROOT / "docs"
REFERENCE = manual.spans(DOCS / "reference.md")
SOURCES = [
    path.read_text(encoding="utf-8") for part in ("nextpp", "app", "pages") for path in (ROOT / part).rglob("*.py")
]
each_page = pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.+)", manual.prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options(command):
    declared = (each for each in command.get_params(click.Context(command)) if isinstance(each, click.Option))
    return [{*each.opts, *each.secondary_opts} for each in declared]


def flags(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text))


@each_page
def test_links_and_anchors_resolve(page):
    def resolves(link):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)]*)\)", manual.prose(page))
    assert [link for link in links if not resolves(link)] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[.+?\]\((.+?)\)", manual.prose(ROOT / "README.md"))
    assert sorted(ROOT / link for link in listed) == manual.PAGES[1:]


@each_page
def test_the_code_that_a_page_names_exists(page):
    spans = manual.spans(page)
    paths = [
        each
        for each in spans
        if re.fullmatch(r"(nextpp|app|pages|assets|tests|docs|\.ci|\.streamlit)/\S*|\S+/\S+\.py", each)
    ]
    assert [path for path in paths if not (ROOT / path).exists() and path != "nextpp/_dashboard/"] == []
    for file in (each for each in spans if re.fullmatch(r"\w+\.py", each)):
        assert any((ROOT / "nextpp").rglob(file)), file
    for name in re.findall(r"(?m)^(?:nextpp|app)(?:\.\w+)+", "\n".join(spans)):
        pkgutil.resolve_name(name)
    for name, rest in re.findall(r"(?m)^nextpp ([a-z]+)(.*)", "\n".join(spans)):
        assert flags(rest) <= set().union(*options(commands.commands[name])), name + rest


def test_each_equation_is_where_the_method_says():
    rows = re.findall(r"(?m)^\| \d[^|]*\|[^|]*\|(.*)\|", manual.prose(DOCS / "method.md"))
    assert rows
    for name in re.findall(r"`(.+?)`", " ".join(rows)):
        if name.endswith(".py"):
            module = pkgutil.resolve_name(f"nextpp.model.{name.removesuffix('.py')}")
        else:
            owner, _, member = name.partition(".")
            assert re.search(rf"(def |self\.|class ){member or owner}\b", inspect.getsource(getattr(module, owner))), (
                name
            )


@pytest.mark.parametrize("name", commands.commands)
def test_a_command_and_its_options_are_in_the_reference(name):
    assert any(span.startswith(f"nextpp {name}") for span in REFERENCE)
    assert [names for names in options(commands.commands[name]) if not names & flags(" ".join(REFERENCE))] == []


def test_the_reference_names_no_other_option():
    real = {name for command in (commands, *commands.commands.values()) for names in options(command) for name in names}
    assert flags(" ".join(REFERENCE)) - real == set()


def test_the_python_interface_is_in_the_reference():
    members = [name for name in dir(nextpp.Model) if not name.startswith("_")]
    calls = [getattr(nextpp, name) for name in nextpp.__all__] + [getattr(nextpp.Model, name) for name in members]
    keywords = [
        parameter.name
        for call in filter(inspect.isfunction, calls)
        for parameter in inspect.signature(call).parameters.values()
        if parameter.kind is parameter.KEYWORD_ONLY
    ]
    settings = [field.name for field in dataclasses.fields(Settings)]
    variables = re.findall(r"NEXTPP_[A-Z_]+", "".join(SOURCES))
    public = {*nextpp.__all__, *nextpp.figures.__all__, *members, *keywords, *settings, *variables}
    assert public - set(re.findall(r"\w+", " ".join(REFERENCE))) == set()


def test_the_messages_in_troubleshooting_are_the_real_ones():
    """Each is set in italics, with an ellipsis for what varies."""
    texts = [node.value for source in SOURCES for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
    quoted = re.findall(r"(?<!\*)\*([^*\n]+)\*(?!\*)", manual.prose(DOCS / "troubleshooting.md"))
    assert quoted
    everything = "\n".join(map(str, texts))
    assert [part for message in quoted for part in message.split("…") if part.strip() not in everything] == []
