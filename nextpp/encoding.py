"""Dataclasses as JSON and back, with their types checked.

No validation library is used, so that a model trains and loads on a machine with little but PyTorch.
"""

import json
import numbers
from dataclasses import asdict, is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

T = TypeVar("T")
_ACCEPTED: dict[Any, Any] = {float: numbers.Real, int: numbers.Integral}


def to_json(record: Any) -> bytes:
    return json.dumps(asdict(record), separators=(",", ":"), allow_nan=False).encode()


def from_json(kind: type[T], text: str | bytes) -> T:
    """Raises ValueError if a field is missing, unknown or of another type."""
    try:
        return convert(kind, json.loads(text))
    except (TypeError, KeyError, AttributeError, RecursionError) as error:
        raise ValueError(f"not a {kind.__name__}") from error


def convert(kind: Any, value: Any) -> Any:
    """Plain data as the annotated type. A union is always of one type and None."""
    origin, arguments = get_origin(kind), get_args(kind)
    if type(None) in arguments and (origin is UnionType or len(arguments) == 2):
        return None if value is None else convert(arguments[0], value)
    if origin is Literal:
        if value not in arguments:
            raise ValueError(f"expected one of {', '.join(arguments)}")
        return value
    if origin is dict:
        return {name: convert(arguments[1], each) for name, each in value.items()}
    if origin is tuple:
        return tuple(convert(arguments[0], each) for each in value)
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: convert(hints[name], each) for name, each in value.items()})
    if issubclass(kind, tuple):  # a NamedTuple of numbers
        return kind(*(convert(float, each) for each in value))
    if not isinstance(value, _ACCEPTED.get(kind, kind)):
        raise ValueError(
            f"expected {'a whole number' if kind is int else 'a number' if kind is float else kind.__name__}"
        )
    return kind(value)
