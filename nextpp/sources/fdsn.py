"""Downloading a catalog from an FDSN event service, whole or not at all."""

import hashlib
import io
import itertools
import os
import re
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any

import pandas as pd

from nextpp.errors import NextppError, listing
from nextpp.events.places import KM_A_DEGREE, Circle, Region
from nextpp.events.times import Moment, parse_time, to_axis
from nextpp.limits import check_events
from nextpp.sources.quakeml import COLUMNS, BrokenXmlError, read_quakeml, root_name
from nextpp.storage import home, write_atomically

PROVIDERS = {
    "USGS": "https://earthquake.usgs.gov",
    "EMSC": "https://www.seismicportal.eu",
    "ISC": "https://www.isc.ac.uk",
    "GEOFON": "https://geofon.gfz.de",
    "GEONET": "https://service.geonet.org.nz",
    "INGV": "https://webservices.ingv.it",
    "ETH": "https://eida.ethz.ch",
    "NCEDC": "https://service.ncedc.org",
    "SCEDC": "https://service.scedc.caltech.edu",
}
RETRY_SECONDS = (1.0, 4.0, 10.0)
TIMEOUT_SECONDS = 180
_SETTLED = pd.Timedelta(days=30)  # later than this, a catalog is still being filled in, and is not cached
_NOTHING_SAVED = "No catalog was saved. Trying again carries on from the last whole year."


@dataclass(frozen=True)
class Query:
    start: Moment
    end: Moment | None = None  # now
    region: Region | None = None
    circle: Circle | None = None
    min_magnitude: float | None = None
    provider: str = "USGS"

    @property
    def address(self) -> str:
        """NEXTPP_USGS_URL names a mirror to ask in place of USGS."""
        name = self.provider.upper()
        if name in PROVIDERS:
            return (name == "USGS" and os.environ.get("NEXTPP_USGS_URL")) or PROVIDERS[name]
        if not re.match(r"https?://", self.provider):
            raise NextppError(
                f"Unknown provider {self.provider!r}. Give an address, or one of {listing(PROVIDERS, 20)}."
            )
        return self.provider.split("/fdsnws")[0].rstrip("/")

    def years(self) -> list[tuple[pd.Timestamp, pd.Timestamp]]:
        """The period, cut at each New Year."""
        start, end = to_axis(
            pd.Series(
                [parse_time(each, True) for each in (self.start, self.end or pd.Timestamp.now("UTC"))]
            ).to_numpy(),
            True,
        )
        if start >= end:
            raise NextppError("The start must come before the end.")
        new_years = pd.date_range(start, min(end, pd.Timestamp.now("UTC")), freq="YS", normalize=True)
        return list(itertools.pairwise([start, *new_years[(new_years > start) & (new_years < end)], end]))

    def areas(self) -> list[dict[str, float]]:
        """The service's parameters: one set, or two for a box across the 180th meridian."""
        common = {} if self.min_magnitude is None else {"minmagnitude": float(self.min_magnitude)}
        if self.circle and self.region:
            raise NextppError("Give a region or a circle, not both.")
        if self.circle:
            latitude, longitude, radius_km = self.circle
            centre = {"latitude": latitude, "longitude": longitude - 360 * (longitude > 180)}
            return [common | centre | {"maxradius": min(radius_km / KM_A_DEGREE, 180)}]
        if not self.region:
            return [common]
        region = self.region
        common |= {"minlatitude": region.south, "maxlatitude": region.north}
        return [common | {"minlongitude": west, "maxlongitude": east} for west, east in region.spans()]


