"""Generated catalogs, written in every dialect and read back."""

import csv
import io
from datetime import datetime, timedelta
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextpp import NextppError
from tests.samples import read_text

EVENT = st.tuples(
    st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1)).map(
        lambda time: time.replace(microsecond=time.microsecond // 1_000 * 1_000)
    ),
    st.integers(-10, 950).map(lambda hundredths: hundredths / 100),
    st.integers(-89_000, 89_000).map(lambda thousandths: thousandths / 1_000),
    st.integers(-179_000, 179_000).map(lambda thousandths: thousandths / 1_000),
    st.sampled_from(["Anza", "5 km N of Coso, CA", 'the "Geysers"', "a;b|c #1", "Zürich"]),
)
DECISIVE = (datetime(1999, 12, 31, 23, 59, 58, 250_000), 4.25, 1.5, -2.5, "Anza")  # settles the order of day and month
TIMES = {
    "iso": (["time"], lambda t: [f"{t:%Y-%m-%dT%H:%M:%S.%f}Z"]),
    "offset": (["Origin Time"], lambda t: [f"{t + timedelta(hours=5.5):%Y-%m-%d %H:%M:%S.%f}+05:30"]),
    "named zone": (["Time (JST)"], lambda t: [f"{t + timedelta(hours=9):%Y/%m/%d %H:%M:%S.%f}"]),
    "day first": (["datetime"], lambda t: [f"{t:%d.%m.%Y %H:%M:%S.%f}"]),
    "month first": (["timestamp"], lambda t: [f"{t.month}/{t.day}/{t.year} {t:%I:%M:%S.%f %p}"]),
    "worded": (["when"], lambda t: [f"{t:%d %b %Y %H:%M:%S.%f} UTC"]),
    "two columns": (["Date", "Time UTC"], lambda t: [f"{t:%d/%m/%Y}", f"{t:%H:%M:%S.%f}"]),
    "unknown names": (["päivä", "kello"], lambda t: [f"{t:%Y-%m-%d}", f"{t:%H:%M:%S.%f}"]),
    "compact": (["yyyymmdd", "hhmmss"], lambda t: [f"{t:%Y%m%d}", f"{t:%H%M%S.%f}"]),
    "six columns": (
        ["YYYY", "MM", "DD", "HH", "MM", "SS"],
        lambda t: [*map(str, t.timetuple()[:5]), t.second + t.microsecond / 1e6],
    ),
    "epoch": (["time"], lambda t: [str((t - datetime(1970, 1, 1)) // timedelta(milliseconds=1))]),
}


@settings(max_examples=250)
@given(
    events=st.lists(EVENT, max_size=6, unique_by=lambda event: event[0]),
    layout=st.sampled_from(list(TIMES)),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    case=st.sampled_from([str, str.upper, str.lower]),
    padding=st.sampled_from(["", " "]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    above=st.sampled_from([[], [["Events, by time and magnitude"], []], [["# made on 2020-01-01"], ["#"]]]),
    below=st.sampled_from([[], [[]], [[], ["End of report"]]]),
    repeat_header=st.booleans(),
    as_large=st.booleans(),
)
def test_a_catalog_survives_any_dialect(
    events, layout, separator, decimal, case, padding, quoting, newline, encoding, above, below, repeat_header, as_large
):
    events, (names, write_time) = [*events, DECISIVE], TIMES[layout]
    header = [case(name) for name in (*names, "Magnitude", "Latitude", "Longitude", "Place")]
    rows = [[*write_time(time), *rest] for time, *rest in events]
    rows = [[f"{cell:.6f}".replace(".", decimal) if isinstance(cell, float) else cell for cell in row] for row in rows]
    table = [header, *rows[:1], *[header] * repeat_header, *rows[1:]]
    writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator=newline)
    writer.writerows([*above, *([f"{padding}{cell}{padding}" for cell in row] for row in table), *below])

    with mock.patch("nextpp.sources.delimited.LARGE_BYTES", 0 if as_large else 10**9):
        read = read_text(text.getvalue(), encoding)
    assert read.report.dropped == {}
    read.table["time"] = read.table["time"].dt.tz_localize(None)
    assert list(read.table[["time", "magnitude", "latitude", "longitude", "place"]].itertuples(False, None)) == sorted(
        events
    )


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("time,mag", "2016-12-31 23:59:60.5,3", "2017-01-01T00:00:00.5"),
        ("time,mag", "2019-07-06 24:00:00,3", "2019-07-07T00:00:00"),
        ("time,mag", "2019-07-06 12:00:00 UTC+9,3", "2019-07-06T03:00:00"),
        ("time,mag", "2019-07-05 20:19:53 PDT,3", "2019-07-06T03:19:53"),
        ("time,mag", "2019年7月6日 3:19:53,3", "2019-07-06T03:19:53"),
        ("time,mag", '"Sat, 06 Jul 2019 03:19:53 +0200",3', "2019-07-06T01:19:53"),
        ("time,mag", "06-Jul-19 03:19,3", "2019-07-06T03:19:00"),
        ("time,mag", "20190706031953,3", "2019-07-06T03:19:53"),
        ("time,mag", "856-12-22,7.9", "0856-12-22T00:00:00"),
        ("time,mag", "18/10/1356 22:00,6.6", "1356-10-18T22:00:00"),
        ("Time (local),Time (UTC),mag", "2019-07-05 20:19,2019-07-06 03:19,3", "2019-07-06T03:19:00"),
        ("decimal_year,mag", "2020.5,3", "2020-07-02T00:00:00"),
        ("year,month,day,hour,min,sec,mag", "1356,10,18,22,,,6.6", "1356-10-18T22:00:00"),
        ("year,month,day,hour,min,sec,mag", "2016,12,31,23,59,60,3", "2017-01-01T00:00:00"),
        ("year,month,day,time,mag", "2019,Jul,6,03:19:53,3", "2019-07-06T03:19:53"),
        ("date,hour,minute,mag", "2019-07-06,3,19,3", "2019-07-06T03:19:00"),
        ("Year,Month,Day,Time(hhmmss.mm)UTC,Magnitude", "1999,10,16,094644.13,7.1", "1999-10-16T09:46:44.13"),
        ("Año,Mes,Día,Hora,Minuto,Segundo,Magnitud", "2010,2,27,6,34,8,8.8", "2010-02-27T06:34:08"),
        ("Year,Month,Day,HrMn,Sec,mag", "1992,6,28,1157,34.1,7.3", "1992-06-28T11:57:34.1"),
        ("YEAR,MONTH,DAY,UTC,mag", "1992,06,28,115734,7.3", "1992-06-28T11:57:34"),
        ("year,jday,hour,mag", "2019,187,03:19,3", "2019-07-06T03:19:00"),
        ("year,mag", "2020.5,3", "2020-07-02T00:00:00"),
        ("yr,mo,dy,Hour(JST),mag", "66,6,28,9,3", "1966-06-28T00:00:00"),
        ("Date (JST),Time,mag", "2019-07-06,12:19,3", "2019-07-06T03:19:00"),
        ("time,timezone,mag", "2019-07-06 12:19,Asia/Tokyo,3", "2019-07-06T03:19:00"),
        ("date,time,mag", "2019-07-06,15,3\n2019-07-06,1347,3", "2019-07-06T00:15:00"),
        ("date,time,mag", "2019-07-06,03.19.53,3", "2019-07-06T03:19:53"),
        ("date,time,AM/PM,mag", "2019-07-06,02:46:18,PM,3", "2019-07-06T14:46:18"),
        ("date,time,millisecond,mag", "13072019,02:46:18,250,3", "2019-07-13T02:46:18.25"),
        ("Date,Category,Duration", "2023-01-02,Network,01:35:00", "2023-01-02T00:00:00"),
        ("Date,mag", "43652.5,3", "2019-07-06T12:00:00"),
        ("time,mag", "0,3\n1562383193,3\n1562383199,3", "2019-07-06T03:19:53"),
        ("time,mag", "2019-07-06 03-19,3", "2019-07-06T03:19:00"),
        ("time,mag", "22.01.2019 20.36.19,3", "2019-01-22T20:36:19"),
        ("time,mag", "23-JAN-65 03.04.05.000000 PM,3", "1965-01-23T15:04:05"),
        ("when,mark", "[10/Oct/2000:13:55:36 -0700],a", "2000-10-10T20:55:36"),
        ("Created,mark", "23/Jan/24 3:04 PM,a", "2024-01-23T15:04:00"),
        ("when,mark", '"Jan 23, 2024 @ 15:04:05.123",a', "2024-01-23T15:04:05.123"),
        ("when,mark", "Tue Jan 23 15:04:05 EST 2024,a", "2024-01-23T20:04:05"),
        ("when,mark", "Tue Jan 23 2024 15:04:05 GMT+0100 (Central European Standard Time),a", "2024-01-23T14:04:05"),
        (
            "EVENTID,DATE,TIME,AUTHOR,TYPE,MAG",
            "1,2011-03-11,05:46:23.20,ISC,mb,7.0,ISC,MS,8.5",
            "2011-03-11T05:46:23.2",
        ),
        ("time,mag,place", "2019-07-06,3,Trona, CA\n2019-07-07,3,Anza\nSource: USGS, NEIC, Golden, 2020", "2019-07-06"),
        ("DATE TIME LAT LONG MAG", "2020 JAN  1   00 19 31.4  38.1  21.9  2.1", "2020-01-01T00:19:31.4"),
        ("Date Time Mag Event ID", "2019/07/06 03:19:53.04 7.1 38457511", "2019-07-06T03:19:53.04"),
        ("#Fields: date time action", "2019-07-06 03:19:53 GET", "2019-07-06T03:19:53"),
        ("time   mag  place", "2019-07-06 03:19:53  3  Searles Valley", "2019-07-06T03:19:53"),
    ],
)
def test_times_as_catalogs_write_them(header, row, expected):
    assert read_text(f"{header}\n{row}\n").table["time"][0].tz_localize(None) == datetime.fromisoformat(expected)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("lat,lon,depth,mag", "35°30′N,117°15′00″W,12 km,M4.5"),
        ("Lat (°N),Lon (°W),Depth (m),ML", "35.5,117.25,12000,4.5"),
        ("latitud,longitud,profundidad,magnitud", "35.5 N,117.25 W,12,4.5 Ml"),
        ("latitud (º),longitud (º),profundidad (km),magnitud (M)", "35.5,-117.25,12,4.5"),
        ("lat_deg,lat_min,NS,lon_deg,lon_min,EW,Der(km),Local Magnitude", "35,30,N,117,15,W,12,4.5--ML"),
        ("lat,lon,depth,mb,Ms,Mw", "35.5,−117.25,12,4.1,,4.5"),
    ],
)
def test_places_and_sizes_as_catalogs_write_them(header, row):
    table = read_text(f"time,{header}\n2019-07-06,{row}\n").table
    assert table.loc[0, ["latitude", "longitude", "depth_km", "magnitude"]].tolist() == [35.5, -117.25, 12, 4.5]


