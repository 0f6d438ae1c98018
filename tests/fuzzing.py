"""Valid files of every kind, ways to damage them, and what must hold for whatever comes of that."""

import gzip
import io
import json
import pickle
import re
import warnings
import zipfile
from contextlib import suppress
from functools import cache

import numpy as np
import obspy  # noqa: F401  (its import warns, and warnings fail a case)
import pandas as pd

import nextpp
from nextpp import NextppError
from nextpp.events.description import describe
from nextpp.sources.export import can_write_quakeml, csv_bytes, quakeml_bytes
from tests import samples
from tests.archives import sheet_of, zipped
from tests.fdsn_server import quakeml

ODD = [
    *("", " ", "-", ".", ",", '"', "'", "#", "\n", "\t", "\0", "\x1b[2J", "\ufeff", "\uffff", "\u202e", "\xa0", "é"),
    *("0", "-0", "-1", "60", "99", "1e308", "-1e308", "1e-320", "1e999", "9" * 19, "9" * 400, "0x1F", "1,234", "1.2.3"),
    *("nan", "inf", "NaT", "None", "null", "true", "[]", "{}", "[[1]]", '{"a":1}', "٣", "²", "１２", "½", "M", "N"),
    *("0000-00-00", "0001-01-01T00:00:00+14:00", "9999-12-31T24:00:00", "9999-12-31 23:59:60-12:00", "2020-02-30"),
    *("13/13/2020", "1/2/3", "25:61", "12:00 PM", "Jan", "1 Jan 20", "UTC+99", "+25:00", " PST", " XYZT", "Asia/Tokyo"),
    *(
        "2020-01-01T00:00:00.123456789123Z",
        "1500-01-01T00:00:00.123456789",
        "20200101",
        "91°61′N",
        "1e18",
        "-62135596801",
    ),
    *("time", "mag", "date", "year", "hour", "mark", "id", "sequence", "timezone", "Time (UTC+99)", "lat", "updated"),
    *("=1+1", "<b>", "&amp;", "../x", "%s", "\\1", "(rare marks)"),
]
OPTIONS = {
    **{f"{role}_column": ["time", "mag", "none", "latitude", "mark", "Date", "id", ""] for role in ("time", "date")},
    **{f"{role}_column": ["time", "mag", "none", "place", "mark", "id"] for role in ("magnitude", "mark", "sequence")},
    **{f"{role}_column": ["time", "mag", "none", "place"] for role in ("latitude", "longitude", "depth", "type")},
    "encoding": ["utf-16", "cp1252", "utf-7", "rot13", "idna", "unicode_escape", "nonesuch", "", "\0"],
    "time_format": ["%Y", "%H:%M", "%d/%m/%Y %H:%M:%S", "%", "%Q", "%Y%Y", "%z", "%Z", "mixed", "", "%s", "(", "%G"],
    "timezone": ["Asia/Tokyo", "America/Sao_Paulo", "-08:00", "+14:59", "UTC", "Etc", "../x", "", "Factory"],
    "date_order": ["dmy", "mdy", "ymd", "x"],
    "time_unit": ["ms", "s", "d", "epoch-seconds", "epoch-milliseconds", "y"],
    "keep_all_types": [True],
    "drop_near_duplicates": [True],
    **{name: ["2020-01-20", "5", "1e999", "0001", "9999-12-31", "", "now", "NaT"] for name in ("start", "end")},
    "region": ["-119,-117,35,37", "170,-170,-90,90", "0,0,0,1", "nan,1,2,3", "", 5],
    "circle": ["36,-118,50", "90,360,1e300", "1,2", 5],
    **{name: [3, 2.55, -1e300, 1e300, 9, "3", "x"] for name in ("mc", "max_magnitude", "min_depth", "max_depth")},
}


