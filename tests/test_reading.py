import io

import pandas as pd
import pytest

import nextpp
from nextpp import NextppError
from tests.samples import read_text

TIMES = ["2019-07-04T17:33:49.000000Z", "2019-07-16T03:19:53.040000Z"]
CLEAN = "time,mag\n2019-07-04T17:33:49Z,6.4\n2019-07-16T03:19:53.04Z,7.1\n"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN, {}),
        ("origin time, mag, case note\n2019-07-04 17:33:49, 6.4, a b\n2019-07-16 03:19:53.04, 7.1, c d\n", {}),
        (CLEAN.replace("\n", "\r\n"), {"encoding": "utf-8-sig"}),
        (CLEAN.replace("\n", "\r"), {}),
        (CLEAN.replace(",", "\t"), {"encoding": "utf-16"}),
        ("Events, 2019\n# exported\n\n" + CLEAN + "\n,\n# end\n", {}),
        (" Time ,  MAG \n 2019-07-16 03:19:53.04 , 7.1 \n Time ,  MAG \n 2019-07-04 17:33:49 , 6.4 \n", {}),
        ("Time;Magnitude;\n04.07.2019 17:33:49;6,4;\n16.07.2019 03:19:53,04;7,1;\n", {}),
        ('time,mag\n7/4/2019 5:33:49 PM,"6,4"\n7/16/2019 3:19:53.04 AM,"7,1"\n', {}),
        ("Date,Time (UTC),M\n2019/07/04,17:33:49,6.4\n2019/07/16,03:19:53.04,7.1\n", {}),
        ("time,mag\n4 Jul 2019 17:33:49,6.4\n16 Jul 2019 03:19:53.04,7.1\n", {}),
        ("time,mag\n1562261629000,6.4\n1563247193040,7.1\n", {}),
        ("time mag\n1562261629   6.4\n1563247193.04  7.1\n", {}),
        ("time,mag\n2019-07-04 10:33:49,6.4\n2019-07-16T12:19:53.04+09:00,7.1\n", {"timezone": "America/Los_Angeles"}),
        (
            "when,size\n2019-07-04T17:33:49,6.4\n2019-07-16T03:19:53.04,7.1",
            {"time_column": "When", "magnitude_column": "size"},
        ),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(text, options):
    events = read_text(text, **options)
    summary = events.summary()
    assert [summary["first_time"], summary["last_time"]] == TIMES
    assert events.table["magnitude"].tolist() == [6.4, 7.1]
    assert summary["dropped"] == {}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "empty"),
        ("time,mag\n", {}, "no events"),
        ("2019-07-04,6.4\n2019-07-05,7.1\n", {}, "no header"),
        ("a,b\n1,2\n", {}, "--time-column"),
        ("time,latitude,longitude,depth,type\n2019-07-04,1,2,3,earthquake\n", {}, "--magnitude-column"),
        ("start time,end time,mark\n1,2,a\n", {}, "More than one column could be the time"),
        (CLEAN, {"mark_column": "kind"}, "no column 'kind'.*'time', 'mag'"),
        ("time,mag\n01/02/2019,3\n03/04/2019,4\n", {}, "line 2.*--date-order"),
        ("time,mag\n13/02/2019,3\n02/14/2019,4\n01/02/2019,4\n", {}, "--date-order"),
        ("time,mag\n12:30:00,3\n12:40:00,4\n", {}, "no readable time.*line 2.*--date-column"),
        ("time,mag\n2019-07-04,6,4\n2019-07-05,7\n2019-07-06,7\n", {}, "Line 2"),
        ('time,mark\n"1,234",a\n"2,500",b\n', {}, "decimals or thousands"),
        ("time,mag\n2019-03-10 02:30,3\n", {"timezone": "America/Los_Angeles"}, "clock change"),
        ("Date (Philippine Time),mag\n2019-07-06 03:19,3\n", {}, "local time.*--timezone"),
        ("Local Date,Time,mag\n2019-07-06,03:19,3\n", {}, "local time.*--timezone"),
        ("time,tz,mag\n2019-07-06 03:19,Asia/Tokyo,3\n2019-07-06 03:19,Europe/Rome,3\n", {}, "--timezone"),
        ("date,time,mag\n2019-07-06,19:53.0,3\n", {}, "no hours"),
        ("created_at,action,time\n2023-01-02T10:00:00Z,GET,0.35\n", {}, "More than one column could be the time"),
        ("Open Date,Close Time,Category\n2023-01-02,2023-01-03 10:00,a\n", {}, "More than one column"),
        ("time,mag\n50000000,3\n900000000,3\n1000000000,3\n", {}, "count from 1970.*--time-unit"),
        ("time,lat,lon,size\n2019-07-06,1,2,3\n", {}, "--magnitude-column"),
        ("time,mag,place\n2019-07-06,6,4,Anza\n", {}, "Line 2 has more fields"),
        ("time,place,mag\n2019-07-05,Anza,3\n2019-07-06,Anza,3\n2019-07-07,Trona, CA,4\n", {}, "Line 4 has more"),
        (CLEAN, {"time_format": "%Q"}, "--time-format"),
        (CLEAN, {"timezone": "Mars"}, "Unknown time zone"),
        (CLEAN, {"region": "1,2,3"}, "four numbers"),
        (CLEAN, {"region": "32,42,-124,-114"}, "west, east, south, north"),
        (CLEAN, {"region": "1,2,3,4"}, "no latitude"),
        ("time,mark\n" + "".join(f"{n},m{n}\n" for n in range(1_001)), {}, "limit of 1,000 marks"),
    ],
)
def test_bad_or_ambiguous_input_gets_a_message_that_names_the_cause(text, options, message):
    with pytest.raises(NextppError, match=message):
        read_text(text, **options)


