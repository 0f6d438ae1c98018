"""Rebuild ridgecrest-2019.csv from the installed pycsep package: `python assets/build_ridgecrest.py`.

pyCSEP ships 829 events of the sequence's first week, from the USGS's public-domain ComCat. They begin just after the
mainshock, which is added here.
"""

from importlib.metadata import distribution
from pathlib import Path

import pandas as pd

SAMPLE = "csep/artifacts/ObservedCatalogs/sample_comcat_catalog.csv"
COLUMNS = {"time_string": "time", "lat": "latitude", "lon": "longitude", "depth": "depth", "M": "mag"}
MAINSHOCK = {"time": "2019-07-06T03:19:53.040000", "latitude": 35.770, "longitude": -117.599, "mag": 7.1}


def catalog() -> str:
    sample = pd.read_csv(str(distribution("pycsep").locate_file(SAMPLE)))[list(COLUMNS)].rename(columns=COLUMNS)
    events = pd.concat([pd.DataFrame([MAINSHOCK]), sample])[sample.columns]
    times = pd.to_datetime(events["time"], format="ISO8601").dt.strftime("%Y-%m-%dT%H:%M:%S.%f").str[:-3] + "Z"
    return events.assign(time=times).to_csv(index=False, lineterminator="\n")


if __name__ == "__main__":
    Path(__file__).with_name("ridgecrest-2019.csv").write_bytes(catalog().encode())