@cache
def frames():
    """The same 40 earthquakes with their times written in several ways, and two logs."""
    quakes = samples.quakes(120)[:40].assign(depth=7.5, id=[f"ci{row}" for row in range(40)], place="Anza, CA")
    times, rest = quakes["time"].dt, quakes.drop(columns="time")
    written = [
        {"time": times.strftime("%Y-%m-%dT%H:%M:%S.%fZ"), "updated": "2021-01-01T00:00:00Z", "type": "earthquake"},
        {"Date": times.strftime("%d/%m/%Y"), "Time": times.strftime("%H:%M:%S"), "timezone": "Europe/Rome"},
        {"Date": times.strftime("%Y%m%d"), "Time": times.strftime("%H%M%S")},
        {part: getattr(times, part) for part in ("year", "month", "day", "hour", "minute", "second")},
        {"year": times.year, "jday": times.day_of_year, "hour": times.hour, "lat_min": 3, "NS": "N", "Mw": 4},
        {"time": times.strftime("%d %b %Y %I:%M:%S %p EST")},
        {"time": times.as_unit("ms").astype("int64")},
        {"decimal_year": 2020 + (times.day_of_year + times.hour / 24) / 366},
    ]
    return [*(pd.DataFrame(each).join(rest) for each in written), samples.log(60)[:40], samples.cases(3)]


@cache
def files():
    """Valid files, by name."""
    usgs, quakes, log = frames()[0], samples.quakes(120)[:40], frames()[-1]
    features = [
        {"type": "Feature", "id": row.id, "properties": {"mag": row.mag, "time": row.time, "place": row.place}}
        | {"geometry": {"coordinates": [row.longitude, row.latitude, 5]}}
        for row in frames()[6].itertuples()
    ]
    sequences = [{"time_since_start": [0, 0.5, 2.25 + row], "type_event": [0, 1, 2]} for row in range(12)]
    events = [[dict(zip(each, pair, strict=True)) for pair in zip(*each.values(), strict=True)] for each in sequences]
    arrays = [{name: np.array(values) for name, values in each.items()} for each in sequences]
    return {
        **{f"{number}.csv": frame.to_csv(index=False).encode() for number, frame in enumerate(frames())},
        "semicolons.csv": b"A title\n\n" + frames()[1].to_csv(index=False, sep=";", decimal=",").encode(),
        "bars.txt": b"#" + usgs.to_csv(index=False, sep="|").encode(),
        "spaced.txt": frames()[1].to_string(index=False).encode(),
        "zmap.dat": frames()[3]
        .reindex(columns=["longitude", "latitude", "year", "month", "day", "mag", "depth", "hour", "minute"])
        .to_csv(index=False, header=False, sep=" ")
        .encode(),
        "hypodd.pha": frames()[3]
        .assign(sign="#", errors="0.1 0.2 0.3", id=range(40))
        .apply(
            "{0.sign} {0.year} {0.month} {0.day} {0.hour} {0.minute} {0.second}.0 {0.latitude} {0.longitude} "
            "{0.depth} {0.mag} {0.errors} {0.id}\n".format,
            axis=1,
        )
        .sum()
        .encode(),
        "a.geojson": json.dumps({"features": features}).encode(),
        "a.json": usgs.to_json(orient="records").encode(),
        "a.jsonl": log.to_json(orient="records", lines=True).encode(),
        "a.xml": quakeml(quakes),
        "a.parquet": quakes.assign(place="Anza").to_parquet(compression=None),
        "a.xlsx": sheet_of(frames()[1]),
        "train.json": json.dumps([each | {"dim_process": 3} for each in sequences]).encode(),
        "train.pkl": pickle.dumps({"dim_process": 3, "train": events, "dev": events}, 2),
        "dev.pkl": pickle.dumps(arrays),
        "a.csv.gz": gzip.compress(usgs.to_csv(index=False).encode(), mtime=0),
        "a.zip": zipped({"1.csv": usgs[:25].to_csv(index=False), "2.xml": quakeml(quakes[20:])}),
    }


