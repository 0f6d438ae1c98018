"""Dataclasses as JSON and back, with their types checked.

No validation library is used, so that a model trains and loads on a machine with little but PyTorch.
"""

import json
import math
import numbers
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

T = TypeVar("T")
FORMAT_VERSION = 1  # of model files, run folders and study folders
_MOST_BYTES = 2**26  # the longest history that the settings allow is shorter
_SCALARS: dict[Any, tuple[Any, str]] = {
    float: (numbers.Real, "a number"),
    int: (numbers.Integral, "a whole number"),
    bool: (bool, "true or false"),
    str: (str, "text"),
}
_hints = cache(get_type_hints)


class NewerFormatError(ValueError):
    """Written by a later version."""


def to_json(record: Any) -> bytes:
    return json.dumps(asdict(record), separators=(",", ":"), allow_nan=False).encode()


def from_json(kind: type[T], text: str | bytes) -> T:
    """Raises ValueError if a field is missing, unknown or of another type. One whose default is None may be missing."""
    require(len(text) <= _MOST_BYTES, "too long")
    try:
        plain = json.loads(text, parse_float=_finite, parse_constant=_finite)
        check_format(plain.get("format_version", FORMAT_VERSION))
        return convert(kind, plain)
    except (TypeError, KeyError, AttributeError, RecursionError) as error:
        raise ValueError(f"not a {kind.__name__}") from error


def read_json(kind: type[T], path: Path) -> T:
    require(path.is_file() and path.stat().st_size <= _MOST_BYTES, "not a file of a likely size")
    return from_json(kind, path.read_bytes())


def check_format(version: int) -> None:
    if version > FORMAT_VERSION:
        raise NewerFormatError
    require(version == FORMAT_VERSION, "no such format")


def require(holds: object, fault: str) -> None:
    """For stored values. Whoever reads the file turns this into a message that names it."""
    if not holds:
        raise ValueError(fault)


def writable(text: str) -> str:
    """With a sign in place of what UTF-8 cannot hold, such as half a character, or a file name's undecodable bytes."""
    return text.encode(errors="replace").decode()


def _finite(text: str) -> float:
    require(math.isfinite(number := float(text)), "not a finite number")
    return number


def convert(kind: Any, value: Any) -> Any:
    """Plain data as the annotated type. A union is always of one type and None."""
    if kind in _SCALARS:
        return _scalar(kind, value)
    origin, arguments = get_origin(kind), get_args(kind)
    if type(None) in arguments and (origin is UnionType or len(arguments) == 2):
        return None if value is None else convert(arguments[0], value)
    if origin is Literal:
        require(value in arguments, f"expected one of {', '.join(arguments)}")
        return value
    if origin is dict:
        return {convert(str, name): convert(arguments[1], each) for name, each in value.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        require(all(each.name in value or each.default is None for each in fields(kind)), "a field is missing")
        return kind(**{name: convert(_hints(kind)[name], each) for name, each in value.items()})
    require(isinstance(value, list), "expected a list")
    if origin is tuple:
        require(arguments[-1] is ... or len(value) == len(arguments), "a list of another length")
        return tuple(convert(arguments[0], each) for each in value)
    return kind(*(convert(float, each) for each in value))  # a NamedTuple of numbers


def _scalar(kind: Any, value: Any) -> Any:
    accepted, words = _SCALARS[kind]
    require(isinstance(value, accepted) and isinstance(value, bool) == (kind is bool), f"expected {words}")
    require(not isinstance(value, int) or abs(value) < 2**63, "expected a smaller number")
    return writable(value) if kind is str else kind(value)
