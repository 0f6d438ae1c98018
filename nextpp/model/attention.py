"""Self-attention (Eq. 9) and cross-attention (Eq. 10), each over a window of the latest events."""

import math
from typing import Protocol

import torch
from torch import Tensor, nn


class Past(Protocol):
    """Supplies the window of each event: from a stored sequence (`Band`) or from a sampler's cache."""

    def asked(self, rows: Tensor) -> Tensor:
        """Of a tensor with a row for each input event, the rows of the events that an outlook is wanted for."""

    def recall(self, layer: int, keys: Tensor, values: Tensor, cross: bool) -> tuple[Tensor, Tensor, Tensor]:
        """For R groups of B events: keys (R, S, D), values (R, S, D), and the slots that each event sees (R, B, S).

        The groups cover all input events for self-attention, and the asked ones for cross-attention.
        """


class Attention(nn.Module):
    def __init__(self, layer: int, query_width: int, width: int, heads: int, dropout: float, cross: bool) -> None:
        super().__init__()
        self.layer, self.heads, self.cross = layer, heads, cross
        self.query = nn.Linear(query_width, width)
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, width, bias=False)
        self.output = nn.Linear(width, width)
        self.dropout = nn.Dropout(dropout)
        self.norm = nn.LayerNorm(width)

    def forward(
        self, residual: Tensor, asking: Tensor, events: Tensor, past: Past, weights: list[Tensor] | None
    ) -> Tensor:
        """LayerNorm(residual + attention of `asking` over `events`), for Q queries an event: (N, Q, D)."""
        keys, values, seen = past.recall(self.layer, self.key(events), self.value(events), self.cross)
        queries = self.query(asking).reshape(len(keys), -1, keys.shape[2])
        queries, keys, values = (self._by_head(x) for x in (queries, keys, values))
        seen = (seen if seen.shape[1] == 1 else seen.repeat_interleave(asking.shape[1], 1))[:, None]
        if weights is not None:  # the fused kernel does not return them
            scores = queries @ keys.transpose(2, 3) / math.sqrt(keys.shape[-1])
            weights.append(scores.masked_fill(~seen, -math.inf).softmax(-1))  # (R, H, Q, W)
        mixed = nn.functional.scaled_dot_product_attention(queries, keys, values, seen)
        return self.norm(residual + self.dropout(self.output(mixed.transpose(1, 2).reshape(residual.shape))))

    def _by_head(self, x: Tensor) -> Tensor:
        return x.unflatten(2, (self.heads, -1)).transpose(1, 2)


class Band:
    """Windows over stored events: slot w of an event's window holds the event w places before it.

    `context` lists the asked events and enough earlier ones for every layer, so that an outlook does not depend on
    which other events are asked for with it. Nothing is padded.
    """

    def __init__(self, rows: Tensor, positions: Tensor, window: int, layers: int, device: torch.device) -> None:
        """`rows` increase strictly. They and `positions` are on the CPU, so that a GPU is never waited for."""
        starts = rows - positions[rows].clamp(max=(layers + 1) * (window - 1))
        starts[1:] = torch.maximum(starts[1:], rows[:-1] + 1)
        lengths = rows - starts + 1
        ends = lengths.cumsum(0) - 1
        context = torch.arange(int(ends[-1]) + 1) + (rows - ends).repeat_interleave(lengths)
        lags = torch.arange(window)
        self.context, self._asked = context.to(device), ends.to(device)
        self._slots = (torch.arange(len(context))[:, None] - lags).clamp(min=0).to(device)
        self._seen = (lags <= positions[context, None]).to(device)

    def asked(self, rows: Tensor) -> Tensor:
        return rows.index_select(0, self._asked)

    def recall(self, layer: int, keys: Tensor, values: Tensor, cross: bool) -> tuple[Tensor, Tensor, Tensor]:
        slots, seen = (self.asked(self._slots), self.asked(self._seen)) if cross else (self._slots, self._seen)
        keys, values = (x.index_select(0, slots.flatten()).unflatten(0, slots.shape) for x in (keys, values))
        return keys, values, seen[:, None]