@pytest.mark.parametrize(
    ("encoding", "marks"),
    [
        ("cp1252", ["Größe geändert", "Prüfung läuft", "Störung behoben"]),
        ("cp1252", ["Créé", "Résolu", "Fermé"]),
        ("cp1251", ["Заявка открыта", "Проверка данных", "Заявка закрыта"]),
        ("shift_jis", ["受付を開始しました", "内容を確認しています", "対応が完了しました"]),
    ],
)
def test_older_encodings(encoding, marks):
    text = "time,mark\n" + "".join(f"{row},{marks[row % 3]}\n" for row in range(30))
    assert read_text(text, encoding).table["mark"].tolist() == marks * 10


@pytest.mark.parametrize(
    ("encoding", "place"),
    [
        *(("cp1252", place) for place in ("Créé", "Señal", "São Paulo", "Forlì", "Tromsø", "Größe", "Cañón del Río")),
        *(("cp1250", "Příbram"), ("cp1251", "Камчатка"), ("cp1253", "Αθήνα"), ("cp932", "福島県沖")),
    ],
)
def test_one_accented_value_among_plain_rows(encoding, place):
    text = "time,mag,place\n" + "2020-01-01T00:00:00,3.1,Anza\n" * 50 + f"2020-01-02T00:00:00,3,{place}\n"
    assert read_text(text, encoding).table["place"].iloc[-1] == place


