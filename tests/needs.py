"""Things outside the checkout that some tests need. A missing one skips the test, or fails it under CI."""

import importlib.util
import os
import shutil
import socket
from pathlib import Path
from typing import NoReturn

import pytest

ROOT = Path(__file__).resolve().parents[1]


def _missing(reason: str) -> NoReturn:
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def shared_data(name: str) -> Path:
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        _missing(f"needs ../shared/data/{name}")
    return path


def chromium() -> str:
    return shutil.which("chromium") or shutil.which("chromium-browser") or _missing("needs chromium on PATH")


def easy_tpp() -> None:
    if not importlib.util.find_spec("easy_tpp"):
        _missing("needs easy-tpp: pip install '.[rivals]'")


def dask() -> None:
    if not importlib.util.find_spec("distributed"):
        _missing("needs Dask: pip install '.[cluster]'")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
