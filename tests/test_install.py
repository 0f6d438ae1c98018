"""The wheel and a git install, used outside the checkout, and the privacy of each way to start the dashboard."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile

import pytest

from tests.dashboard import browsing, is_listening, serving
from tests.needs import ROOT, free_port

NEXTPP = [sys.executable, "-m", "nextpp"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def installed(site, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.chdir(tmp_path)
    found = subprocess.check_output([sys.executable, "-c", "import nextpp; print(nextpp.__file__)"], text=True)
    assert found.startswith(str(site))


def test_only_nextpp_lands_in_site_packages(site):
    assert sorted(path.name.split("-")[0] for path in site.iterdir()) == ["nextpp", "nextpp"]
    assert "nextpp = nextpp.cli.main:main" in next(site.glob("*/entry_points.txt")).read_text()


@pytest.mark.parametrize("folder", ["app", "pages", "assets"])
def test_the_wheel_holds_every_file_of_the_dashboard(site, folder):
    def files(root):
        return {path.relative_to(root) for path in root.rglob("*.*") if "__pycache__" not in path.parts}

    assert files(site / "nextpp" / "_dashboard" / folder) == files(ROOT / folder)


@pytest.mark.usefixtures("installed")
def test_every_command_works_from_the_wheel():
    def answer(command):
        return json.loads(subprocess.check_output([*NEXTPP, *command.split(), "--json"]))

    assert answer("inspect synthetic-log")["marks"] == 3
    assert answer("train synthetic-log --out run --epochs 1")["ending"] == "finished"
    scores = answer("evaluate run synthetic-log")
    assert scores["log_likelihood"] > scores["baselines"]["poisson"]["log_likelihood"]
    assert answer("forecast run synthetic-log --days 1 --futures 20")["windows"][0]["count"]["median"] > 0
    assert answer("evaluate california ridgecrest-2019")["events"] == 829


@pytest.mark.usefixtures("installed")
def test_the_dashboard_trains_from_the_wheel(tmp_path):
    port = free_port()
    with browsing(port) as tab, serving([*NEXTPP, "app"], port, tmp_path):
        tab.open()
        assert len(tab.chart("glance")[0]) == 18
        tab.open("train?data=synthetic-aftershocks")
        tab.fill("Epochs", "1")
        tab.click("Train")
        tab.sees("Finished after epoch 1")
        tab.go("Intensity")
        assert min(tab.chart("intensity")[0]) > 0
        assert not is_listening("127.0.0.2", port), "a server on every interface would answer here too"
        assert tab.outside_requests == [], "the browser is what sends usage statistics"


def test_it_installs_from_a_git_address(tmp_path):
    """This takes the last commit, so it fails on a file that the package needs and git does not hold."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--no-compile"]
    target = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", target, f"git+{ROOT.as_uri()}"], check=True
    )
    command = [target / "bin" / "nextpp", "evaluate", "california", "ridgecrest-2019", "--json"]
    scores = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(target)})
    assert json.loads(scores)["events"] == 829
    assert (target / "nextpp" / "_dashboard" / "app" / ".streamlit" / "config.toml").exists()


@pytest.mark.parametrize("folder", [".", "app"])
def test_each_config_is_private(folder):
    config = tomllib.loads((ROOT / folder / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert config["browser"]["gatherUsageStats"] is False
