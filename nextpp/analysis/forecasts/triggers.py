"""The past earthquakes that drive a forecast. Each has a productivity and a decay of its own, as real ones do."""

import numpy as np
import torch
from torch import Tensor

from nextpp.analysis.forecasts.evidence import Evidence
from nextpp.events.aftershocks import GENERIC, masking_days
from nextpp.events.times import Floats
from nextpp.model.backbone import Backbone
from nextpp.model.memory import fading
from nextpp.model.process import History

_TRIGGERS, _FITTED = 16, 3  # the strongest few are fitted to their aftershocks so far
_PRODUCTIVITY_SPREAD = 0.5  # by which a trigger's log productivity strays from here on
_DECAY_SPREAD = 0.15  # and its Omori exponent


class Triggers:
    def __init__(self, history: History, backbone: Backbone, evidence: Evidence, day: float) -> None:
        inputs, self.scales, rows = history.inputs, backbone.scales.float(), evidence.rows.to(backbone.scales.device)
        ages, past = inputs.ages[rows], slice(int(rows[0]), int(rows[-1]) + 1)
        since = ages[-1] + evidence.waits[-1] - inputs.ages[past]
        strength = GENERIC.alpha * inputs.magnitudes[past] - torch.log(since + day)
        chosen = strength.topk(min(_TRIGGERS, len(since))).indices
        magnitudes, own_rows = inputs.magnitudes[past][chosen], past.start + chosen[:, None]
        self.fitted = min(_FITTED, len(chosen))
        self.masking = self.scales.new_tensor(masking_days(magnitudes[: self.fitted].cpu().numpy()) * day)

        weights = backbone.event_weights(magnitudes).float()[:, None, :, None]
        left = (fading(ages - inputs.ages[own_rows], backbone.scales) * (rows >= own_rows)[..., None])[:, :, None]
        self.remembered = weights[: self.fitted] * left[: self.fitted]  # (T, N, C, J): their parts of the memory
        self.remembered_now = weights[:, 0] * left[:, -1]
        # A decay turns about the trigger's present age, since its rate so far has been seen.
        self.later = torch.log1p(self.scales / (since[chosen, None] + GENERIC.c_days * day)).float()

    def rescale(self, sums: Tensor, levels: Tensor, delays: Tensor) -> Tensor:
        """In place, the memory after each row of the evidence, (D, N, C, J), for log productivities (D, T)."""
        gains = (levels[..., None] - (delays[:, None] * self.masking)[..., None] / self.scales).clamp(min=-5)
        for factors, remembered in zip(gains.expm1().unbind(1), self.remembered, strict=True):
            sums.addcmul_(factors[:, None, None], remembered)
        return sums

    def stray(self, levels: Floats, rng: np.random.Generator) -> Tensor:
        """What each of F futures adds to the memory that it starts from: (F, C, J).

        No delay applies to them: it would hide large aftershocks too, which no catalog misses.
        """
        steps, slopes = self.later.new_tensor(rng.standard_normal((2, len(levels), len(self.later), 1)))
        logs = _PRODUCTIVITY_SPREAD * steps + _DECAY_SPREAD * slopes * self.later
        logs[:, : self.fitted] += logs.new_tensor(levels[..., None])
        return torch.einsum("ftj,tcj->fcj", logs.expm1(), self.remembered_now)
