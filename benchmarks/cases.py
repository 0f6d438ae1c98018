"""The data on which the targets are measured, with its filters and splits."""

from pathlib import Path
from typing import Any, NamedTuple

import nextpp
from nextpp.events.catalog import Events


class Case(NamedTuple):
    path: str
    filters: dict[str, Any]
    starts: tuple[str, ...] = ()  # of training, validation and the test, and the test's end

    def read(self, data: Path) -> Events:
        return nextpp.read(data / self.path, **self.filters)

    @property
    def periods(self) -> dict[str, Any]:
        return dict(zip(("train_start", "val_start", "test_start", "test_end"), self.starts, strict=False))


CASES = {
    "Earthquake": Case("benchmarks/earthquake", {}),
    "Taxi": Case("benchmarks/taxi", {}),
    "SCEDC": Case("catalogs/scedc_1981-2019.csv", {"mc": 2}, ("1985", "2005", "2014", "2020")),
    "San Jacinto": Case("catalogs/san_jacinto_2008-2017.csv", {"mc": 1}, ("2009", "2014", "2016", "2018")),
    "California": Case(
        "catalogs/california_1995-2025.csv",
        {"mc": 2.5, "region": "-124.5,-114,32.5,42"},
        ("1995-06-01", "2006", "2009", "2025-02-01"),
    ),
}