def download(query: Query, progress: Callable[[float], None] | None = None, refresh: bool = False) -> pd.DataFrame:
    """Every event that the service has, once, as a table of text. `refresh` ignores the cache."""
    service, pieces, tables = _Service(query.address), list(itertools.product(query.years(), query.areas())), []
    for done, ((start, end), area) in enumerate(pieces):
        if progress:
            progress(done / len(pieces))
        key = hashlib.sha256(repr((query.address, start.isoformat(), end.isoformat(), area)).encode()).hexdigest()
        path = home() / "cache" / f"{key}.parquet"
        table = None
        if not refresh:
            with suppress(OSError, ValueError):  # not cached, or damaged
                table = pd.read_parquet(path)
        if table is None:
            table = service.events(start, end, area)
            if end < pd.Timestamp.now("UTC") - _SETTLED:
                write_atomically(path, table.to_parquet())
        tables.append(table)
        check_events(sum(map(len, tables)))
    table = pd.concat(tables, ignore_index=True)
    if table.empty:
        raise NextppError("The service has no events that match. Widen the period or the area, or lower the magnitude.")
    if table["mag"].isna().all():
        raise NextppError(
            "None of the events that match has a magnitude. Set a smallest magnitude, or try another service."
        )
    # Both ends of a period are included, so an event on a boundary comes twice. Cleaning settles revisions.
    return table.drop_duplicates(["id", "time", "mag"], ignore_index=True)


class _PassingFaultError(NextppError):
    """Worth another try."""


class _TooManyError(NextppError):
    """Worth asking for in halves."""


class _Service:
    def __init__(self, address: str) -> None:
        self.address = address

    def events(self, start: pd.Timestamp, end: pd.Timestamp, area: dict[str, float]) -> pd.DataFrame:
        """Halves a period that holds too many events. A round number of them may be a silent cap, so it does too."""
        try:
            table = self._ask_patiently(start, end, area)
            if table.empty or len(table) % 500:
                return table
        except _TooManyError:
            pass
        if end - start < pd.Timedelta(seconds=2):
            raise NextppError(f"{self.address} refuses even one second of this catalog as too large. {_NOTHING_SAVED}")
        middle = (start + (end - start) / 2).floor("ms")
        table = pd.concat([self.events(start, middle, area), self.events(middle, end, area)], ignore_index=True)
        check_events(len(table))
        return table

    def _ask_patiently(self, *request: Any) -> pd.DataFrame:
        for pause in RETRY_SECONDS:
            try:
                return self._ask(*request)
            except _PassingFaultError:
                time.sleep(pause)
        return self._ask(*request)

    def _ask(self, start: pd.Timestamp, end: pd.Timestamp, area: dict[str, float]) -> pd.DataFrame:
        from obspy import UTCDateTime
        from obspy.clients.fdsn import Client, header

        try:
            client, reply = Client(self.address, timeout=TIMEOUT_SECONDS, _discover_services=False), io.BytesIO()
        except ValueError:
            raise NextppError(f"{self.address!r} is not a valid address.") from None
        try:
            client.get_events(UTCDateTime(start.isoformat()), UTCDateTime(end.isoformat()), filename=reply, **area)
            if reply.getvalue().strip() and root_name(reply.getvalue()) != "quakeml":
                raise NextppError(f"{self.address} answered with something other than a catalog. Check the address.")
            return read_quakeml(reply.getvalue())
        except header.FDSNNoDataException:
            return pd.DataFrame(columns=COLUMNS, dtype=str)
        except (BrokenXmlError, HTTPException, EOFError, OSError, zlib.error):
            raise self._cut_off() from None
        except header.FDSNException as error:
            raise self._explain(error) from None

    def _cut_off(self) -> NextppError:
        return _PassingFaultError(f"The download from {self.address} was cut off part-way. {_NOTHING_SAVED}")

    def _explain(self, error: Exception) -> NextppError:
        """ObsPy reports a failed connection as an unknown error, with the cause's name in its text."""
        status, text = getattr(error, "status_code", None), " ".join(str(error).split())
        said = text.partition("Detailed response of server:")[2].strip()[:200] or text[:200]
        if status == 413 or (
            status == 400 and re.search(r"(?i)exceeds (the )?(search |maximum )?limit|too many events", text)
        ):
            return _TooManyError(said)
        if text.startswith("Unknown Error (URLError)"):
            return _PassingFaultError(
                f"Cannot reach {self.address}. Check that this computer is online. {_NOTHING_SAVED}"
            )
        if text.startswith("Unknown Error"):
            return self._cut_off()
        if status in (429, 500, 502, 503) or text.startswith(
            ("Timed Out", "Unknown HTTP code: 5", "Unknown HTTP code: 408")
        ):
            return _PassingFaultError(f"{self.address} is busy or down, and said {said!r}. {_NOTHING_SAVED}")
        return NextppError(f"{self.address} refused the request, and said {said!r}.")
