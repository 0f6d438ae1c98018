"""Formats other than plain delimited text, merging, exports and the limits."""

import csv
import gzip
import io
import json
import lzma
import warnings
from pathlib import Path

import obspy
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from obspy.io.quakeml.core import _validate
from pandas.testing import assert_frame_equal

import nextpp
from nextpp import NextppError
from nextpp.cli.main import commands
from nextpp.runs.datasets import Dataset
from tests import samples
from tests.archives import zipped
from tests.fdsn_server import quakeml
from tests.needs import shared_data

CORE = ["time", "magnitude", "latitude", "longitude"]
FRAME = samples.quakes(40)


def read_bytes(content, **options):
    return nextpp.read(io.BytesIO(content), **options)


def test_every_agency_file_gives_its_known_values():
    for name, expected in json.loads(shared_data("formats/expected.json").read_text("utf-8")).items():
        result = CliRunner().invoke(
            commands, ["inspect", str(shared_data(f"formats/{name}")), *expected["options"], "--json"]
        )
        summary = json.loads(result.stdout)
        for key in {"rows_read", "first_time", "last_time", "max_magnitude", "sequences"} & set(expected):
            assert summary[key] == expected[key], name
        assert summary["events"] + sum(summary["dropped"].values()) == summary["rows_read"], name


def csv_file(frame=FRAME):
    return frame.to_csv(index=False).encode()


def workbook(change=lambda sheet: None):
    """Notes first, then the events on two sheets, under a title and with typed date and time cells."""
    book = openpyxl.Workbook()
    book.active.append(["Notes", "about the data"])
    for part in (FRAME[:10], FRAME[10:]):
        sheet = book.create_sheet()
        for row in (["Earthquakes"], [], [None, "Date", "Time", "Lat", "Lon", "Mag"]):
            sheet.append(row)
        for time, *numbers in part.itertuples(index=False):
            sheet.append([None, time.date(), time.time(), *numbers])
    change(sheet)
    book.save(output := io.BytesIO())
    return output.getvalue()


