import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nextpp
from nextpp import NextppError
from nextpp.cli.main import commands
from nextpp.sources.fdsn import PROVIDERS
from tests import samples


@pytest.fixture(autouse=True)
def catalog(service):
    service.events = samples.quakes(730)
    return service.events


def times(events):
    return events.table["time"].tolist()


def test_a_query_by_time_box_and_magnitude_gives_exactly_its_events(catalog):
    fractions = []
    events = nextpp.fetch(
        "2020-03-01", "2021-09-01", region="-118.5,-117,35.5,37", min_magnitude=2.8, progress=fractions.append
    )
    inside = catalog.query(
        "'2020-03-01T00Z' <= time <= '2021-09-01T00Z' and longitude >= -118.5 and latitude >= 35.5 and mag >= 2.8"
    )
    assert times(events) == inside["time"].tolist()
    assert events.table[["magnitude", "depth_km"]].to_numpy().tolist() == [[size, 8.5] for size in inside["mag"]]
    assert fractions == [0, 0.5]


def test_the_service_and_our_filter_agree_on_a_circle(catalog):
    fetched = nextpp.fetch("2020", "2022", circle=(36, -118, 60))
    assert 0 < len(fetched) < len(catalog) / 2
    assert times(fetched) == times(nextpp.read(catalog, circle="36,-118,60"))


@pytest.mark.parametrize("region", ["179.5,-179.5,30,40", "179.5,180.5,30,40"])
def test_a_box_across_the_180th_meridian_is_asked_for_in_two_parts(catalog, region):
    offsets = catalog["longitude"] + 118
    catalog["longitude"] = (offsets % 360 - 180).round(4)
    assert times(nextpp.fetch("2020", "2022", region=region)) == catalog["time"][offsets.abs() <= 0.5].tolist()


@pytest.mark.parametrize(("cap", "over_cap"), [(90, 400), (90, 413), (500, None)])
def test_requests_are_split_around_a_cap_and_repeats_are_removed(service, cap, over_cap):
    service.events, service.cap, service.over_cap = samples.quakes(1_500), cap, over_cap
    service.events["time"] = samples.START + (service.events["time"] - samples.START) / 3
    service.events.loc[0, "time"] = pd.Timestamp("2021", tz="UTC")  # on the boundary of two requests
    events = nextpp.fetch("2020", "2022")
    assert (np.diff(events.times) > 0).all()
    assert events.report.rows_read == len(events) == len(service.events)
    assert len(service.requests) > 2


def test_passing_faults_are_tried_again(service, catalog):
    service.faults = [503, "cut", None, "drop", 429]
    assert len(nextpp.fetch("2020", "2022")) == len(catalog)


@pytest.mark.parametrize(
    ("fault", "message", "tries"),
    [
        (403, "refused the request.*not today", 1),
        (400, "refused the request", 1),
        (503, "busy or down", 3),
        (504, "busy or down", 3),
        ("cut", "cut off", 3),
        ("half", "cut off", 3),
        ("drop", "cut off", 3),
        ("page", "something other than a catalog", 1),
    ],
)
def test_a_lasting_fault_has_its_own_message_and_saves_nothing(service, catalog, tmp_path, fault, message, tries):
    service.faults = [None, *[fault] * tries]
    with pytest.raises(NextppError, match=message):
        nextpp.fetch("2020", "2022")
    assert len(service.requests) == 1 + tries

    service.faults = [fault] * tries
    command = ["fetch", "--start", "2020", "--end", "2022", "--out", str(tmp_path / "a.csv")]
    assert CliRunner().invoke(commands, command).exit_code == 1
    assert not (tmp_path / "a.csv").exists()

    service.requests.clear()
    assert len(nextpp.fetch("2020", "2022")) == len(catalog)
    assert [query["starttime"][:4] for query in service.requests] == ["2021"], "the whole year was cached"


def test_empty_and_offline_have_their_own_messages(service):
    with pytest.raises(NextppError, match="no events that match"):
        nextpp.fetch("2020", "2022", min_magnitude=9)
    service.__exit__()
    with pytest.raises(NextppError, match=r"Cannot reach.*online"):
        nextpp.fetch("2020", "2022")


def test_settled_years_are_cached_and_recent_ones_are_not(service, catalog, home):
    catalog.loc[0, "time"] = recently = pd.Timestamp.now("UTC").floor("s") - pd.Timedelta(hours=1)
    for _ in range(2):
        nextpp.fetch("2020-02-01", "2020-12-01")
    assert len(service.requests) == 1
    nextpp.fetch("2020-02-01", "2020-12-01", refresh=True)
    assert len(service.requests) == 2
    next((home / "cache").iterdir()).write_bytes(b"")
    nextpp.fetch("2020-02-01", "2020-12-01")
    assert len(service.requests) == 3

    period = (recently - pd.Timedelta(hours=1), recently + pd.Timedelta(minutes=30))
    before = nextpp.fetch(*period).report.max_magnitude
    catalog.loc[0, "mag"] = 6.0
    assert before != nextpp.fetch(*period).report.max_magnitude == 6


@pytest.mark.parametrize("name", ["a.csv", "a.xml"])
def test_the_command_saves_every_event_and_never_overwrites(service, catalog, tmp_path, name):
    catalog["type"] = np.where(catalog.index < 5, "quarry blast", "earthquake")
    command = ["fetch", "--start", "2020", "--end", "2022", "--provider", f"{service.url}/fdsnws/event/1/", "--json"]
    command += ["--out", str(tmp_path / name)]
    assert json.loads(CliRunner().invoke(commands, command).stdout)["events"] == len(catalog)
    saved = nextpp.read(tmp_path / name)
    assert (times(saved), saved.report.dropped) == (catalog["time"][5:].tolist(), {"of type quarry blast": 5})
    assert "already exists" in CliRunner().invoke(commands, command).stderr


def test_the_examples_ask_for_their_own_box_and_then_work_offline(service, catalog):
    catalog["time"] -= pd.Timedelta(days=4_000)
    catalog[["latitude", "longitude"]] = (36.4, -117.8)
    expected = catalog["time"].between("2009-08-15T00Z", "2009-11-01T00Z").sum()
    assert len(nextpp.read("olancha-2009")) == expected > 0
    assert [service.requests[0][name] for name in ("minlatitude", "maxlongitude", "minmagnitude")] == [
        "36.3",
        "-117.7",
        "2.5",
    ]
    assert len(nextpp.read("california-since-1995")) == len(catalog)
    service.__exit__()
    assert len(nextpp.read("olancha-2009")) == expected


def test_only_web_addresses_are_providers():
    assert all(address.startswith("https://") for address in PROVIDERS.values())
    with pytest.raises(NextppError, match="Unknown provider"):
        nextpp.fetch("2020", "2022", provider="nowhere")
