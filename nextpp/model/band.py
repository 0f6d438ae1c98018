"""Attention's windows over stored events."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nextpp.events.times import Ints
from nextpp.model.attention import Recalled

_TILE = 16  # neighbours that share their slots, so that attention is a few large matrix products


class _Tiles(NamedTuple):
    slots: Tensor  # (R · S,) the input event in each
    seen: Tensor
    members: Tensor | None = None
    places: Tensor | None = None


class Band:
    """`context` lists the asked events, the event after each if `ahead`, and enough earlier ones for every layer.

    So an outlook does not depend on which other events are asked for with it.
    """

    def __init__(
        self, rows: Ints, positions: Ints, window: int, layers: int, device: torch.device, ahead: bool = False
    ) -> None:
        """`rows` increase strictly. All indices are worked out on the CPU, so that a GPU is never waited for."""
        starts, ends = rows - np.minimum(positions[rows], (layers + 1) * (window - 1)), rows + ahead + 1
        starts[1:] = np.maximum(starts[1:], ends[:-1])
        lengths = ends - starts
        shifts = ends - lengths.cumsum()
        context, asked = np.arange(lengths.sum()) + shifts.repeat(lengths), rows - shifts

        def moved(values: np.ndarray) -> Tensor:
            return torch.from_numpy(values).to(device, non_blocking=True)

        self._asked = moved(asked)
        if layers:
            context = np.append(context, np.full(-len(context) % _TILE, context[-1]))
            offsets = np.arange(1 - window, _TILE)
            lags = np.arange(_TILE)[:, None] - offsets
            seen = (lags >= 0) & (lags <= np.minimum(positions[context], window - 1).reshape(-1, _TILE, 1))
            slots = np.maximum(np.arange(0, len(context), _TILE)[:, None] + offsets, 0)
            wanted, tiles = np.unique(asked // _TILE, return_inverse=True)
            places, members = tiles * _TILE + asked % _TILE, np.zeros(len(wanted) * _TILE, np.int64)
            members[places] = np.arange(len(asked))
            self._lags = moved(lags[None].astype(np.float32))
            self._all = _Tiles(moved(slots.ravel()), moved(seen))
            self._wanted = _Tiles(*map(moved, (slots[wanted].ravel(), seen[wanted], members, places)))
        self.context = moved(context)

    def asked(self, rows: Tensor) -> Tensor:
        return rows.index_select(0, self._asked)

    def following(self, rows: Tensor) -> Tensor:
        return rows.index_select(0, self._asked + 1)

    def recall(self, layer: int, memories: Tensor, cross: bool) -> Recalled:
        slots, seen, members, places = self._wanted if cross else self._all
        return Recalled(
            memories.index_select(0, slots).unflatten(0, (len(seen), -1)), self._lags, seen, members, places
        )
