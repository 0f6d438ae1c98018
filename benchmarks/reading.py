"""Time reading against pandas and ObsPy, and time the refusals at the limits, on generated files."""

import gzip
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
import numpy as np
import obspy
import pandas as pd

import nextpp
from benchmarks.report import Row, seconds

ROWS = 1_000_000


def usgs_catalog(rows: int) -> pd.DataFrame:
    """All 22 of ComCat's columns, newest first, with blasts and revised rows to clean away."""
    rng = np.random.default_rng(0)
    times = np.datetime64("2025-01-01", "ms") - rng.integers(1, 1_500_000, rows).cumsum()
    ids = np.arange(rows)
    revised = np.arange(1, rows, 1_000)
    times[revised], ids[revised] = times[revised - 1], ids[revised - 1]

    def numbers(low: float, high: float, digits: int) -> np.ndarray:
        return rng.uniform(low, high, rows).round(digits)

    def choice(*values: str) -> np.ndarray:
        return rng.choice(values, rows)

    def iso(instants: np.ndarray) -> np.ndarray:
        return np.datetime_as_string(instants, timezone="UTC")

    return pd.DataFrame(
        {
            **{"time": iso(times), "latitude": numbers(32, 42, 7), "longitude": numbers(-125, -114, 7)},
            **{
                "depth": numbers(0, 20, 2),
                "mag": (1 + rng.exponential(0.43, rows)).round(2),
                "magType": choice("ml", "md"),
            },
            **{"nst": rng.integers(4, 99, rows), "gap": rng.integers(9, 300, rows), "dmin": numbers(0, 1, 5)},
            **{"rms": numbers(0, 1, 2), "net": "ci", "id": "ci" + pd.Series(ids + 10**7).astype(str)},
            **{"updated": iso(times + rng.integers(10**5, 10**10, rows))},
            **{
                "place": pd.Series(rng.integers(1, 60, rows)).astype(str)
                + choice(" km N of Anza, CA", " km SW of Mina, Nevada")
            },
            **{"type": choice(*["earthquake"] * 99, "quarry blast"), "horizontalError": numbers(0, 2, 2)},
            **{"depthError": numbers(0, 5, 2), "magError": numbers(0, 1, 3), "magNst": rng.integers(1, 99, rows)},
            **{"status": "reviewed", "locationSource": "ci", "magSource": "ci"},
        }
    )


def repeated(source: Path, target: Path) -> Path:
    """An agency's sample, made long enough that start-up does not decide the time."""
    text = source.read_text(encoding="utf-8")
    start, end = text.index("<event "), text.rindex("</eventParameters>")
    copies = (text[start:end].replace("smi:", f"smi:copy{copy}.") for copy in range(50))
    target.write_text(text[:start] + "".join(copies) + text[end:], encoding="utf-8")
    return target


def refusal(path: Path) -> None:
    with suppress(nextpp.NextppError):
        nextpp.read(path)
        raise click.ClickException(f"{path.name} was not refused.")


def rows(data: Path) -> Iterator[Row]:
    def compare(what: str, ours: Callable[[], object], theirs: Callable[[], object], most: float | None) -> Row:
        mine, other = seconds(ours), seconds(theirs)
        measured = f"{mine / other:.3g} × ({mine:.3g} s against {other:.3g} s)"
        return what, f"≤ {most} ×" if most else "", measured, mine / other <= most if most else None

    def with_pandas() -> None:
        pd.to_datetime(pd.read_csv(csv)["time"], format="ISO8601")

    with tempfile.TemporaryDirectory() as name:
        csv, xml, packed = (Path(name) / each for each in ("a.csv", "a.xml", "a.gz"))
        catalog = usgs_catalog(ROWS)
        catalog.to_csv(csv, index=False)
        nextpp.export(nextpp.read(catalog.head(3_000)), xml)
        del catalog

        read = partial(nextpp.read, csv)
        yield compare(f"A USGS CSV of {ROWS:,} rows, against `read_csv` and `to_datetime`", read, with_pandas, 1.5)
        yield compare("The same, with completeness and b", lambda: nextpp.inspect(read()), with_pandas, None)
        agency = repeated(data / "formats" / "quakeml_sed.xml", Path(name) / "b.xml")
        for label, path in {"3,000 plain events": xml, "2,000 of an agency's events": agency}.items():
            what = f"QuakeML of {label}, against `obspy.read_events`"
            yield compare(what, partial(nextpp.read, path), partial(obspy.read_events, path), 0.1)

        row = b"2020-01-01T00:00:00.000Z,3.0\n"
        for label, content in {
            "6 million rows": lambda: row * 6_000_000,
            "6 million rows, gzipped": lambda: gzip.compress(row * 6_000_000, 1),
            "20 GB of zeros, gzipped": lambda: gzip.compress(bytes(10**8)) * 200,
        }.items():
            packed.write_bytes(content())
            yield f"Refusing {label}", "", f"{seconds(partial(refusal, packed), 2):.2g} s", None
