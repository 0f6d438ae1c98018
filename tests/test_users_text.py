"""Names and values that hold markup, formulas, terminal escapes or paths stay text wherever they are written."""

import csv
import io
import json
import os

import pandas as pd
import pytest
from click.testing import CliRunner
from lxml import etree, html

import nextpp
from nextpp import exports
from nextpp.cli.main import commands
from nextpp.exports.studies import latex_text, markdown_text
from nextpp.sources.export import csv_bytes, quakeml_bytes, spreadsheet_bytes
from tests import samples
from tests.archives import zipped
from tests.fuzzing import named

NASTY = '=A1,"x";<i>![a](b)$\\input{c}$\x1b]0;d\x07\x9b2J\u202e\uffff\r\nFORGED ]]><!--'
PATH = "../../escaped"


def cells(content):
    return [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")) for cell in row]


def run(*arguments):
    result = CliRunner().invoke(commands, list(map(str, arguments)), color=True, catch_exceptions=False)
    assert result.output.replace("\n", "").isprintable()
    assert "\nFORGED" not in result.output
    return result


def test_commands_print_a_users_text_as_text_and_write_only_where_they_are_told(tmp_path, monkeypatch):
    (folder := tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(folder)
    log = samples.log(80, names=(NASTY, PATH))
    log = pd.concat([log.assign(case=PATH), log.assign(case=NASTY)]).rename(columns={"mark": NASTY})
    log.iloc[5, 0] = None
    content = log.to_csv(index=False)
    (data := folder / "=<i>.zip").write_bytes(zipped({f"{PATH}{NASTY}.csv": content, f"{tmp_path}/root.csv": content}))

    assert "FORGED" in run("clean", data, "--out", "clean.csv").output
    assert len(json.loads(run("inspect", data, "--json").stdout)["mark_counts"]) == 2
    assert "FORGED" in run("inspect", data, "--time-column", NASTY).stderr
    assert "FORGED" in run("inspect", NASTY).stderr
    result = run("forecast", "poisson", data, "--futures=9", "--no-compare", "--out=a.csv")
    assert result.exit_code == 0 and "FORGED" in result.stdout
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} == {data.name, "clean.csv", "a.csv"}
    assert not [
        cell for name in ("clean.csv", "a.csv") for cell in cells((folder / name).read_bytes()) if cell[:1] == "="
    ]


def test_exported_events_hold_it_whole():
    events = nextpp.read(samples.quakes(40)[:3].assign(id=[NASTY, PATH, "a"], place=NASTY, magType=NASTY, type=NASTY))
    assert cells(csv_bytes(events)).count(f"'{NASTY}") == 10
    assert nextpp.read(io.BytesIO(csv_bytes(events))).table["place"][0] == NASTY.replace("\r", "")
    root = etree.fromstring(quakeml_bytes(events))
    assert (
        root.findtext(".//{*}text").split()
        == "".join(" " if each in "\x1b\x07\uffff" else each for each in NASTY).split()
    )
    assert not root.xpath("//*[local-name() = 'i'] | //comment()")


def test_a_forecasts_files_hold_the_name_of_its_data_as_text():
    events = nextpp.read(named(NASTY + os.fsdecode(b"\xff"), samples.quakes(120).to_csv().encode()))
    forecast = nextpp.baseline("poisson", events).forecast(events, days=1, futures=9, compare=False)
    files, name = {kind: exports.forecast_bytes(forecast, kind) for kind in exports.FORMATS}, f"{NASTY}?"
    assert f"'{name}" in cells(files["csv"])
    assert json.loads(files["json"])["record"]["catalog"] == name
    assert json.loads(cells(files["csep"])[15])["catalog"] == name
    page = html.fromstring(files["html"])
    assert json.loads(page.get_element_by_id("record").text)["catalog"] == name
    assert not page.xpath("//i | //comment()") and "FORGED ]]><!--" in page.body.text_content()


@pytest.mark.parametrize("escape", [markdown_text, latex_text])
def test_study_tables_show_control_characters(escape):
    assert escape(NASTY).isprintable()


def test_a_csv_is_what_pandas_would_write_but_for_formulas():
    table = pd.DataFrame(
        {
            "a,b": [1.0, None, -0.1 - 0.2],
            "n": [1, 2, -3],
            "large": [1577852249185.0, 1e22, 1e-7],
            "on": True,
            "text": ['a "b"', None, "c\nd"],
        }
    )
    assert spreadsheet_bytes(table) == table.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")
    assert spreadsheet_bytes(table[:0]) == table[:0].to_csv(index=False, lineterminator="\n").encode("utf-8-sig")
    assert cells(spreadsheet_bytes(pd.DataFrame({"=a": [" =b", "\tc", "-1"]}))) == ["'=a", "' =b", "'\tc", "-1"]