def test_the_date_order_settles_an_ambiguous_file():
    days = [read_text("time,mag\n01/02/2019,3\n", date_order=order).summary()["first_time"] for order in ("dmy", "mdy")]
    assert [day[:10] for day in days] == ["2019-02-01", "2019-01-02"]


def test_unreadable_rows_are_reported_by_line_and_the_rest_load():
    events = read_text(
        "Title\ntime,mag\n2019-01-01T12:00:60.00,3\n\n2019-01-02,\n2019-01-03,NaN\nsoon,4\n2019-01-04,5\n2019-01-05,5\n"
    )
    assert events.summary()["first_time"] == "2019-01-01T12:01:00.000000Z"
    assert events.report.dropped == {"without a readable time": 1, "without a readable magnitude": 2}
    assert [notice.split(": ")[1] for notice in events.report.notices] == ["line 7.", "lines 5, 6."]


def test_a_log_keeps_its_marks_as_text_and_its_own_time_unit():
    events = read_text("Case ID,t,Activity\n10,5,NA\n2,7.5,007\n10,1,Größe\n2,9,None\n")
    assert (events.time_unit, events.sequences) == ("time units", ["2", "10"])
    assert events.table[["time", "mark"]].to_numpy().tolist() == [[7.5, "007"], [9, "None"], [1, "Größe"], [5, "NA"]]


def test_a_path_an_open_file_and_a_frame_give_the_same_events(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    frame = pd.read_csv(io.StringIO(CLEAN))
    typed = frame.assign(time=pd.to_datetime(frame["time"], format="ISO8601").dt.tz_convert("Asia/Tokyo"))
    for data in (tmp_path / "a.csv", io.StringIO(CLEAN), frame, typed, typed.set_index("time")):
        pd.testing.assert_frame_equal(nextpp.read(data).table, read_text(CLEAN).table)


def test_location_columns_with_unknown_names_can_be_named():
    table = read_text(
        "time,mag,y,x,z\n1,3,10,20,5\n", latitude_column="y", longitude_column="x", depth_column="z"
    ).table
    assert table.loc[0, ["latitude", "longitude", "depth_km"]].tolist() == [10, 20, 5]


def test_a_repeated_hour_is_settled_by_the_order_of_rows_and_reported():
    text = "time,mark\n" + "".join(f"2023-11-05 {clock},a\n" for clock in ("00:50", "01:40", "01:10", "02:05"))
    events = read_text(text, timezone="America/New_York")
    assert events.table["time"].dt.strftime("%H:%M").tolist() == ["04:50", "05:40", "06:10", "07:05"]
    assert events.report.notices[0].endswith("an hour out: lines 3, 4.")


def test_options_read_what_cannot_be_guessed():
    events = read_text("Año,t,mark\n1,1907060319,é\n", "cp1252", time_format="%y%m%d%H%M", timezone="+02:00")
    assert events.summary()["first_time"] == "2019-07-06T01:19:00.000000Z"
    content = io.BytesIO("time,mark\n1,Créé\n".encode("cp850"))
    assert nextpp.read(content, encoding="cp850").table["mark"].tolist() == ["Créé"]


def test_no_row_among_the_data_vanishes_uncounted():
    events = read_text("ticket,time,type\n#A12,Jan 5 2023 10:00,a\nclosed\n# a note\nB14,Jan 7 2023 10:00,b\nThe end\n")
    assert (len(events), events.report.dropped) == (2, {"without a readable time": 1})


def test_another_scale_fills_in_for_a_missing_magnitude():
    events = read_text("time,lat,lon,MD,ML,Mw\n" + "1,1,1,0.0,2.5,0.0\n" * 20 + "2,1,1,0.0,0.0,7.1\n")
    assert events.table["magnitude"].tolist() == [2.5] * 20 + [7.1]
    assert events.report.notices == ("Took 'Mw' for want of 'ML': line 22.",)


def test_a_blank_field_in_aligned_columns_shifts_nothing():
    table = read_text(
        "date       time     lat  lon    depth mag place\n"
        "2019-07-06 03:19:53 35.7 -117.6   8.0 7.1 Ridgecrest CA\n"
        "2019-07-06 03:29:53 35.7 -117.6       5.1 8 km N of Trona\n"
    ).table
    assert table[["magnitude", "place"]].to_numpy().tolist() == [[7.1, "Ridgecrest CA"], [5.1, "8 km N of Trona"]]
    assert table["depth_km"].isna().tolist() == [False, True]


def test_a_row_counter_is_no_sequence_and_a_scale_is_no_event_type():
    rows = "".join(f"{n},2019-07-0{n},3,Mi,{'quarry blast' if n == 1 else 'earthquake'}\n" for n in range(1, 7))
    events = read_text("Seq,time,mag,Type,Event Type\n" + rows)
    assert (len(events), len(events.sequences), events.table["magnitude_type"][0]) == (5, 1, "Mi")


def test_the_plainest_logs_need_no_options():
    tickets = read_text("ticket_id,time,status\n7,2024-01-01 09:00,open\n7,2024-01-01 10:00,closed\n")
    assert (tickets.sequences, tickets.table["mark"].tolist()) == (["7"], ["open", "closed"])
    times = read_text("time\n2024-01-01 09:00\n2024-01-01 10:00\n")
    assert (len(times), times.table["mark"].nunique()) == (2, 1)
