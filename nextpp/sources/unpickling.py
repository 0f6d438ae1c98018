"""Reading a pickle without running it: only plain data and NumPy numbers come out."""

import io
import pickle
import re
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from nextpp.errors import NextppError

# The opcodes of lists, dictionaries, numbers and short names, with a memo of under 2^25 entries.
_LISTS_AND_DICTS = re.compile(
    rb"(?s)(?:[hKq\x80].|[G\x95].{8}|[]}(uesaN\x94]|[Jj].{4}|M..|r...[\0\1]|%s)*+\."
    % b"|".join(rb"(?:[U\x8c]\x%02x|X\x%02x\0\0\0).{%d}" % (size, size, size) for size in range(40))
)


class _Dtype:
    """Stands in for numpy.dtype, whose own unpickling would accept object types and forged flags."""

    def __init__(self, code: str, *_: object) -> None:
        self.dtype = np.dtype(code)
        if self.dtype.kind not in "biuf":
            raise NextppError(f"The pickle holds NumPy values of type {self.dtype}; only numbers are accepted.")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array(list[Any]):
    """Stands in for numpy.ndarray, and holds its values as a flat list."""

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        *_, dtype, _, content = state
        self[:] = _numbers(content, dtype)


def _numbers(content: bytes | str, dtype: _Dtype) -> list[Any]:
    return np.frombuffer(content.encode("latin-1") if isinstance(content, str) else content, dtype.dtype).tolist()


_STAND_INS = {
    ("numpy", "dtype"): lambda *arguments: _Dtype(*arguments),
    ("numpy", "ndarray"): None,
    ("numpy.core.multiarray", "scalar"): lambda dtype, content: _numbers(content, dtype)[0],
    ("numpy.core.multiarray", "_reconstruct"): lambda *_: _Array(),
    ("numpy.core.numeric", "_frombuffer"): lambda content, dtype, *_: _numbers(content, dtype),
    ("_codecs", "encode"): lambda text, _: text.encode("latin-1"),  # how protocol 2 writes bytes
    ("__builtin__", "bytes"): lambda: b"",
}


class _Plain:
    def find_class(self, module: str, name: str) -> Any:
        key = (module.replace("numpy._core", "numpy.core"), name)
        if key not in _STAND_INS:
            raise NextppError(
                f"The pickle asks for {f'{module}.{name}'[:80]!r}, and only plain data and NumPy numbers are accepted. "
                "Save the sequences as JSON instead."
            )
        stand_in = _STAND_INS[key]
        # A new function each time: a pickle can set attributes on whatever it is handed.
        return stand_in and (lambda *arguments: stand_in(*arguments))


class _QuickUnpickler(_Plain, pickle.Unpickler):
    pass


def _as_list(load: Callable[[Any], None]) -> Callable[[Any], None]:
    def load_list(unpickler: Any) -> None:
        load(unpickler)
        unpickler.stack[-1] = list(unpickler.stack[-1])

    return load_list


class _WaryUnpickler(_Plain, pickle._Unpickler):
    """Python's slower one, which reserves no memory on a file's word. Nested tuples can take for ever to hash."""

    dispatch: ClassVar = pickle._Unpickler.dispatch.copy()
    dispatch.update({code: _as_list(pickle._Unpickler.dispatch[code]) for code in b"t\x85\x86\x87\x91"})
    dispatch[pickle.BYTEARRAY8[0]] = dispatch[pickle.BINBYTES8[0]]


def load_plain(content: bytes) -> Any:
    unpickler = _QuickUnpickler if _LISTS_AND_DICTS.fullmatch(content) else _WaryUnpickler
    try:
        return unpickler(io.BytesIO(content), encoding="latin-1").load()
    except NextppError:
        raise
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise NextppError("The pickle is damaged or cut short. Download or export it again.") from error
