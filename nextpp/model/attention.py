"""Self-attention (Eq. 9) and cross-attention (Eq. 10), each over a window of the latest events."""

import math
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn


class Recalled(NamedTuple):
    """R groups of B events, each of which shares S slots of earlier events."""

    memories: Tensor  # (R, S, 2D) keys and values
    lags: Tensor  # (R or 1, B, S) how many events back each slot lies
    seen: Tensor  # (R, B, S) whether it is in the event's window
    members: Tensor | None = None  # (R · B,) the event in each place, unless they are simply in order
    places: Tensor | None = None  # (N,) and each event's place


class Past(Protocol):
    """Supplies the window of each event: from a stored sequence (`Band`) or from a sampler's cache."""

    def asked(self, rows: Tensor) -> Tensor:
        """Of a tensor with a row for each input event, the rows of the events that an outlook is wanted for."""

    def recall(self, layer: int, memories: Tensor, cross: bool) -> Recalled:
        """The groups cover all input events for self-attention, and the asked ones for cross-attention."""


class Attention(nn.Module):
    slopes: Tensor
    own: Tensor

    def __init__(
        self, layer: int, source: int, width: int, heads: int, recency: float, dropout: float, cross: bool
    ) -> None:
        """Each head's scores fall with the lag, the first by `recency` an event and each next by a quarter of that."""
        super().__init__()
        self.layer, self.heads, self.cross = layer, heads, cross
        # With one head, the keys and values absorb the other two projections.
        self.query, self.output = (nn.Linear(width, width) if heads > 1 else nn.Identity() for _ in range(2))
        self.key_value = nn.Linear(source, 2 * width, bias=False)
        self.dropout = nn.Dropout(dropout)
        self.norm = nn.LayerNorm(width)
        self.register_buffer("slopes", -recency / 4 ** torch.arange(heads)[:, None, None], persistent=False)
        own = torch.eye(heads).repeat_interleave(width // heads, 1)[:, None]  # each head's columns: (H, 1, D)
        self.register_buffer("own", own, persistent=False)

    def forward(self, asking: Tensor, events: Tensor, past: Past, weights: list[Tensor] | None) -> Tensor:
        """LayerNorm(asking + its attention over `events`), for Q queries an event: (N, Q, D).

        `weights` is given (N, H, Q, S), by how many events back.
        """
        memories, lags, seen, members, places = past.recall(self.layer, self.key_value(events), self.cross)
        (groups, size, slots), queries = seen.shape, self.query(asking)
        queries = queries if members is None else queries.index_select(0, members)
        # A head's query is zero outside its columns, so all heads read the keys and values where they lie, uncopied.
        keys, values = memories.chunk(2, 2)
        queries = queries.view(groups, 1, -1, keys.shape[2]) * (self.own * (self.heads / keys.shape[2]) ** 0.5)
        scores = torch.bmm(queries.flatten(1, 2), keys.mT).view(groups, self.heads, size, -1, slots)
        hidden = torch.where(seen, 0.0, -math.inf)
        shares = (scores + torch.addcmul(hidden[:, None], self.slopes, lags[:, None])[:, :, :, None]).softmax(-1)
        mixed = torch.bmm(shares.flatten(1, 3), values).view_as(queries)
        mixed = ((mixed * self.own).sum(1) if self.heads > 1 else mixed).view(groups * size, *asking.shape[1:])
        if weights is not None:
            order = (lags % slots).argsort(2)[:, None, :, None].expand_as(shares)
            by_lag = shares.gather(4, order).transpose(1, 2).flatten(0, 1)
            weights.append(by_lag if places is None else by_lag[places])
        mixed = mixed if places is None else mixed.index_select(0, places)
        return self.norm(asking + self.dropout(self.output(mixed)))
