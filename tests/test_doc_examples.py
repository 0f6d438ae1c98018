"""Every fenced block of the README and the docs. A page's examples run in order, in an empty folder."""

import importlib
import json
import re
import shutil
import socket
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import nextpp
from nextpp.cli.main import commands
from nextpp.runs import pool
from nextpp.sources.fdsn import Query
from tests import manual, needs, samples
from tests.cluster import running
from tests.needs import ROOT


def parses(command, words):
    command.make_context(command.name, list(words)).close()


def plans(words):
    planned = subprocess.run([*words, "--dry-run", "--always-make"], cwd=ROOT, capture_output=True, text=True)
    assert planned.returncode == 0, planned.stderr
    for name in re.findall(r"(\w+)=\S*", " ".join(words)):
        assert f"\n{name} ?=" in "\n" + (ROOT / "Makefile").read_text()


def installs(words):
    from pip._internal.commands import create_command

    options, wanted = create_command("install").parse_args(words[2:])
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert all((ROOT / name).is_file() for name in options.requirements)
    for each in wanted:
        known = re.fullmatch(r"torch|git\+URL|(?:\.|nextpp|nextpp-\*\.whl)(?:\[(.+)\])?(?: @ git\+URL)?", each)
        assert known and set(re.findall(r"[\w-]+", known[1] or "")) <= set(extras), each


def makes_an_environment(words):
    subprocess.run([sys.executable, *words[1:], "--without-pip"], check=True)


def activates(words):
    makes_an_environment(["python", "-m", "venv", Path(words[1]).parts[0]])
    subprocess.run(["bash", "-c", 'source "$0"', words[1]], check=True)


def starts_the_dashboard(words):
    from streamlit.web.cli import main_run

    parses(commands.commands["app"] if words[0] == "nextpp" else main_run, words[2:])
    assert words[0] == "nextpp" or (ROOT / words[2]).is_file()


def starts_dask(words):
    needs.dask()
    parses(importlib.import_module(f"distributed.cli.dask_{words[1]}").main, words[2:])


def measures(words):
    script, *options = words[1:] if words[1] != "-m" else [f"{words[2]}/__main__", *words[3:]]
    Path("FOLDER").mkdir()
    parses(importlib.import_module(script.removesuffix(".py").replace("/", ".")).main, options)


def tunnels(words):
    if not shutil.which("ssh"):
        pytest.skip("needs ssh on PATH")
    settled = subprocess.check_output(["ssh", "-G", "-F", "none", *words[1:]], text=True)  # -G connects to nothing
    assert re.search(r"localforward .*\[127\.0\.0\.1\]:8501", settled)


# What cannot run here, by how it begins: its check, and the test that comes nearest to running it.
NOT_RUN = {
    "make ": (plans, None),
    ".ci/run": (lambda words: subprocess.run(["bash", "-n", ROOT / words[0]], check=True), None),
    "python3 -m venv ": (makes_an_environment, None),
    "source ": (activates, None),
    "pip install ": (installs, "test_install.py::test_it_installs_from_a_git_address"),
    "nextpp app": (starts_the_dashboard, "test_install.py::test_the_dashboard_trains_from_the_wheel"),
    "streamlit run ": (starts_the_dashboard, "test_browser.py"),
    "dask ": (starts_dask, "test_pool.py::test_both_workers_take_jobs"),
    "python -m benchmarks": (measures, None),
    "python benchmarks/": (measures, "test_findings.py"),
    "python assets/": (measures, None),
    "ssh ": (tunnels, None),
    "```caddyfile": (None, "test_sharing.py::test_the_dashboard_takes_what_the_proxy_sends_and_no_other_host"),
}
BLOCKS = [block for page in manual.PAGES for block in manual.blocks(page)]
LINES = sorted({tuple(command.words) for block in BLOCKS for command in block.commands})


def row_for(words):
    return next((row for start, row in NOT_RUN.items() if " ".join(words).startswith(start)), None)


def test_every_block_is_run_or_in_the_table():
    assert {"sh", "python"} <= {block.language for block in BLOCKS}
    assert [page for page in manual.PAGES if "```" in manual.prose(page)] == [], "a fence is left open"
    assert [
        each for each in BLOCKS if each.language not in ("sh", "python") and not row_for([f"```{each.language}"])
    ] == []
    assert [words for words in LINES if words[:1] != ("nextpp",) and not row_for(words)] == []


@pytest.mark.parametrize("name", sorted({name for _, name in NOT_RUN.values() if name}))
def test_the_tests_in_the_table_exist(name):
    file, _, function = name.partition("::")
    assert f"def {function}" in (ROOT / "tests" / file).read_text()


