import os

import pytest
import torch
from hypothesis import settings

import nextpp
from tests import samples
from tests.fdsn_server import FdsnServer
from tests.needs import free_port

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)  # the models here are too small to gain from more
os.environ["OMP_NUM_THREADS"] = "1"  # nor do the servers and workers that tests start compete for cores


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("NEXTPP_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("NEXTPP_USGS_URL", f"http://127.0.0.1:{free_port()}")  # no test may reach the real service
    return tmp_path / "home"


@pytest.fixture
def service(monkeypatch):
    """An FDSN service on loopback, in place of USGS, with nothing in it yet."""
    monkeypatch.setattr("nextpp.sources.fdsn.RETRY_SECONDS", (0, 0))
    with FdsnServer() as server:
        monkeypatch.setenv("NEXTPP_USGS_URL", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


@pytest.fixture(scope="module")
def usgs():
    """The same for a module's shared dashboard."""
    with FdsnServer() as server:
        yield server


@pytest.fixture(scope="module")
def dashboard(usgs, tmp_path_factory):
    from tests.dashboard import visiting  # machines that run only the GPU tests lack Playwright

    folder = tmp_path_factory.mktemp("dashboard")
    with visiting(folder, usgs.url) as first:
        yield first, folder


@pytest.fixture
def tab(dashboard, home, monkeypatch):
    """A tab on the module's dashboard, whose stored data the test shares. It must ask for nothing from outside."""
    from tests.dashboard import assert_clean_logs

    first, folder = dashboard
    monkeypatch.setenv("NEXTPP_HOME", str(folder / "home"))
    yield first
    assert first.outside_requests == []
    assert_clean_logs(folder)


@pytest.fixture(scope="session")
def quakes():
    return nextpp.read(samples.quakes())


@pytest.fixture(scope="session")
def quake_model(quakes):
    return nextpp.fit(quakes, epochs=3, device="cpu")


@pytest.fixture(scope="session")
def log_model():
    return nextpp.fit(nextpp.read(samples.log()), epochs=2, device="cpu")


@pytest.fixture(scope="session", params=["default", "paper"])
def model(request, quakes):
    """Each preset, with its weights shaken, so that every part of the network has a strong say in the results."""
    shaken = nextpp.fit(quakes, preset=request.param, epochs=1, layers=2, window=8, device="cpu")
    generator = torch.Generator().manual_seed(0)
    for parameter in shaken.network.parameters():
        parameter += torch.randn(parameter.shape, generator=generator) * (0.1 if request.param == "default" else 0.02)
    return shaken


@pytest.fixture(scope="session")
def view(quakes):
    return {"start": quakes.table["time"][samples.FIRST], "count": samples.COUNT}
