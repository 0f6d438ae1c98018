"""Stored files of format version 1, and systematic ways to damage them."""

import copy
import json
import math
from functools import reduce
from operator import getitem
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures" / "format-1"
_MISSING = object()


def _places(value, path=()):
    """Every field; of a list, only its first and last items."""
    keys = value if isinstance(value, dict) else {0, len(value) - 1} if isinstance(value, list) and value else ()
    for key in keys:
        yield (*path, key)
        yield from _places(value[key], (*path, key))


def _changes(value):
    changes = {"missing": _MISSING, "wrong type": [{}], "NaN": math.nan, "null": None}
    if isinstance(value, list):
        return changes | {"empty": [], "doubled": value * 2, "text": "ab"}
    if isinstance(value, str):
        return changes | {"other text": "../\0\ud800![a](b)", "number": 7}
    if isinstance(value, dict):
        return changes | {"empty": {}, "unknown field": value | {"extra": 1}}
    huge = 10**12 if isinstance(value, int) else 1e300
    return changes | {"huge": huge, "vast": 10**400, "negative": -huge, "minus one": -1, "zero": 0, "text": "1"}


def mutations(text):
    """For each field and each kind of damage: the field's path, the kind, and the JSON with that one change."""
    whole = json.loads(text)
    for path in _places(whole):
        for kind, new in _changes(old := reduce(getitem, path, whole)).items():
            if type(new) is type(old) and new == old:
                continue
            changed = copy.deepcopy(whole)
            parent = reduce(getitem, path[:-1], changed)
            if new is _MISSING:
                del parent[path[-1]]
            else:
                parent[path[-1]] = new
            yield ".".join(map(str, path)), kind, json.dumps(changed)
