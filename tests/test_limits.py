"""Just at a limit works, and past it there is a refusal that names it, within bounded memory."""

import gzip
import io
import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import nextpp
from nextpp.limits import LimitError
from tests import samples
from tests.archives import sheet_of, zipped
from tests.bombs import BOMBS
from tests.fdsn_server import quakeml
from tests.fuzzing import named


@pytest.fixture(scope="module")
def outcomes():
    pytest.importorskip("resource")
    run = subprocess.run(
        [sys.executable, "-m", "tests.bombs"],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system"},  # the others reserve memory that they do not use
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stderr) == (0, ""), run.stdout
    return dict(line.split(": ", 1) for line in run.stdout.splitlines())


@pytest.mark.parametrize("name", BOMBS)
def test_a_huge_file_is_refused_or_read_in_bounded_memory(outcomes, name):
    assert BOMBS[name][1] in outcomes[name]


WRITERS = {
    "a.csv": lambda frame: frame.to_csv(index=False).encode(),
    "a.gz": lambda frame: gzip.compress(frame.to_csv().encode()),
    "a.zip": lambda frame: zipped({"a.csv": frame[:9].to_csv(), "b.csv": frame[9:].to_csv()}),
    "a.json": lambda frame: frame.to_json(orient="records", date_format="iso").encode(),
    "a.xml": quakeml,
    "a.parquet": pd.DataFrame.to_parquet,
    "a.xlsx": lambda frame: sheet_of(frame.astype(str)),
    "a.pkl": lambda frame: pickle.dumps([[{"time_since_start": row, "type_event": 0} for row in range(len(frame))]]),
}


@pytest.mark.parametrize("name", WRITERS)
def test_the_limit_on_events_is_exact_in_every_format(name, monkeypatch):
    monkeypatch.setattr("nextpp.limits.MAX_EVENTS", 20)
    frame = samples.quakes(120)
    assert len(nextpp.read(named(name, WRITERS[name](frame[:20])))) == 20
    with pytest.raises(LimitError, match="limit of 20 events"):
        nextpp.read(named(name, WRITERS[name](frame[:21])))


@pytest.mark.parametrize(
    ("limit", "what", "write"),
    [
        (1_000, "marks", lambda count: "time,mark\n" + "".join(f"{row},m{row}\n" for row in range(count))),
        (1_000, "marks", lambda count: json.dumps({"time_since_start": [0], "type_event": [count - 1]})),
        (2_000, "columns", lambda count: "time,mark" + ",x" * (count - 2) + "\n2020-01-01,a" + ",1" * (count - 2)),
    ],
)
def test_the_limits_on_marks_and_columns_are_exact(limit, what, write):
    assert len(nextpp.read(io.StringIO(write(limit))))
    with pytest.raises(LimitError, match=f"limit of {limit:,} {what}"):
        nextpp.read(io.StringIO(write(limit + 1)))


def test_packed_files_share_one_limit_on_size(monkeypatch):
    from nextpp.runs.datasets import Dataset

    monkeypatch.setattr("nextpp.runs.datasets.MAX_UPLOAD_MB", 1)
    half = b'{"time": 1, "mark": "a"}'.ljust(2**19)
    assert len(Dataset.upload([("a", gzip.compress(half)), ("b", zipped({"b": half}))]).read())
    with pytest.raises(LimitError, match="limit of 1 MB"):
        Dataset.upload([("a", gzip.compress(half)), ("b", zipped({"b": half + b" "}))]).read()
