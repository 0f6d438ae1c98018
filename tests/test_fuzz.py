"""Damaged and generated input is read, cleaned, exported and prepared for training, or else refused by name."""

import io
import json
import pickle
from datetime import datetime, timedelta, timezone
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import nextpp
from nextpp import NextppError
from tests import samples
from tests.fuzzing import ODD, damaged, files, follow, named, odd_frame, odd_options

KEYS = ["time", "mag", "mark", "case", "id", "type", "features", "properties", "geometry", "coordinates", "\ud800"]
KEYS += ["train", "dev", "dim_process", "time_since_start", "type_event"]
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*ODD, "\ud800", 10**400])
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)
NUMBERS = st.integers(0, 9) | st.floats(-5, 5) | VALUES
RECORD = st.fixed_dictionaries({"time": NUMBERS, "mag": NUMBERS}) | st.fixed_dictionaries(
    {"time": NUMBERS, "mark": VALUES}, optional={"case": VALUES}
)
FEATURE = st.fixed_dictionaries(
    {"properties": RECORD | VALUES, "geometry": st.fixed_dictionaries({"coordinates": VALUES}) | VALUES},
    optional={"id": VALUES},
)
SEQUENCE = st.fixed_dictionaries(
    dict.fromkeys(KEYS[-2:], st.lists(NUMBERS, min_size=2, max_size=2) | VALUES), optional={"dim_process": NUMBERS}
)
DOCUMENTS = st.one_of(
    VALUES,
    st.lists(RECORD, max_size=4),
    st.fixed_dictionaries({"features": st.lists(FEATURE, max_size=3)}),
    st.lists(SEQUENCE, max_size=3),
    st.fixed_dictionaries({"train": st.lists(SEQUENCE, max_size=2), "dev": VALUES}),
)


@pytest.mark.parametrize("name", files())
def test_a_damaged_file_or_odd_options(name):
    content, random = files()[name], Random(name)
    assert len(nextpp.read(named(name, content))) >= 36
    follow(named(name, damaged(content, random)))
    follow(named(name, content), **odd_options(random))


@pytest.mark.parametrize("seed", range(10))
def test_an_odd_frame(seed):
    follow(odd_frame(Random(seed)))


@given(DOCUMENTS)
def test_any_json_or_pickle(document):
    follow(named("a.json", json.dumps(document).encode()))
    follow(named("a.pkl", pickle.dumps(document)))


SHAPES = st.fixed_dictionaries(
    {
        "rows": st.sampled_from([2, 35, 80, 600]),
        "origin": st.sampled_from([0, -5, 1.6e9, 1e17, -1e29]),
        "gaps": st.lists(
            st.sampled_from([0, 1e-300, 1e-12, 0.001, 0.1, 1, 86_400, 1e12, 1e27]), min_size=1, max_size=3
        ),
        "sizes": st.lists(st.sampled_from([-8, 0, 1e-9, 2.4999999, 2.5, 2.7, 2.9, 3.1, 9.89]), min_size=1, max_size=4),
        "places": st.lists(st.sampled_from([-90, 0, 36, 90, None]), min_size=1, max_size=2),
        "sequences": st.sampled_from([1, 2, 12]),
        "kind": st.sampled_from(["mag", "mark"]),
        "seed": st.integers(0, 9),
    }
)


LONE = {"places": [0], "sequences": 1, "kind": "mag", "seed": 0}


def shaped(rows, origin, gaps, sizes, places, sequences, kind, seed):
    def draw(values):
        return np.random.default_rng([seed, len(values)]).choice(np.array(values, float), rows)

    columns = {"time": origin + draw(gaps).cumsum(), kind: draw(sizes), "case": draw(range(sequences))}
    return pd.DataFrame(columns | {"lat": draw(places), "lon": 2 * draw(places)[::-1]})


@settings(max_examples=12)
@given(SHAPES)
@example({"rows": 80, "origin": 0, "gaps": [1, 0, 1e-300], "sizes": [2.5, 2.7]} | LONE)
@example({"rows": 35, "origin": 0, "gaps": [1e27, 1e-300, 1e-300], "sizes": [3]} | LONE)
def test_degenerate_times_sizes_and_places(shape):
    follow(shaped(**shape))


def test_the_cut_at_completeness_never_lies_above_every_event():
    events = nextpp.read(pd.DataFrame({"time": range(300), "mag": [1, 3, 3] * 100}))
    assert nextpp.inspect(events).facts.mc == 3


