"""An event service on loopback, after the fdsnws-event 1.2 specification."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd

BOUNDS = {"latitude": "latitude", "longitude": "longitude", "magnitude": "mag"}
PARAMETERS = {"starttime", "endtime", "latitude", "longitude", "maxradius"}
PARAMETERS |= {f"{end}{name}" for end in ("min", "max") for name in BOUNDS}
EVENT = """<event publicID="smi:test/query?eventid=t{0.Index}"><type>{1}</type>
<origin publicID="smi:test/origin/{0.Index}"><time><value>{0.time:%Y-%m-%dT%H:%M:%S.%f}Z</value></time>
<latitude><value>{0.latitude}</value></latitude><longitude><value>{0.longitude}</value></longitude>
<depth><value>8500</value></depth></origin>
<magnitude publicID="smi:test/magnitude/{0.Index}"><mag><value>{0.mag}</value></mag>
<originID>smi:test/origin/{0.Index}</originID></magnitude></event>"""


def quakeml(events):
    body = "".join(EVENT.format(row, getattr(row, "type", "earthquake")) for row in events.itertuples())
    return (
        '<?xml version="1.0"?><q:quakeml xmlns="http://quakeml.org/xmlns/bed/1.2" '
        'xmlns:q="http://quakeml.org/xmlns/quakeml/1.2">'
        f'<eventParameters publicID="smi:test/all">{body}</eventParameters></q:quakeml>'
    ).encode()


def unit_vectors(latitude, longitude):
    north, east = np.radians(latitude), np.radians(longitude)
    return np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


class FdsnServer(ThreadingHTTPServer):
    """`faults` lists what goes wrong with the next requests: a status code, "cut", "half", "drop" or "page";
    or a function that changes the reply."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.events, self.requests, self.faults = None, [], []
        self.cap, self.over_cap = 20_000, 400  # USGS's way; the specification's is 413; None cuts the reply short

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def select(self, query):
        events = self.events
        events = events[
            events["time"].between(*(pd.Timestamp(query[name], tz="UTC") for name in ("starttime", "endtime")))
        ]
        for name, column in BOUNDS.items():
            events = events[
                events[column].between(float(query.get(f"min{name}", -999)), float(query.get(f"max{name}", 999)))
            ]
        if "maxradius" in query:
            centre = unit_vectors(float(query["latitude"]), float(query["longitude"]))
            cosines = centre @ unit_vectors(events["latitude"], events["longitude"])
            events = events[cosines >= np.cos(np.radians(float(query["maxradius"])))]
        return events.sort_values("time", ascending=False)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", missing=0):
        self.send_response(status)
        if status == 200 and "gzip" in self.headers.get("Accept-Encoding", ""):
            body = gzip.compress(body, 1)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) - missing])

    def do_GET(self):
        server, address = self.server, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        server.requests.append(query)
        fault = server.faults.pop(0) if server.faults else None
        if address.path != "/fdsnws/event/1/query":
            return self.reply(404)
        longitudes = [float(value) for name, value in query.items() if name.endswith("longitude")]
        if set(query) - PARAMETERS or any(abs(value) > 180 for value in longitudes):
            return self.reply(400, b"Error 400: Bad Request\n\nUnknown parameter, or one out of range")
        if fault == "drop":
            return None
        if fault == "page":
            return self.reply(200, b"<!DOCTYPE html><html><body>Please sign in</body></html>")
        if isinstance(fault, int):
            return self.reply(fault, f"Error {fault}: not today".encode())

        events = server.select(query)
        if len(events) > server.cap and server.over_cap:
            text = f"Error {server.over_cap}\n\n{len(events)} matching events exceeds search limit of {server.cap}."
            return self.reply(server.over_cap, text.encode())
        if events.empty:
            return self.reply(204)
        body = quakeml(events.iloc[: server.cap])
        body = fault(body) if callable(fault) else body
        return self.reply(200, body[: len(body) // 2] if fault == "half" else body, missing=20 * (fault == "cut"))