def damaged(content, random):
    """With a few bytes, values or lines changed. An archive is mostly damaged inside, past its checksums."""
    if content.startswith(b"PK") and random.random() < 0.7:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = random.choice([*members, max(members, key=lambda each: len(members[each]))])
        return zipped(members | {name: damaged(members[name], random)})
    for _ in range(random.choice([1, 1, 2, 4])):
        start = random.randrange(min(len(content), random.choice([60, 300, 10**9, 10**9])) + 1)
        odd, way = random.choice(ODD).encode(), random.randrange(8)
        word = re.compile(rb"[\w.:+/-]+").search(content, start)
        if way < 3 and word:
            content = content[: word.start()] + odd + content[word.end() :]
        elif way == 3 and word:
            content = content.replace(word[0], odd)
        elif way == 4:
            content = content[:start] + random.randbytes(1) + content[start + 1 :]
        elif way == 5:
            content = content[:start] + odd + content[start:]
        elif way == 6:
            content = content[:start] + content[start + random.choice([1, 9, 200, 10**9]) :]
        else:
            content = content[: start + random.randrange(200)] + content[start:]
    return content


def named(name, content):
    file = io.BytesIO(content)
    file.name = name
    return file


def odd_frame(random):
    """A frame in which a cell, a column, a name or a type has been changed."""
    frame = random.choice(frames()).astype(object)
    for _ in range(random.choice([1, 1, 2, 3])):
        column, way = random.randrange(frame.shape[1]), random.randrange(5)
        value = random.choice([*ODD, *[None, [1], {"a": 1}, b"\xff", "\ud800", 10**30, 1j, True, pd.Timestamp.max] * 3])
        if way < 2:
            frame.isetitem(column, frame.iloc[:, column].astype(object))
            for row in random.sample(range(len(frame)), random.choice([1, 1, 3, len(frame)])):
                frame.iat[row, column] = value
        elif way == 2:
            frame.columns = [random.choice(ODD) if at == column else name for at, name in enumerate(frame.columns)]
        elif way == 3:
            kinds = ["category", "Float32", "Int64", "boolean", "datetime64[ns]", "timedelta64[s]", "period[D]", "S9"]
            with suppress(TypeError, ValueError, OverflowError), warnings.catch_warnings(action="ignore"):
                frame.isetitem(column, frame.iloc[:, column].astype(random.choice([*kinds, "double[pyarrow]"])))
        else:
            frame = frame.iloc[: random.choice([1, 2, 30])].iloc[:, :: random.choice([1, -1])]
            frame = pd.concat([frame] * (3 // len(frame) + 1))
    return frame


def odd_options(random):
    return {name: random.choice(OPTIONS[name]) for name in random.sample(list(OPTIONS), random.choice([1, 1, 2, 3]))}


def follow(data, **options):
    """From reading to the arrays that a model takes. Gives the events, or None if they are refused."""
    with warnings.catch_warnings(action="error"):
        try:
            events = nextpp.read(data, **options)
        except NextppError as error:
            assert 15 < len(str(error).encode()) < 3_000
            return None
        assert len(events) + sum(events.report.dropped.values()) >= events.report.rows_read
        survey = nextpp.inspect(events)
        json.dumps([survey.to_dict(), survey.lines(), events.account], allow_nan=False, ensure_ascii=False).encode()
        if len(events):
            exports = [csv_bytes(events), *([quakeml_bytes(events)] if can_write_quakeml(events) else [])]
            for content in exports:
                _check_export(events, content)
        with suppress(NextppError):
            description = describe(events)
            sequences = description.encode(description.conform(events))
            assert np.isfinite([*sequences.gaps / description.mean_gap, *sequences.magnitudes]).all()
    return events


def _check_export(events, content):
    unit = None if events.dated or events.time_unit == "time units" else events.time_unit
    again = nextpp.read(io.BytesIO(content), keep_all_types=True, time_unit=unit)
    assert np.array_equal(np.sort(again.times), np.sort(events.times))
    mark = "magnitude" if events.seismic else "mark"
    assert sorted(again.table[mark]) == sorted(events.table[mark])
