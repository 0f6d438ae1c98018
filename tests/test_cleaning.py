"""Cleaning, filters, completeness and the b-value."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

import nextpp
from nextpp import NextppError
from nextpp.cli.main import commands
from nextpp.events.completeness import estimate_mc, frequencies
from nextpp.events.description import describe
from nextpp.events.splits import Periods
from tests import samples
from tests.needs import shared_data
from tests.samples import read_text


def magnitudes(count, b_value=1.0, mc=2.5, seed=0):
    return mc + np.random.default_rng(seed).exponential(1 / (b_value * np.log(10)), count)


def catalog(sizes, **options):
    days = np.random.default_rng(1).exponential(0.3, len(sizes)).cumsum()
    return nextpp.read(pd.DataFrame({"time": samples.dated(days), "mag": sizes}), **options)


def detected(sizes, half_seen=1.6):
    return sizes[np.random.default_rng(1).random(len(sizes)) < stats.norm(half_seen, 0.15).cdf(sizes)]


def test_blasts_are_dropped_by_type_and_other_types_kept():
    kinds = ["quarry_blast", "Quarry Blast", "eq", "", "earthquake", "nuclear explosion", "qb"]
    text = "time,mag,type\n" + "".join(f"2019-01-0{n + 1},{n},{kind}\n" for n, kind in enumerate(kinds))
    events = read_text(text)
    assert events.table["magnitude"].tolist() == [2, 3, 4]
    assert events.report.dropped == {"of type quarry blast": 2, "of type nuclear explosion": 1, "of type qb": 1}
    assert events.summary()["types"] == {"eq": 1, "": 1, "earthquake": 1}
    assert len(read_text(text, keep_all_types=True)) == 7


def test_the_latest_revision_of_an_id_is_kept_even_if_it_makes_the_event_a_blast():
    events = read_text(
        "time,mag,id,updated,type\n"
        "2019-01-01T00:00:02,3.4,a,2019-03-01,earthquake\n"
        "2019-01-01T00:00:05,3.0,a,2019-01-01,earthquake\n"
        "2019-01-02T00:00:00,2.0,b,2019-01-02,earthquake\n"
        "2019-01-02T00:00:00,2.1,b,2019-01-09,quarry blast\n"
    )
    assert events.table["magnitude"].tolist() == [3.4]
    assert events.report.dropped == {"replaced by a later row with the same id": 2, "of type quarry blast": 1}


@pytest.mark.parametrize(
    ("identifier", "minutes", "kept"), [("a", 1, [4]), ("7", 30, [3, 4]), ("", 1, [3, 4]), ("2.02E+13", 1, [3, 4])]
)
def test_ids_that_only_coincide_lose_no_event(identifier, minutes, kept):
    events = read_text(f"time,mag,id\n2019-01-01 00:00,3,{identifier}\n2019-01-01 00:{minutes:02},4,{identifier}\n")
    assert events.table["magnitude"].tolist() == kept


def test_near_duplicates_are_flagged_and_dropped_only_on_request():
    text = "time,mag,lat,lon\n" + "".join(
        f"2019-01-01 00:00:{second:02},{size},{latitude},0\n"
        for second, size, latitude in [(1, 3, 10), (2, 3.2, 10.1), (20, 3, 10), (21, 3, 11), (40, 3, 10), (41, 5, 10)]
    )
    survey = nextpp.inspect(read_text(text))
    assert survey.events.table["near_duplicate"].tolist() == [False, True, False, False, False, False]
    assert "flagged and kept: 1" in survey.notices[0]
    assert read_text(text, drop_near_duplicates=True).report.dropped == {"near-duplicates": 1}


@pytest.mark.parametrize(
    ("columns", "first", "second", "kept"),
    [
        ("lat,lon", "10,0", "10,0", 1),
        ("lat,lon", "10,0", "10.01,0", 2),
        ("lat,lon", ",", ",", 2),
        ("lat,lon,id", "10,0,a", "10,0,b", 2),
        ("depth", "5", "5", 2),
    ],
)
def test_a_row_that_was_pasted_twice_counts_once(columns, first, second, kept):
    rows = "".join(f"2019-01-01 00:00:07.25,3,{rest}\n" for rest in (first, second))
    assert len(read_text(f"time,mag,{columns}\n{rows}")) == kept


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"start": "2019-01-02", "end": "2019-01-04"}, [1, 2]),
        ({"region": "170,-170,-10,10"}, [0, 1, 2]),
        ({"region": "170,190,-10,10"}, [0, 1, 2]),
        ({"circle": "0,-180,557"}, [2]),  # five degrees of the equator are 556 km
        ({"circle": "0,-180,555"}, []),
        ({"min_depth": 5, "max_depth": 10}, [1, 2]),
        ({"mc": 1, "max_magnitude": 3}, [1, 2, 3]),
    ],
)
def test_each_filter_keeps_its_rows_and_accounts_for_the_rest(options, kept):
    place = {"lon": [170, -170, 185, 0, None], "lat": [10, 0, 0, 0, 11], "depth": [0, 5, 10, 15, None]}
    frame = pd.DataFrame({"time": pd.date_range("2019", periods=5), "mag": range(5), **place})
    for events in (nextpp.read(frame, **options), nextpp.read(frame).filter(**options)):
        assert events.table["magnitude"].tolist() == kept
        assert sum(events.report.dropped.values()) == 5 - len(kept)


def test_no_events_left_is_explained_where_events_are_needed():
    with pytest.raises(NextppError, match=r"No events are left.*100 below M9"):
        nextpp.fit(catalog(magnitudes(100), mc=9))


def test_a_model_remembers_its_filters_but_forecasts_past_its_end():
    frame = samples.quakes()
    events = nextpp.read(frame, circle="36,-118,100", start="2020-02-01", end="2021-02-01")
    model = nextpp.fit(events, epochs=1)
    assert model.evaluate(nextpp.read(frame)).by_event.equals(model.evaluate(events).by_event)
    assert model.forecast(nextpp.read(frame), futures=5).notices == ()


def test_each_tenth_of_a_magnitude_has_its_own_bin():
    for sizes in (np.arange(25, 71) / 10, np.arange(2.5, 7.05, 0.1), np.arange(25, 71, dtype=np.float32) / 10):
        assert frequencies(sizes.astype(np.float64)).tolist() == [1] * 46


@pytest.mark.parametrize("digits", [1, 2, 9])
def test_the_b_value_is_recovered_whatever_the_rounding(digits):
    events = catalog(magnitudes(20_000, b_value=1.2, mc=2.5 - 0.5 * 10**-digits).round(digits))
    facts = nextpp.inspect(events).facts
    assert (facts.mc, facts.aki_utsu.events) == (2.5, 20_000)
    assert [facts.aki_utsu.value, facts.b_positive.value, describe(events).law.b_value] == pytest.approx(
        [1.2] * 3, abs=0.04
    )


def test_the_errors_are_the_spread_of_the_estimates():
    surveys = [nextpp.inspect(catalog(magnitudes(400, seed=seed), mc=2.5)).facts for seed in range(60)]
    for name in ("aki_utsu", "b_positive"):
        values, errors, _ = np.transpose([getattr(facts, name) for facts in surveys])
        assert errors.mean() == pytest.approx(values.std(), rel=0.3)


@pytest.mark.parametrize("options", [{}, {"mc": 2.5}])
def test_stray_small_rows_are_counted_as_dropped_and_leave_b_alone(options):
    sizes = magnitudes(3_000).round(2)
    mixed = np.insert(sizes, np.random.default_rng(2).integers(0, 3_000, 500), 1.0)
    plain, survey = (nextpp.inspect(catalog(each, **options)) for each in (sizes, mixed))
    assert survey.events.report.dropped == {"below M2.5": 500}
    assert (survey.facts.aki_utsu, survey.facts.b_positive) == (plain.facts.aki_utsu, plain.facts.b_positive)


def test_b_is_recovered_when_small_events_are_missed_after_each_mainshock():
    sizes = magnitudes(60_000)
    since_mainshock = np.arange(len(sizes)) % 3_000 + 1
    events = catalog(sizes[sizes >= 5.5 - 0.9 * np.log10(since_mainshock)], mc=2.5)
    facts = nextpp.inspect(events).facts
    assert facts.aki_utsu.value < 0.85
    assert [facts.b_positive.value, describe(events).law.b_value] == pytest.approx([1, 1], abs=0.04)


def test_an_incomplete_catalog_is_cut_where_detection_is_full():
    facts = nextpp.inspect(catalog(detected(magnitudes(200_000, mc=0.5)))).facts
    assert 1.8 <= facts.mc == facts.maximum_curvature <= 2.1
    assert 1.7 <= facts.b_stability <= 2.2
    assert facts.aki_utsu.value == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize("count", [60, 300, 5_000])
@pytest.mark.parametrize("cut", [2.5, 2.55])
def test_a_catalog_that_is_already_cut_keeps_its_events(count, cut):
    kept = [len(nextpp.inspect(catalog(magnitudes(count, mc=cut, seed=seed).round(2))).events) for seed in range(15)]
    assert kept == [count] * 15


def test_the_cut_comes_from_training_rows_alone_and_the_user_can_override_it():
    early, late = detected(magnitudes(150_000, mc=0.5), 2.6), detected(magnitudes(30_000, mc=0.5), 1.0)
    events = catalog(np.concatenate([early, late]))
    periods = Periods(val_start=events.table["time"][len(early)])
    assert describe(events, periods).law.mc == estimate_mc(early) >= 2.7 > 1.6 > estimate_mc(np.append(early, late))
    assert describe(events.filter(mc=2.4), periods).law.mc == 2.4
    over_time = nextpp.inspect(events).facts.over_time["mc"]
    assert over_time.iloc[0] > 2.3 > 1.7 > over_time.iloc[-1]


@pytest.mark.parametrize("later", [True, False])
def test_a_change_of_box_is_noticed_and_the_stable_one_offered(later):
    frame = samples.quakes(4_000)
    assert nextpp.inspect(nextpp.read(frame)).facts.coverage is None
    narrow = (frame["time"] < "2025") == later
    events = nextpp.read(frame[~narrow | (frame["longitude"] <= -117.5)])
    change = nextpp.inspect(events).facts.coverage
    assert change.stable_region == (-119, -117.5, 35, 37)
    assert abs(pd.Timestamp(change.time, unit="D") - pd.Timestamp("2025")) < pd.Timedelta(days=60)
    assert "-119,-117.5,35,37" in describe(events).notices[0]


def test_california_keeps_its_events_and_shows_its_box_and_its_sequences():
    survey = nextpp.inspect(nextpp.read(shared_data("catalogs/california_1995-2025.csv")))
    assert (len(survey.events), survey.facts.coverage.stable_region) == (45_304, (-124.5, -114, 32.5, 42))
    assert "around 2005" in survey.notices[-1]
    days = survey.facts.large_sequences["time"].dt.strftime("%Y-%m-%d").tolist()
    assert {"2019-07-06", "1999-10-16", "2010-04-04"} <= set(days)
    assert "2019-07-04" not in days, "the M6.4 belongs to the M7.1's sequence"
    assert nextpp.inspect(survey.events.filter(region="-124.5,-114,32.5,42")).facts.coverage is None


def test_very_rare_marks_are_pooled_and_the_user_is_told():
    frame = samples.log(1_000)
    frame.loc[[3, 50, 90, len(frame) - 2], "mark"] = ["fire", "flood", "flood", "theft"]
    events = nextpp.read(frame)
    model = nextpp.fit(events, epochs=1)
    assert (model.description.marks, model.description.mark_counts[-1]) == (("alarm", "reset", "(rare marks)"), 3)
    assert "'fire', 'flood', 'theft'" in model.description.notices[0] == nextpp.inspect(events).notices[0]
    assert model.evaluate(events).by_event["mark_log_likelihood"].notna().all()


def test_a_log_gets_its_own_summary(tmp_path):
    (tmp_path / "log.csv").write_text("case,time,activity\na,0,open\na,2,close\nb,1,open\nb,7,wait\nb,11,close\n")
    summary = json.loads(CliRunner().invoke(commands, ["inspect", str(tmp_path / "log.csv"), "--json"]).stdout)
    assert summary["mark_counts"] == {"open": 2, "close": 2, "wait": 1}
    assert (summary["sequences"], summary["gaps"]) == (2, {"shortest": 2, "median": 4, "longest": 6})
    printed = CliRunner().invoke(commands, ["inspect", str(tmp_path / "log.csv")]).output.lower()
    assert "median gap" in printed
    assert not any(word in printed for word in ("magnitude", "b-value", "complete", "quake"))


def test_clean_writes_what_inspect_keeps(tmp_path):
    nextpp.export(catalog(detected(magnitudes(30_000, mc=0.5))), tmp_path / "raw.csv")
    command = ["clean", str(tmp_path / "raw.csv"), "--end", "2021", "--out", str(tmp_path / "clean.csv"), "--json"]
    summary, saved = json.loads(CliRunner().invoke(commands, command).stdout), nextpp.read(tmp_path / "clean.csv")
    assert len(saved) == summary["events"] == summary["rows_read"] - sum(summary["dropped"].values())
    assert saved.table["magnitude"].min() >= summary["completeness"]["mc"] > 1.5
    assert len(nextpp.inspect(saved).events) == len(saved), "cleaning twice changes nothing"


@pytest.mark.parametrize("step", [0.2, 0.25, 0.5])
def test_coarse_rounding_does_not_bias_b(step):
    facts = nextpp.inspect(catalog(np.floor(magnitudes(20_000, mc=3) / step) * step)).facts
    assert (facts.mc, facts.aki_utsu.value, facts.b_positive.value) == pytest.approx((3, 1, 1), abs=0.04)


def test_a_catalog_of_two_eras_is_cut_alike_or_the_user_is_told():
    high, low = magnitudes(1_500), magnitudes(3_500, mc=1.0)
    facts = nextpp.inspect(catalog(np.concatenate([high, low]))).facts
    assert (facts.mc, facts.aki_utsu.value) == pytest.approx((2.5, 1), abs=0.06)
    assert "use --mc 2.5" in nextpp.inspect(catalog(np.concatenate([low, high]))).notices[-1]


def test_a_single_event_can_be_inspected():
    assert nextpp.inspect(read_text("time,mag\n2020-01-01,3\n")).lines()["Events kept"] == "1"


def test_distant_earthquakes_with_one_row_number_are_both_kept():
    assert len(read_text("id,time,lat,lon,mag\n1,2019-07-06 03:19,35,-117,7.1\n1,2019-07-06 03:25,-20,170,3\n")) == 2
