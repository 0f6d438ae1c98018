"""Simulated data for the tests."""

import io
import math

import numpy as np
import pandas as pd

import nextpp
from nextpp.events.simulate import Etas, Hawkes

START = pd.Timestamp("2020-01-01", tz="UTC")
FIRST, COUNT = 200, 12  # the rows of a view
PLAIN = {"adapt": False, "compare": False}  # a forecast by the model alone, exactly as it was trained
HAWKES = Hawkes(background=(0.3, 0.1), offspring=((0.2, 0.4), (0.1, 0.3)), decay=3.0)


def dated(days):
    return (START + pd.to_timedelta(days, "D")).floor("ms")


def quakes(days=500, seed=3):
    events = Etas().simulate(days, seed)
    places = np.random.default_rng(seed).uniform(-1, 1, (2, len(events)))
    return pd.DataFrame(
        {
            "time": dated(events["time"].to_numpy()),
            "latitude": (36 + places[0]).round(4),
            "longitude": (-118 + places[1]).round(4),
            "mag": np.floor(events["magnitude"] * 100) / 100,
        }
    )


def log(duration=600, seed=0, names=("alarm", "reset")):
    events = HAWKES.simulate(duration, seed)
    return events.assign(mark=np.array(names)[events["mark"]])


def cases(count=40):
    return pd.concat([log(25, seed).assign(case=f"case {seed}") for seed in range(count)], ignore_index=True)


def read_text(text, encoding="utf-8", **options):
    return nextpp.read(io.BytesIO(text.encode(encoding)), **options)


def constant_rate_model(rate):
    """A real network, with its backbone set to a constant and its correction to none."""
    times = np.random.default_rng(0).exponential(0.7, 60).cumsum()
    model = nextpp.fit(nextpp.read(pd.DataFrame({"time": times, "mark": "a"})), epochs=1, device="cpu")
    head = model.network.head
    for parameter in head.parameters():
        parameter.zero_()
    head.backbone.log_offspring.fill_(-math.inf)
    head.backbone.log_background.fill_(math.log(rate * model.description.mean_gap - head.backbone.least_background))
    return model
