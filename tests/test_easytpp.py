import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import nextpp
from nextpp import NextppError
from nextpp.sources.unpickling import load_plain
from tests.needs import shared_data

SPLITS = {
    "train": [([0.0, 1.5, 1.5], [2, 1, 0]), ([], [])],
    "dev": [([0.0, 2.0], [1, 1])],
    "test": [([0.0, 4.0], [0, 2])],
}


def records(sequences):
    return [{"dim_process": 4, "time_since_start": times, "type_event": marks} for times, marks in sequences]


def event_lists(sequences):
    return [
        [
            {"time_since_start": np.float32(time), "type_event": np.float64(mark)}
            for time, mark in zip(*each, strict=True)
        ]
        for each in sequences
    ]


WRITERS = {
    "json": lambda name, sequences: json.dumps(records(sequences), indent=1).encode(),
    "jsonl": lambda name, sequences: "\n".join(map(json.dumps, records(sequences))).encode(),
    "pkl": lambda name, sequences: pickle.dumps({"dim_process": np.int64(4), name: event_lists(sequences)}),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_gives_the_same_splits(tmp_path, suffix):
    for name, sequences in SPLITS.items():
        (tmp_path / f"{name}.{suffix}").write_bytes(WRITERS[suffix](name, sequences))
    events = nextpp.read(tmp_path)
    parts = {part: (rows["time"].tolist(), "".join(rows["mark"])) for part, rows in events.table.groupby("part")}
    assert parts == {"train": ([0, 1.5, 1.5], "210"), "validation": ([0, 2], "11"), "test": ([0, 4], "02")}
    assert events.summary()["marks"] == 4
    assert "no events were skipped: 1" in events.report.notices[0]


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_numpy_numbers_come_out_as_plain_ones(protocol):
    values = {"scalar": np.int32(3), "array": np.array([1.5, 2.5], ">f4"), "empty": np.empty(0)}
    assert load_plain(pickle.dumps(values, protocol)) == {"scalar": 3, "array": [1.5, 2.5], "empty": []}


def test_a_pickle_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    for hidden in (Trap(), np.array([Trap()], object)):
        (tmp_path / "train.pkl").write_bytes(pickle.dumps({"train": hidden}))
        with pytest.raises(NextppError, match="accepted"):
            nextpp.read(tmp_path / "train.pkl")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pkl", pickle.dumps({"train": []})[:-3], "cut short"),
        ("a.json", b"{]", "damaged"),
        ("a.json", b'[{"time_since_start": [0, 1], "type_event": [0]}]', "does not hold"),
        ("a.json", b'[{"time_since_start": [0, 1], "type_event": [0, 0.5]}]', "whole number"),
        ("a.json", b'[{"time_since_start": [0], "type_event": [999999999999]}]', "limit of 1,000 marks"),
        ("a.json", b"[]", "no events"),
    ],
)
def test_a_bad_file_gets_a_plain_message(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(NextppError, match=message):
        nextpp.read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "tokens"), [("earthquake", [49_363, 6_612, 14_748]), ("taxi", [51_854, 7_404, 14_820])]
)
def test_benchmarks_have_the_token_counts_of_the_papers_table_1(name, tokens):
    assert nextpp.read(shared_data(f"benchmarks/{name}")).table["part"].value_counts(sort=False).tolist() == tokens
