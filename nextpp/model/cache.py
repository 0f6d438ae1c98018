"""The keys and values that sampled futures attend to, so that no event is encoded twice."""

import torch
from torch import Tensor, nn

from nextpp.model.attention import Recalled
from nextpp.model.band import Band
from nextpp.model.process import History


class Cache:
    """A ring of slots for each running future: the event at position n of its sequence is in slot n mod `slots`."""

    def __init__(self, history: History, rows: Tensor, longest_block: int) -> None:
        """Futures may start from any of `rows`. A ring has room for `longest_block` events beyond the window."""
        process = history.process
        self._window = process.window
        self._slots = torch.arange(process.window + longest_block - 1, device=process.device)
        self._lags_by_slot = self._lags(self._slots).float()
        self._origins: list[Tensor] = []  # for each layer: (origins, slots, 2D)
        if process.layers:
            distinct, inverse = rows.unique(return_inverse=True)
            recorder = _Recorder(history.band(distinct))
            inputs = history.inputs.take(recorder.band.context)
            process(inputs, recorder)
            places = recorder.asked(torch.arange(len(inputs.marks), device=process.device))[inverse]
            sources = (places[:, None] - self._lags(inputs.positions[places])).clamp(min=0)
            self._origins = [each[sources] for each in recorder.recorded]
        self._rings = [each[:0] for each in self._origins]

    def _lags(self, positions: Tensor) -> Tensor:
        return (positions[..., None] - self._slots) % len(self._slots)

    def admit(self, origins: Tensor) -> None:
        """Add futures after those that are running."""
        self._rings = [torch.cat([ring, each[origins]]) for ring, each in zip(self._rings, self._origins, strict=True)]

    def shrink(self, count: int, holes: Tensor, movers: Tensor) -> None:
        """Keep `count` futures, with the last ones moved into the places of those that ended."""
        for index, ring in enumerate(self._rings):
            ring[holes] = ring[movers]
            self._rings[index] = ring[:count]

    def expect(self, positions: Tensor) -> None:
        """The next pass brings the events at these positions, (F, B). They replace any that were there before."""
        if self._rings:
            futures = torch.arange(len(positions), device=positions.device)[:, None]
            slots = positions % len(self._slots)
            self._places = (futures * len(self._slots) + slots).flatten()
            self._behind = nn.functional.embedding(slots, self._lags_by_slot)
            self._seen = self._behind <= positions.clamp(max=self._window - 1).float()[..., None]

    def asked(self, rows: Tensor) -> Tensor:
        return rows

    def recall(self, layer: int, memories: Tensor, cross: bool) -> Recalled:
        self._rings[layer].flatten(0, 1).index_copy_(0, self._places, memories)
        return Recalled(self._rings[layer], self._behind, self._seen)


class _Recorder:
    """A band that keeps the keys and values that pass through it."""

    def __init__(self, band: Band) -> None:
        self.band, self.asked = band, band.asked
        self.recorded: list[Tensor] = []

    def recall(self, layer: int, memories: Tensor, cross: bool) -> Recalled:
        self.recorded.append(memories)
        return self.band.recall(layer, memories, cross)