@pytest.mark.parametrize(
    ("row", "zone", "expected"),
    [
        ("2024-01-23 15:00 PST", "Asia/Manila", "2024-01-23T07:00Z"),
        ("2024-07-23 15:00 PST", "America/Los_Angeles", "2024-07-23T23:00Z"),
        ("2024-01-23 15:00 PST,3\n2024-07-23 15:00 PDT", None, "2024-01-23T23:00Z"),
    ],
)
def test_pst_is_american_only_beside_pdt_or_by_the_zone(row, zone, expected):
    assert read_text(f"time,mag\n{row},3\n", timezone=zone).table["time"][0] == datetime.fromisoformat(expected)
    with pytest.raises(NextppError, match=r"'PST'.*--timezone"):
        read_text("time,mag\n2024-01-23 15:00 PST,3\n")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("hours_east", [0, 9, -8, 5.5])
def test_local_dates_beside_utc_times_are_told_by_the_order_of_rows(hours_east, order):
    times = [datetime(2020, 1, 1) + timedelta(hours=3.7 * row) for row in range(60)]
    rows = [f"{time + timedelta(hours=hours_east):%Y-%m-%d},{time:%H:%M:%S},3\n" for time in times]
    text = "Date,Time UTC,mag\n" + "".join(rows[::order])
    if hours_east:
        with pytest.raises(NextppError, match="'Date' are local"):
            read_text(text)
    else:
        assert read_text(text).table["time"].dt.tz_localize(None).tolist() == times