def test_magnitudes_that_differ_by_rounding_error_alone_give_no_b_value():
    events = follow(pd.DataFrame({"time": range(6), "mag": [2.5, 2.4999999, 2.5, 2.5, 2.5, 2.5]}))
    assert nextpp.inspect(events).facts.aki_utsu is None


@settings(max_examples=15)
@given(
    st.lists(st.datetimes(datetime(1700, 1, 1), datetime(2200, 1, 1)), max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m-%d-%Y", "%d. %m. %Y", "%Y.%m.%d", "%d %B %Y", "%b %d, %Y"]),
    st.sampled_from([" ", "  ", ", ", " - "]),
    st.sampled_from(["%H:%M:%S.%f", "%I:%M:%S.%f %p"]),
    st.sampled_from(["%z", " %z", " %Z"]),
    st.integers(-48, 56),
)
def test_a_written_instant_is_read_exactly(times, day, between, clock, zone, quarters):
    offset = timezone(timedelta(minutes=15 * quarters))
    instants = [time.replace(tzinfo=offset) for time in (datetime(1999, 12, 31, 23), *times)]
    frame = pd.DataFrame({"time": [each.strftime(day + between + clock + zone) for each in instants], "mark": "a"})
    assert nextpp.read(frame).table["time"].tolist() == sorted(instants)


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_reply_from_a_service(service, seed):
    service.events = samples.quakes(20)
    service.faults = [lambda body: damaged(body, Random(seed))] * 9
    try:
        events = nextpp.fetch("2020-01-01", "2020-02-01")
    except NextppError as error:
        assert service.url in str(error) or "readable" in str(error) or "match" in str(error)
    else:
        assert len(events) >= len(service.events) - 5


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("2020-01-01,3\n2020-01-02,3\n2020-01-03,3.5٣", 2),
        ("2020-01-01,3\n2020-01-02,3\n9999-12-31 23:59:60-12:00,3", 2),
        ("".join(f"15778522491{row},3\n" for row in range(10, 30)) + "1585166734497492,3", 20),
        ("13/01/2020,3\n14/01/2020,3\n٣/01/2020,3", 2),
        ("1,3\n2,3\n3,3\n1e308,3\n-1e308,3", 3),
    ],
)
def test_a_value_that_cannot_be_used_costs_only_its_row(rows, kept):
    events = follow(io.StringIO(f"time,mag\n{rows}"))
    assert (len(events), len(events.report.notices)) == (kept, 1)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (pd.DataFrame({"time": [1], "mark": [b"\xff"]}), {}, "'mark' holds values that are not valid text"),
        (pd.DataFrame({"Time (UTC+99)": ["2020-01-01"], "mag": 3}), {}, "no real time zone"),
        (io.StringIO('{"time_since_start": [0], "type_event": [0]}'), {"time_unit": "epoch-seconds"}, "plain"),
        (pd.DataFrame({"time": [1], "mag": 3}), {"mc": "x"}, "finite number"),
        (pd.DataFrame({"time": [1], "mag": 3}), {"region": 5}, "four numbers"),
    ],
)
def test_odd_values_are_refused_by_name(data, options, message):
    with pytest.raises(NextppError, match=message):
        nextpp.read(data, **options)


def test_a_blank_day_of_the_year_costs_only_its_row_in_any_century():
    events = follow(io.StringIO("year,jday,hour,mag\n1356,292,22,6\n1357,,1,5\n"))
    assert events.table["time"].tolist() == [pd.Timestamp("1356-10-18T22:00Z")]


def test_half_an_emoji_in_json_costs_only_itself():
    content = json.dumps([{"time": 1, "mark": "a\ud83d"}, {"time": 2, "mark": "\\ud83d \U0001f600"}])
    assert follow(io.StringIO(content)).table["mark"].tolist() == ["a?", "\\ud83d \U0001f600"]


def test_a_log_with_places_and_depths_reads_back_from_its_export():
    assert (
        follow(pd.DataFrame({"time": [1, 2], "kind": ["a\0", "a\u200b"], "lat": 1, "lon": 2})).summary()["marks"] == 1
    )
    assert not follow(pd.DataFrame({"time": [1], "mark": "a", "lat": 1, "lon": 2, "depth": 3})).seismic
