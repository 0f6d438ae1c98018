"""Rebuild outlines.npz from two TopoJSON files: `python assets/build_outlines.py countries-50m.json states-10m.json`.

They come from the npm packages world-atlas (Natural Earth) and us-atlas (US Census Bureau). Both maps are in the
public domain.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np


def _arcs_of(nested: Any) -> Iterator[int]:
    if isinstance(nested, int):
        yield nested if nested >= 0 else ~nested
    else:
        for each in nested:
            yield from _arcs_of(each)


def lines(path: str, layer: str, fewest_owners: int) -> np.ndarray:
    """Longitude and latitude, with a row of NaN between lines. A border is an arc that two shapes own."""
    topology = json.loads(Path(path).read_text(encoding="utf-8"))
    owners = Counter(_arcs_of(shape["arcs"] for shape in topology["objects"][layer]["geometries"]))
    scale, offset = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [
        np.cumsum(topology["arcs"][arc], 0) * scale + offset for arc, count in owners.items() if count >= fewest_owners
    ]
    points = np.concatenate([np.vstack([arc, [np.nan, np.nan]]) for arc in arcs])
    jumps = np.flatnonzero(np.abs(np.diff(points[:, 0])) > 180) + 1  # across the 180th meridian
    return np.insert(points, jumps, np.nan, 0).round(2).astype(np.float32)


if __name__ == "__main__":
    countries, states = lines(sys.argv[1], "countries", 1), lines(sys.argv[2], "states", 2)
    np.savez_compressed(Path(__file__).with_name("outlines.npz"), countries=countries, states=states)