def test_a_repeated_hour_is_reported_when_a_column_names_the_zone():
    events = read_text("time,timezone,mag\n2019-10-27 02:30,Europe/Rome,3\n")
    assert events.report.notices[0].endswith("perhaps an hour out: line 2.")


def test_one_date_beside_two_clocks_is_for_the_user_to_settle():
    text = "Date,Time,Time UTC,mag\n2019-07-05,20:19,03:19,7\n"
    with pytest.raises(NextppError, match="could go with 'Time UTC' or with 'Time'"):
        read_text(text)
    events = read_text(text, time_column="Time", timezone="-07:00")
    assert events.table["time"][0] == datetime.fromisoformat("2019-07-06T03:19Z")
    with pytest.raises(NextppError, match="'Local Date' are local"):
        read_text("Local Date,Time UTC,mag\n2019-07-05,03:19,7\n")


@pytest.mark.parametrize(
    ("last_rows", "encoding", "marks"),
    [
        ("9,late\n,\n10,\n11,x", "utf-8", ["late", "x"]),
        ('9,"two\nlines"\n10,\n\n', "utf-8", ["two lines"]),
        ("9,Größe geändert\n9.5,Prüfung läuft\n10,\n", "cp1252", ["Größe geändert", "Prüfung läuft"]),
    ],
)
def test_a_large_file_is_read_as_a_small_one_whatever_comes_at_its_end(last_rows, encoding, marks):
    events = read_text("Title\ntime,mark\n" + "1.5,early\n" * 40_000 + last_rows, encoding)
    assert events.table["mark"].tolist()[40_000:] == marks
    assert events.report.notices == ("Left out for want of a readable mark: line 40005.",)


@pytest.mark.parametrize("rows", [3, 40_000])
def test_a_stray_quote_never_swallows_rows(rows):
    with pytest.raises(NextppError, match=f"Line {rows + 2} opens a quotation"):
        read_text("time,mark\n" + "1.5,early\n" * rows + '2,"open\n3,b\n4,c\n')