def geojson():
    features = [
        {
            "type": "Feature",
            "properties": {"mag": row.mag, "time": row.time.value // 10**6},
            "geometry": {"coordinates": [row.longitude, row.latitude, 5]},
        }
        for row in FRAME.itertuples()
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def written_by_obspy(name):
    def write():
        catalog = obspy.read_events(io.BytesIO(quakeml(FRAME)), "QUAKEML")
        path = Path("events")
        with warnings.catch_warnings(action="ignore"):
            catalog.write(str(path), name)
        return path.read_bytes()

    return write


WRITERS = {
    "gzip": lambda: gzip.compress(csv_file()),
    "zip": lambda: zipped({"a/1.csv": csv_file(FRAME[:9]), "a/2.csv": csv_file(FRAME[9:]), "README.txt": "Hello"}),
    "archives in an archive": lambda: gzip.compress(zipped({"a.csv.gz": gzip.compress(csv_file())})),
    "zipped excel": lambda: zipped({"a.xlsx": workbook()}),
    "parquet": lambda: FRAME.set_index("time").to_parquet(),
    "excel": workbook,
    "geojson": geojson,
    "json lines": lambda: FRAME.to_json(orient="records", lines=True, date_format="iso").encode(),
    "json lines from an old Mac": lambda: WRITERS["json lines"]().replace(b"\n", b"\r"),
    "parquet with a bare index": lambda: (
        FRAME.set_index("time").rename_axis(None).assign(a=[[1]] * len(FRAME)).to_parquet()
    ),
    "wrapped json": lambda: (
        b'{"count": 1, "results": %s}' % FRAME.to_json(orient="records", date_format="iso").encode()
    ),
    "quakeml": lambda: quakeml(FRAME),
    "gzipped quakeml": lambda: gzip.compress(quakeml(FRAME)),
    **{name: written_by_obspy(name) for name in ("QUAKEML", "SCML", "ZMAP", "EVENTTXT", "CSV", "CSZ")},
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_events_whatever_the_files_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    events = read_bytes(WRITERS[name]())
    assert_frame_equal(events.table[CORE], nextpp.read(FRAME).table[CORE])


@pytest.mark.parametrize(
    "sample",
    [
        "ndk/tests/data/multiple_events.ndk",
        "nordic/tests/data/select.out",
        "cmtsolution/tests/data/CMTSOLUTION",
        "nied/tests/data/FNETMTCATALOG",
        "iaspei/tests/data/19670130012028.isf",
        "gse2/tests/data/bulletin/gse_2.0_2_events.txt",
        "hypodd/tests/data/example.pha",
        "nlloc/tests/data/nlloc.hyp",
        "pde/tests/data/mchedr.dat",
        "quakeml/tests/data/neries_events.xml",
        "quakeml/tests/data/preferred.xml",
        "quakeml/tests/data/iris_events.xml",
    ],
)
def test_obspys_own_samples_read_as_obspy_reads_them(sample):
    path = Path(obspy.__file__).parent / "io" / sample
    with warnings.catch_warnings(action="ignore"):
        catalog = obspy.read_events(path)
    sized = [event for event in catalog if event.magnitudes]
    if not sized:
        with pytest.raises(NextppError, match="no readable magnitude"):
            nextpp.read(path)
        return
    origins = [event.preferred_origin() or event.origins[0] for event in sized]
    expected = sorted(
        (origin.time.timestamp, (event.preferred_magnitude() or event.magnitudes[0]).mag, origin.depth / 1_000)
        for event, origin in zip(sized, origins, strict=True)
    )
    for events in (nextpp.read(path), nextpp.read(catalog)):
        assert_allclose(
            list(zip(events.times * 86_400, events.table["magnitude"], events.table["depth_km"], strict=True)),
            expected,
            rtol=0,
            atol=1e-5,
        )


def test_one_bad_quakeml_event_costs_only_itself():
    frame = FRAME.assign(type="strange new kind")
    frame.loc[2, "mag"] = float("nan")
    events = read_bytes(quakeml(frame))
    assert len(events) == len(FRAME) - 1
    assert events.report.notices == ("Left out for want of a readable magnitude: event 3.",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: quakeml(FRAME)[:-200], "damaged or cut short"),
        (lambda: quakeml(FRAME).replace(b"?><q", b'?><!DOCTYPE q [<!ENTITY a "b">]><q'), "DOCTYPE"),
        (lambda: b"<?xml version='1.0'?><stations/>", "not a catalog"),
        (lambda: b"<!DOCTYPE html><html><body>Not found</body></html>", "web page"),
        (lambda: gzip.compress(csv_file())[:-30], "cut short"),
        (lambda: FRAME.to_parquet()[:-30], "cut short"),
        (lambda: workbook()[:-30], "cut short"),
        (lambda: geojson()[:-30], "cut short"),
        (lambda: bytes(range(256)) * 9, "not a text file"),
        (lambda: b"```json\n" + geojson() + b"\n```", "JSON is damaged.*line 1"),
        (lambda: b'{"time": 1}\n\n{"time": 2}\n{"time": 3,}\n', "JSON is damaged.*line 4"),
        (lambda: b"<?xml version='1.0'?><quakeml a=b>", "XML is damaged"),
        (lambda: lzma.compress(csv_file()), "Unpack this one"),
        (lambda: zipped({"a.csv": csv_file(), "b.csv": csv_file()}).replace(b"b.csv", b"a.csv"), "two files of one"),
        (lambda: zipped({"a.csv": csv_file(), "b.csv": "time,mark\n1,a\n"}), "Cannot merge 'b.csv'"),
        (lambda: zipped({"a.csv": csv_file(), "b.csv": "x,y\n1,2\n"}), "In 'b.csv': No column"),
    ],
)
def test_a_damaged_or_foreign_file_gets_a_plain_message(content, message):
    with pytest.raises(NextppError, match=message):
        read_bytes(content())


def test_an_upload_over_the_limit_is_pointed_to_the_command_line_packed_or_not():
    large = bytes(201 * 2**20)
    for content in (large, gzip.compress(large, 1)):
        with pytest.raises(NextppError, match=r"limit of 200 MB.*command line"):
            Dataset.upload([("a", content)]).read()


def test_overlapping_files_of_different_formats_merge_without_repeats(tmp_path):
    (tmp_path / "early.csv").write_bytes(csv_file(FRAME[:20]))
    (tmp_path / "late.xml").write_bytes(quakeml(FRAME[15:]))
    for data in (tmp_path, sorted(tmp_path.iterdir())):
        events = nextpp.read(data)
        assert_frame_equal(events.table[CORE], nextpp.read(FRAME).table[CORE])
        assert events.report.dropped == {"repeated in another file": 5}


def test_two_agencies_reports_of_one_earthquake_count_once_and_real_neighbours_twice():
    twin = FRAME[:1].assign(time=FRAME["time"] + pd.Timedelta(seconds=2))
    ours = pd.concat([FRAME, twin])
    theirs = ours.assign(time=ours["time"] - pd.Timedelta(seconds=0.4), latitude=ours["latitude"] + 0.03)
    events = nextpp.read([ours, theirs])
    assert_frame_equal(events.table[CORE], nextpp.read(ours).table[CORE])
    assert events.report.dropped == {"also reported in an earlier file": len(ours)}
    # One catalog in two files, with a pair of neighbours within the first and a pair across them.
    last_twin = FRAME[-1:].assign(time=FRAME["time"] + pd.Timedelta(seconds=2))
    assert len(nextpp.read([ours, last_twin])) == len(FRAME) + 2


def test_an_event_that_two_files_give_with_one_id_is_kept_once():
    named = FRAME.assign(id=FRAME.index)
    events = nextpp.read([named[:20], named[15:]])
    assert (len(events), events.report.dropped) == (len(FRAME), {"replaced by a later row with the same id": 5})


@pytest.mark.parametrize("name", ["out.csv", "out.xml"])
def test_an_export_reads_back_the_same_and_keeps_close_times_apart(tmp_path, name):
    events = samples.read_text(
        "time,latitude,longitude,depth,mag,magType,id,place,type\n"
        '1107-02-12T21:57:17.10,1.5,-2.25,3.001,4.5,ml,a1,"=Zürich, <CH> & co",earthquake\n'
        "1107-02-12T21:57:17.84,1.5,-2.25,,-0.5,,a2,,earthquake\n"
    )
    nextpp.export(events, tmp_path / name)
    columns = [*CORE, "depth_km", "magnitude_type", "id", "place", "event_type"]
    assert_frame_equal(nextpp.read(tmp_path / name).table[columns], events.table[columns])
    assert events.table["time"].diff()[1] == pd.Timedelta(milliseconds=740)


def test_exported_quakeml_is_valid_and_obspy_reads_it(tmp_path):
    nextpp.export(nextpp.read(FRAME.assign(depth=7.5, type="eq")), tmp_path / "out.xml")
    assert _validate(str(tmp_path / "out.xml"))
    catalog = obspy.read_events(tmp_path / "out.xml")
    assert [event.preferred_magnitude().mag for event in catalog] == FRAME["mag"].tolist()
    assert (catalog[0].preferred_origin().depth, catalog[0].event_type) == (7_500, "earthquake")


def test_exported_text_is_no_formula_in_a_spreadsheet(tmp_path):
    marks = ["=1+1", "+cmd", "-x", "@sum", "-5"]
    events = nextpp.read(pd.DataFrame({"time": range(-1, 4), "mark": marks, "case": "=a"}))
    nextpp.export(events, tmp_path / "out.csv")
    rows = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1] == ["-1.0", "'=1+1", "'=a"]
    assert [row[1] for row in rows[2:]] == ["'+cmd", "'-x", "'@sum", "-5"]
    assert_frame_equal(nextpp.read(tmp_path / "out.csv").table, events.table)
    with pytest.raises(NextppError, match="as CSV"):
        nextpp.export(events, tmp_path / "out.xml")
    with pytest.raises(NextppError, match=r"not written as \.xlsx"):
        nextpp.export(events, tmp_path / "out.xlsx")


def test_sheets_that_differ_a_little_are_all_read_and_the_others_are_named():
    def change(sheet):
        sheet["B3"], sheet["G3"] = "DATE", "Note"
        sheet.parent.worksheets[0].append(["Made by", "a script"])

    events = read_bytes(workbook(change))
    assert len(events) == len(FRAME)
    assert "not read: 'Sheet'" in events.report.notices[0]


def test_a_quiet_months_file_does_not_block_a_merge():
    events = read_bytes(zipped({"a.csv": csv_file(FRAME[:0]), "b.csv": csv_file()}))
    assert (len(events), events.report.notices) == (len(FRAME), ("Files with no events were skipped: 'a.csv'.",))
