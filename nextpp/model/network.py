"""NEXTPP: the two paths, and the cross-attention that joins them."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.events.splits import TRAIN
from nextpp.events.times import Ints
from nextpp.model.attention import Attention, Band, Past
from nextpp.model.embedding import Embedding, MemoryEncoding, PositionEncoding
from nextpp.model.evolution import Evolution
from nextpp.model.grid import Grid, fit_grid
from nextpp.model.heads import Backbone, HawkesHead, SoftplusHead
from nextpp.model.inputs import Inputs, make_inputs
from nextpp.model.intensity import Clock, Curves, at_knots, between_knots
from nextpp.model.memory import EARTHQUAKE_CHANNELS
from nextpp.model.settings import Settings


@dataclass(frozen=True)
class Outlook:
    """What the model expects after each of N events, for as long as nothing else happens."""

    curves: Curves
    gamma: Tensor  # (N, d)
    tau: Tensor  # (N, d)
    states: Tensor  # (N, K, d) z at the knots
    context: Tensor  # (N, K, D) C at the knots
    head: HawkesHead | SoftplusHead

    def take(self, rows: Tensor) -> "Outlook":
        curves = Curves(self.curves.clock, self.curves.log_rates[rows])
        return Outlook(curves, self.gamma[rows], self.tau[rows], self.states[rows], self.context[rows], self.head)

    def mark_log_shares(self, gaps: Tensor) -> Tensor:
        """Each mark's share of the intensity, from logits interpolated between knots: (N, Q) → (N, Q, M)."""
        left, weight = self.curves.clock.bracket(gaps, self.context.shape[1])
        low, high = (self.head.mark_logits(at_knots(self.context, knot), knot) for knot in (left, left + 1))
        return torch.lerp(low, high, weight[..., None].float()).log_softmax(-1)

    def state(self, gaps: Tensor) -> Tensor:
        """The evolved latent state: (N, Q) → (N, Q, d)."""
        return between_knots(self.states, self.curves.clock, gaps)

    def log_likelihoods(self, gaps: Tensor, marks: Tensor) -> tuple[Tensor, Tensor]:
        """The time and mark terms of Eq. 12 for the next events, each (N,). An unseen mark's term is 0."""
        shares = self.mark_log_shares(gaps[:, None])[:, 0].gather(1, marks.clamp(min=0)[:, None])[:, 0]
        return self.curves.log_density(gaps[:, None])[:, 0], shares * (marks >= 0)


class Network(nn.Module):
    def __init__(self, settings: Settings, description: Description, grid: Grid) -> None:
        super().__init__()
        self.settings, self.description, self.grid = settings, description, grid
        self.channels = EARTHQUAKE_CHANNELS if description.law else 1
        width, marks, layers = settings.width, len(description.marks), settings.layers
        hawkes = settings.head == "hawkes"
        self.clock = Clock(grid.offset, grid.knots + grid.tail_knots if hawkes else grid.knots)

        remembers = settings.embedding == "memory"
        timing = MemoryEncoding(width, grid, self.channels) if remembers else PositionEncoding(width)
        self.embedding = Embedding(marks, width, timing)
        self.evolution = Evolution(settings, grid)
        self.self_attention = nn.ModuleList(
            Attention(layer, width, width, settings.heads, settings.dropout, cross=False) for layer in range(layers)
        )
        # The decoder is linear, so the query of O = decoder(z) is one linear map of z.
        self.cross_attention = Attention(layers, settings.latent, width, settings.heads, settings.dropout, cross=True)
        self.head = (
            HawkesHead(width, marks, Backbone(grid, self.clock, self.channels))
            if hawkes
            else SoftplusHead(width, marks, self.clock)
        )

    @property
    def device(self) -> torch.device:
        return self.clock.knots.device

    def forward(self, inputs: Inputs, past: Past, weights: list[Tensor] | None = None) -> Outlook:
        """`weights`, if given, collects each self-attention layer's weights, then cross-attention's."""
        events = self.embedding(inputs)  # (L, D)
        gamma, tau = self.evolution.encode(past.asked(events))
        states = self.evolution(self.evolution.draw(gamma, tau))  # (N, K, d)
        for attention in self.self_attention:
            events = attention(events[:, None], events[:, None], events, past, weights)[:, 0]  # Eq. 9
        context = self.cross_attention(self.evolution.decoder(states), states, events, past, weights)  # Eq. 8 and 10
        curves = Curves(self.clock, self.head.log_rates(context, past.asked(inputs.sums)))
        return Outlook(curves, gamma, tau, states, context, self.head)


class History:
    """Stored events, ready for one network to look ahead from any of them."""

    def __init__(self, network: Network, sequences: Sequences) -> None:
        self.network, self.sequences = network, sequences
        inputs = make_inputs(sequences, network.description.mean_gap, network.grid.memory_scales, network.channels)
        self._positions, self.inputs = inputs.positions, inputs.to(network.device)

    def band(self, rows: Tensor) -> Band:
        settings = self.network.settings
        return Band(rows, self._positions, settings.window, settings.layers, self.network.device)

    def outlook(self, rows: Tensor) -> Outlook:
        """After each of the given events, whose rows increase strictly."""
        band = self.band(rows)
        return self.network(self.inputs.take(band.context), band)

    @torch.no_grad()
    def outlooks(self, rows: Ints) -> Iterator[tuple[Ints, Outlook]]:
        """The same for any number of events, a bounded chunk at a time, and without gradients."""
        size = 8_192 if self.network.device.type == "cuda" else 1_024
        size = max(16, size * 32 // max(32, len(self.network.description.marks)))
        for start in range(0, len(rows), size):
            chunk = rows[start : start + size]
            yield chunk, self.outlook(torch.tensor(chunk))


def untrained(settings: Settings, description: Description, sequences: Sequences) -> Network:
    """A network with random weights, scaled to the training rows of `sequences`."""
    rows = sequences.scored(TRAIN)
    gaps, ids = sequences.gaps[rows] / description.mean_gap, sequences.sequence_ids[rows]
    longest_span = float(torch.bincount(torch.tensor(ids), torch.tensor(gaps)).max())
    network = Network(settings, description, fit_grid(gaps, longest_span, settings.knots))
    training = History(network, sequences).inputs.take(torch.tensor(rows - 1))
    for module in network.modules():
        if isinstance(module, MemoryEncoding | Backbone):
            module.standardise(training)
    if isinstance(network.head, HawkesHead):
        shares = description.law.shares if description.law else description.observed_shares
        network.head.log_shares.copy_(torch.tensor(shares).log())
    return network
