"""NEXTPP: the two paths, and the cross-attention that joins them."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.events.splits import TRAIN
from nextpp.model.attention import Attention, Past
from nextpp.model.backbone import Backbone, Tuning
from nextpp.model.embedding import Embedding, MemoryEncoding, PositionEncoding
from nextpp.model.evolution import Evolution
from nextpp.model.grid import Grid, fit_grid
from nextpp.model.heads import HawkesHead, SoftplusHead
from nextpp.model.inputs import Inputs
from nextpp.model.intensity import Clock, between_knots
from nextpp.model.process import History, Outlook, Process
from nextpp.model.settings import Settings
from nextpp.model.variants import Addition, DiscreteEvolution, ForgetfulEncoding, latest_block

_LENGTH_WIDTH = 0.4  # in log events, over which the correction fades past the longest training sequence


@dataclass(frozen=True)
class LatentOutlook(Outlook):
    """With the latent path behind it. The context is C at the nodes."""

    nodes: Clock
    gamma: Tensor  # (N, d)
    tau: Tensor  # (N, d)
    states: Tensor  # (N, Q, d) z at the nodes
    sources: Tensor  # (L, D) what the latent state is encoded from, for every input event

    def state(self, gaps: Tensor) -> Tensor:
        """The evolved latent state: (N, Q) → (N, Q, d)."""
        return between_knots(self.states, self.nodes, gaps)


class Network(Process):
    name = "nextpp"
    exponents: Tensor
    node_knots: Tensor

    def __init__(self, settings: Settings, description: Description, grid: Grid) -> None:
        hawkes = settings.head == "hawkes"
        clock = Clock(grid.offset, grid.knots + grid.tail_knots if hawkes else grid.knots)
        super().__init__(description, clock, grid.memory_scales, description.scored_events[TRAIN])
        self.settings, self.grid, self.window, self.layers = settings, grid, settings.window, settings.layers
        width, marks, layers = settings.width, len(description.marks), settings.layers
        exponents = (0.0, 1.0, 2.0) if description.law else (0.0,)
        self.register_buffer("exponents", torch.tensor(exponents, dtype=torch.float64), persistent=False)

        count = min(settings.nodes, len(grid.knots)) if hawkes else len(grid.knots)
        node_knots = np.linspace(0, len(grid.knots) - 1, count).round().astype(np.int64)
        self.register_buffer("node_knots", torch.tensor(node_knots), persistent=False)
        nodes = np.array(grid.knots)[node_knots]
        self.nodes = Clock(grid.offset, tuple(nodes.tolist()))

        remembers = settings.embedding == "memory"
        encoding = MemoryEncoding if settings.memory else ForgetfulEncoding
        timing = encoding(width, grid, len(exponents), settings.noise) if remembers else PositionEncoding(width)
        self.embedding = Embedding(marks, width, timing)
        self.evolution = (Evolution if settings.evolution == "ode" else DiscreteEvolution)(
            settings, tuple(nodes.tolist())
        )
        self.self_attention = nn.ModuleList(
            Attention(layer, width, width, settings.heads, settings.recency, settings.dropout, cross=False)
            for layer in range(layers)
        )
        fused, heads = settings.cross_width, settings.cross_heads
        last = layers + (settings.block > 1)  # blocks recall earlier events too, just before it
        self.cross_attention = (
            Attention(last, width, fused, heads, settings.recency, settings.dropout, cross=True)
            if settings.cross_attention
            else Addition(settings)
        )
        self.head: HawkesHead | SoftplusHead
        if hawkes:
            # No training gap was longer than the grid's, so the data cannot support a rate far below its inverse.
            backbone = Backbone(clock, grid.memory_scales, exponents, 0.1 / grid.longest_gap)
            self.head = HawkesHead(fused, marks, backbone, np.array(grid.knots), nodes)
        else:
            self.head = SoftplusHead(fused, marks, clock)

    @property
    def excitation(self) -> Backbone | None:
        return self.head.backbone if isinstance(self.head, HawkesHead) else None

    def event_weights(self, marks: Tensor, magnitudes: Tensor) -> Tensor:
        return torch.exp(magnitudes[..., None] * self.exponents)

    def forward(
        self, inputs: Inputs, past: Past, tuning: Tuning | None = None, weights: list[Tensor] | None = None
    ) -> LatentOutlook:
        """`weights`, if given, collects each self-attention layer's weights, then cross-attention's."""
        events = embedded = self.embedding(inputs)  # (L, D)
        for attention in self.self_attention:
            events = attention(events[:, None], events, past, weights)[:, 0]  # Eq. 9
        sources = events if self.settings.latent_from == "attention" else embedded
        block = self.settings.block
        starts, waited = (
            latest_block(block, self.layers, sources, inputs, past) if block > 1 else (past.asked(sources), None)
        )
        gamma, tau = self.evolution.encode(starts)
        states = self.evolution(self.evolution.draw(gamma, tau))  # (N, Q, d)
        if waited is not None:  # the state has been evolving since its block ended
            states = between_knots(states, self.nodes, waited[:, None] + self.nodes.gaps(self.nodes.knots))
        context = self.cross_attention(self.evolution.decoder(states), events, past, weights)  # Eq. 8 and 10

        if isinstance(self.head, SoftplusHead):
            log_rates = self.head.log_rates(context)
        else:
            backbone, sums = self.head.backbone, past.asked(inputs.sums)
            log_rates = backbone.log_rates(sums)
            if self.grid.longest_sequence and not self.training:
                excess = torch.log((past.asked(inputs.positions) + 1) / self.grid.longest_sequence).clamp(0, 3)
                context = context * torch.exp(-((excess / _LENGTH_WIDTH) ** 2) / 2)[:, None, None]
            correction = self.head.correction(context, log_rates)
            if tuning and self.description.law:
                log_rates = backbone.log_rates(sums, tuning)
                trust = tuning.trust[:, None] * backbone.support(log_rates)
                correction, context = correction * trust, context * trust[:, self.node_knots, None]
                sampled = backbone.sampled_share(log_rates, past.asked(inputs.ages), tuning)
                correction = correction.minimum(self.head.ceiling(context, self.log_shares, sampled, tuning.loads))
            log_rates = log_rates + correction
        curves = self.curves(log_rates, tuning)
        return LatentOutlook(curves, context, self._mark_logits, self.nodes, gamma, tau, states, sources)

    def _mark_logits(self, context: Tensor, gaps: Tensor) -> Tensor:
        """Interpolated between the nodes."""
        if isinstance(self.head, SoftplusHead):
            return between_knots(self.head.by_mark(context), self.nodes, gaps)
        return nn.functional.linear(between_knots(context, self.nodes, gaps), self.head.marks.weight, self.log_shares)


def untrained(settings: Settings, description: Description, sequences: Sequences) -> Network:
    """A network with random weights, scaled to the training rows of `sequences`."""
    rows = sequences.scored(TRAIN)
    gaps, ids = sequences.gaps[rows] / description.mean_gap, sequences.sequence_ids[rows]
    longest_span = float(torch.bincount(torch.tensor(ids), torch.tensor(gaps)).max())
    day = description.day / description.mean_gap if description.law else None
    grid = fit_grid(gaps, longest_span, settings.knots, day)
    if description.split.by != "time":
        grid = replace(grid, longest_sequence=int(sequences.positions[rows].max()) + 1)
    network = Network(settings, description, grid)
    if isinstance(network.embedding.timing, MemoryEncoding):
        network.embedding.timing.standardise(History(network, sequences).inputs.take(torch.tensor(rows - 1)))
    return network
