"""The only user of `easy-tpp`: its networks and training loss, and an exact score for what they learn.

Its own score is not comparable with ours. It integrates an intensity by averaging a few evenly spaced points, and
gives IFTPP the density at a shortest gap for every gap below that.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from nextpp.analysis.rivals.batches import Batch
from nextpp.analysis.rivals.record import RivalSettings
from nextpp.errors import NextppError
from nextpp.events.times import Floats

INSTALL = "The neural rivals need the easy-tpp package. Run: pip install easy-tpp==0.3.0 opt-einsum"
_TRAINING_POINTS = 10
_SHORTEST_GAP = 1e-5  # IFTPP's loss lengthens shorter gaps to this
_LOG_SCALES = (-5.0, 3.0)  # and keeps its components' log-scales within these
_OPTIONS: dict[str, dict[str, Any]] = {
    # The integral always takes one solver step. With more at the event, the two would see different intensities.
    "ODETPP": {"ode_num_sample_per_step": 1},
    "S2P2": {
        "P": 16,
        "act_func": "gelu",
        "for_loop": True,
        "int_backward_variant": True,
        "relative_time": True,
        "pre_norm": False,
        "post_norm": True,
    },
}
_roots, _weights = np.polynomial.legendre.leggauss(24)
# Gauss–Legendre in the square root of the elapsed time: an intensity changes fastest just after an event.
_NODES = torch.tensor(((_roots + 1) / 2) ** 2, dtype=torch.float32)
_WEIGHTS = torch.tensor(_weights * (_roots + 1) / 2, dtype=torch.float32)


def import_easy_tpp() -> Any:
    try:
        import easy_tpp.config_factory
        import easy_tpp.model
    except ImportError as error:
        raise NextppError(INSTALL) from error
    return easy_tpp


def build(settings: RivalSettings, marks: int, training_gaps: Floats) -> Any:
    easy_tpp = import_easy_tpp()
    config = easy_tpp.config_factory.ModelConfig(
        hidden_size=settings.hidden_size,
        num_layers=settings.layers,
        num_event_types=marks,
        num_event_types_pad=marks + 1,
        event_pad_index=marks,
        loss_integral_num_sample_per_step=_TRAINING_POINTS,
        model_specs={"num_mix_components": settings.components, **_OPTIONS.get(settings.name, {})},
    )
    log_gaps = np.log(training_gaps.clip(min=_SHORTEST_GAP))
    config.set("mean_log_inter_time", float(log_gaps.mean()))
    config.set("std_log_inter_time", float(log_gaps.std()) or 1.0)
    network = getattr(easy_tpp.model, "IntensityFree" if settings.name == "IFTPP" else settings.name)(config)
    network.make_dtime_loss_samples = _random_points
    if settings.name == "ODETPP":  # its adjoint weighs each gradient by the batch's mean gap, so autograd stands in
        network.layer_neural_ode.forward = lambda state, gap: network.solver(network.event_model, gap, state)
    return network


def _random_points(gaps: Tensor) -> Tensor:
    """One in each equal slice of a gap, so that the loss is unbiased, which it is not on the package's fixed grid."""
    slices = torch.arange(_TRAINING_POINTS) + torch.rand(*gaps.shape, _TRAINING_POINTS)
    return gaps[..., None] * slices / _TRAINING_POINTS


def training_loss(network: Any, batch: Batch) -> Tensor:
    """The mean over every event but the first of each piece."""
    count, length = batch.times.shape
    total, _ = network.loglike_loss(
        time_seqs=batch.times,
        time_delta_seqs=batch.gaps,
        type_seqs=batch.marks,
        seq_non_pad_mask=batch.present,
        attention_mask=torch.ones(length, length, dtype=torch.bool).triu(1).expand(count, -1, -1),
    )
    return total / batch.present[:, 1:].sum()


def log_likelihoods(network: Any, name: str, batch: Batch) -> tuple[Tensor, Tensor]:
    """The time terms of the scored events, in mean gaps, and the mark terms of those whose mark is known."""
    time_terms, log_shares = _from_mixture(network, batch) if name == "IFTPP" else _from_intensity(network, name, batch)
    scored, marks = batch.scored[:, 1:], batch.marks[:, 1:]
    known = scored & (marks < network.num_event_types)
    return time_terms[scored], log_shares[known].gather(1, marks[known][:, None])[:, 0]


def rates_after(network: Any, name: str, batch: Batch, elapsed: Tensor) -> Tensor:
    """Each mark's intensity, at times since each event but the last: (B, L − 1, Q) → (B, L − 1, Q, M)."""
    times = batch.times[:, :-1]
    points = elapsed + times[..., None] if name == "AttNHP" else elapsed  # it alone reads them as arrival times
    rates = network.compute_intensities_at_sample_times(times, batch.gaps[:, :-1], batch.marks[:, :-1], points)
    return rates + network.eps  # as in its loss


def mixture_after(network: Any, batch: Batch) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """IFTPP after each event but the last: its mixture's centres, scales and log weights, and log mark shares."""
    states = network(batch.gaps[:, :-1], batch.marks[:, :-1])
    centres, log_scales, logits = network.linear(states).chunk(3, -1)  # (B, L, components)
    centres = network.mean_log_inter_time + network.std_log_inter_time * centres
    scales = network.std_log_inter_time * log_scales.clamp(*_LOG_SCALES).exp()
    log_shares = network.mark_linear(states)[..., :-1].log_softmax(-1)  # its last class is the padding
    return centres, scales, logits.log_softmax(-1), log_shares


def _from_intensity(network: Any, name: str, batch: Batch) -> tuple[Tensor, Tensor]:
    gaps = batch.gaps[:, 1:]
    rates = rates_after(network, name, batch, gaps[..., None] * torch.cat([_NODES, torch.ones(1)]))
    totals = rates.sum(-1)
    return totals[..., -1].log() - gaps * (totals[..., :-1] @ _WEIGHTS), (rates / totals[..., None])[:, :, -1].log()


def _from_mixture(network: Any, batch: Batch) -> tuple[Tensor, Tensor]:
    """Below the shortest gap, the mixture's mass there is spread evenly. Ties stay finite, and the total stays 1."""
    centres, scales, log_weights, log_shares = mixture_after(network, batch)
    gaps = batch.gaps[:, 1:, None]
    log_gaps = gaps.clamp(min=_SHORTEST_GAP).log()
    deviations = (log_gaps - centres) / scales
    terms = -(deviations**2 + math.log(2 * math.pi)) / 2 - scales.log()
    short = gaps[..., 0] < _SHORTEST_GAP
    terms[short] = torch.special.log_ndtr(deviations[short])
    return (terms - log_gaps + log_weights).logsumexp(-1), log_shares
