"""Reading a pickle without running it: only plain data and NumPy numbers come out."""

import io
import pickle
from typing import Any

import numpy as np

from nextpp.errors import NextppError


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


class _PlainUnpickler(pickle.Unpickler):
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


def load_plain(content: bytes) -> Any:
    try:
        return _PlainUnpickler(io.BytesIO(content), encoding="latin-1").load()
    except NextppError:
        raise
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise NextppError("The pickle is damaged or cut short. Download or export it again.") from error