@pytest.mark.parametrize("words", [words for words in LINES if row_for(words)], ids=" ".join)
def test_a_command_that_cannot_run_here_passes_its_check(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    row_for(words)[0](list(words))


def catalog():
    """Around Ridgecrest, from the start of 2019."""
    events = samples.quakes(300)
    return events.assign(
        time=events["time"] - pd.Timedelta(days=365),
        latitude=35.8 + (events["latitude"] - 36) / 4,
        longitude=-117.6 + (events["longitude"] + 118) / 4,
    )


def benchmark(folder):
    folder.mkdir()
    for number, part in enumerate(("train", "dev", "test")):
        logs = [samples.HAWKES.simulate(25, 10 * number + seed) for seed in range(4)]
        rows = [{"dim_process": 2, "time_since_start": [*log["time"]], "type_event": [*log["mark"]]} for log in logs]
        (folder / f"{part}.json").write_text(json.dumps(rows))


# The files that examples expect the reader to have, by name. Any other must come from an earlier example on the page.
STAND_INS = {
    "catalog.csv": lambda path: catalog().to_csv(path, index=False),
    "raw.csv": lambda path: catalog().to_csv(path, index=False),
    "mainshock.csv": lambda path: catalog().head(1).assign(mag=6.4).to_csv(path, index=False),
    "tickets.csv": lambda path: (
        samples.cases(12).set_axis(["time", "activity", "case"], axis=1).to_csv(path, index=False)
    ),
    "RUN": lambda path: nextpp.fit(nextpp.read(catalog()), out=path),
    **dict.fromkeys(["amazon", "retweet", "stackoverflow"], benchmark),
}


def supply(names):
    for name in STAND_INS.keys() & names:
        if not Path(name).exists():
            STAND_INS[name](Path(name))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    needs.dask()
    with running(tmp_path_factory.mktemp("cluster"), needs.free_port()) as started:
        started.add_worker()
        yield started


@pytest.fixture
def confined(service, monkeypatch):
    """Every provider is the loopback service, and nothing else can be looked up or reached."""

    def guarded(function, place):
        def call(*arguments, **options):
            assert place(*arguments) == "127.0.0.1", "an example tried to leave loopback"
            return function(*arguments, **options)

        return call

    service.events, address = catalog(), Query.address.fget
    monkeypatch.setattr(Query, "address", property(lambda query: address(query) and service.url))
    monkeypatch.setattr(socket, "getaddrinfo", guarded(socket.getaddrinfo, lambda host, *_: host))
    for name in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, name, guarded(getattr(socket.socket, name), lambda _, to: to[0]))


@pytest.fixture
def shortened(monkeypatch, request):
    """Less of each long job. Options are parsed and passed on as written, and only then lowered."""

    def lower(owner, name, **most):
        function = getattr(owner, name)

        def call(*arguments, **options):
            for key, limit in most.items():
                options[key] = limit if options.get(key) is None else min(options[key], limit)
            if options.get("scheduler"):
                options["scheduler"] = request.getfixturevalue("cluster").address
            elif name == "study":
                options["workers"] = options.get("workers") or 1
            if name == "study" and options.get("kind", "compare") == "compare":
                options["models"] = options.get("models") or ["nextpp", "poisson"]
            return function(*arguments, **options)

        monkeypatch.setattr(owner, name, call)

    monkeypatch.setattr(pool, "CONNECT_SECONDS", 90.0)
    lower(nextpp, "fit", epochs=1)
    lower(nextpp, "study", epochs=1, seeds=1)
    lower(nextpp.Predictor, "forecast", futures=20, max_events=200)
    lower(nextpp.Predictor, "backtest", futures=10, max_events=100, dates=2)


def run(command):
    words = command.words[1:]
    supply(word for before, word in zip(command.words, words, strict=False) if before != "--out")
    result = CliRunner().invoke(commands, words, env=command.settings, catch_exceptions=False)
    assert result.exit_code == 0 and result.stdout, f"{' '.join(command.words)}\n{result.stderr}"
    if "--json" in words:
        assert not json.loads(result.stdout).get("failures")
    for option, name in zip(command.words, words, strict=False):
        assert option != "--out" or Path(name).exists()
    if words[0] == "study":
        assert nextpp.load_study(words[words.index("--out") + 1]).complete


def steps(page):
    names = {}  # a page's Python blocks share one session, which starts empty

    def execute(block):
        supply(re.findall(r'"([^"]+)"', block.text))
        exec(compile("\n" * block.line + block.text, page, "exec"), names)

    for block in manual.blocks(page):
        if block.language == "python":
            yield partial(execute, block)
        yield from (partial(run, command) for command in block.commands if not row_for(command.words))


@pytest.mark.parametrize("page", [page for page in manual.PAGES if any(steps(page))], ids=lambda page: page.name)
@pytest.mark.usefixtures("confined", "shortened")
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for step in steps(page):
        step()
