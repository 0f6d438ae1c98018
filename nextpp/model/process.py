"""What NEXTPP and every baseline have in common. Curves, scores and forecasts need nothing more."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import torch
from torch import Tensor, nn

from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.events.times import Ints
from nextpp.model import memory
from nextpp.model.attention import Past
from nextpp.model.backbone import Backbone, Tuning
from nextpp.model.band import Band
from nextpp.model.inputs import Inputs
from nextpp.model.intensity import Clock, Curves


@dataclass(frozen=True)
class Outlook:
    """What a process expects after each of N events, for as long as nothing else happens."""

    curves: Curves
    context: Tensor  # (N, …) what the marks depend on
    mark_logits: Callable[[Tensor, Tensor], Tensor]  # from the context and gaps (N, Q); broadcasts to (N, Q, M)

    def take(self, rows: Tensor) -> "Outlook":
        return Outlook(Curves(self.curves.clock, self.curves.log_rates[rows]), self.context[rows], self.mark_logits)

    def mark_log_shares(self, gaps: Tensor) -> Tensor:
        """Each mark's share of the intensity: (N, Q) → (N, Q, M)."""
        return self.mark_logits(self.context, gaps).log_softmax(-1).expand(*gaps.shape, -1)

    def log_likelihoods(self, gaps: Tensor, marks: Tensor) -> tuple[Tensor, Tensor]:
        """The time and mark terms of Eq. 12 for the next events, each (N,). An unseen mark's term is 0."""
        shares = self.mark_log_shares(gaps[:, None])[:, 0].gather(1, marks.clamp(min=0)[:, None])[:, 0]
        return self.curves.log_density(gaps[:, None])[:, 0], shares * (marks >= 0)


class Process(nn.Module):
    """A marked point process. Its time counts mean training gaps."""

    name: str
    scales: Tensor  # of the long memory
    log_shares: Tensor  # of the marks, before the history has its say
    window, layers = 1, 0  # of attention

    def __init__(self, description: Description, clock: Clock, scales: tuple[float, ...], evidence: int) -> None:
        """`evidence` counts the events that it was fitted on."""
        super().__init__()
        self.training = False
        self.description, self.clock, self.evidence = description, clock, evidence
        self.trained_law = description.law  # which stays when the process is moved to another catalog
        self.register_buffer("scales", torch.tensor(scales, dtype=torch.float64), persistent=False)
        shares = description.law.shares if description.law else description.observed_shares
        self.register_buffer("log_shares", torch.tensor(shares).log().float(), persistent=False)

    @property
    def device(self) -> torch.device:
        return self.clock.knots.device

    @property
    def excitation(self) -> Backbone | None:
        """The Hawkes intensity on which it is built, if it has one that a forecast can refit."""
        return None

    @property
    def fitted(self) -> dict[str, float]:
        """The parameters that a reader can interpret, in the data's own time unit."""
        return {}

    def event_weights(self, marks: Tensor, magnitudes: Tensor) -> Tensor:
        """What each event adds to the long memory: (...) → (..., C)."""
        return self.excitation.event_weights(magnitudes) if self.excitation else torch.ones_like(magnitudes)[..., None]

    def forward(self, inputs: Inputs, past: Past, tuning: Tuning | None = None) -> Outlook:
        raise NotImplementedError

    def curves(self, log_rates: Tensor, tuning: Tuning | None) -> Curves:
        return Curves(self.clock, log_rates + tuning.level[:, None] if tuning else log_rates, self.training)

    def with_fixed_shares(self, log_rates: Tensor, tuning: Tuning | None) -> Outlook:
        """The outlook of a process whose marks do not depend on the history."""
        return Outlook(self.curves(log_rates, tuning), log_rates[:, :0], lambda *_: self.log_shares[None, None])

    def moved_to(self, description: Description) -> Self:
        """The same process for a catalog with another magnitude law, of as many classes."""
        moved = copy.deepcopy(self)
        moved.description = description
        if description.law and (law := self.description.law):  # fitted shares keep their ratios to the law's
            change = torch.tensor(description.law.shares / law.shares).log().to(self.log_shares)
            moved.log_shares.copy_((self.log_shares + change).log_softmax(0))
        return moved


P = TypeVar("P", bound=Process)


class History(Generic[P]):
    """Stored events, ready for one process to look ahead from any of them."""

    def __init__(self, process: P, sequences: Sequences) -> None:
        self.process, self.sequences = process, sequences
        unit = process.description.mean_gap
        marks, magnitudes = torch.tensor(sequences.marks, dtype=torch.int64), torch.tensor(sequences.magnitudes)
        gaps, positions = torch.tensor(sequences.gaps / unit), torch.tensor(sequences.positions)
        weights = process.event_weights(marks.to(process.device), magnitudes.to(process.device)).cpu()
        sums = memory.accumulate(gaps, positions == 0, weights, process.scales)
        inputs = Inputs(marks, magnitudes, gaps, torch.tensor(sequences.ages / unit), positions, sums)
        self.inputs = inputs.to(process.device)

    def band(self, rows: Tensor, ahead: bool = False) -> Band:
        process = self.process
        return Band(rows.numpy(), self.sequences.positions, process.window, process.layers, process.device, ahead)

    def outlook(self, rows: Tensor) -> Outlook:
        """After each of the given events, whose rows increase strictly."""
        band = self.band(rows)
        return self.process(self.inputs.take(band.context), band)

    @torch.no_grad()
    def outlooks(self, rows: Ints) -> Iterator[tuple[Ints, Outlook]]:
        """The same for any number of events, a bounded chunk at a time, and without gradients."""
        cuda, marks = self.process.device.type == "cuda", len(self.process.description.marks)
        size = min(8_192 if cuda or not self.process.layers else 1_024, (2**21 if cuda else 2**17) // marks)
        for start in range(0, len(rows), size):
            chunk = rows[start : start + size]
            yield chunk, self.outlook(torch.tensor(chunk))
