"""Neural evolution, Eq. 4–8: each event starts a latent state, which an ODE carries forward to the query time."""

import math

import torch
from torch import Tensor, nn
from torchdiffeq import odeint, odeint_adjoint

from nextpp.model.settings import Settings

_SPAN = 3.0  # of the ODE's time, from the event to the longest training gap


class VectorField(nn.Module):
    """f(z, t) of Eq. 6. It is bounded, so no solver step can blow up."""

    def __init__(self, latent: int, width: int) -> None:
        super().__init__()
        self.state = nn.Linear(latent, width)
        self.time = nn.Parameter(torch.randn(width) / 2)
        self.velocity = nn.Linear(width, latent)

    def forward(self, time: Tensor, states: Tensor) -> Tensor:
        hidden = nn.functional.linear(states, self.state.weight, self.state.bias + time * self.time)
        return self.velocity(torch.tanh(hidden))


class Evolution(nn.Module):
    times: Tensor

    def __init__(self, settings: Settings, nodes: tuple[float, ...]) -> None:
        super().__init__()
        self.encoder = nn.Linear(settings.width, 2 * settings.latent)
        nn.init.constant_(self.encoder.bias[settings.latent :], math.log(settings.first_tau))
        self.field = VectorField(settings.latent, settings.width)
        self.decoder = nn.Linear(settings.latent, settings.cross_width)  # Eq. 8
        self.register_buffer("times", torch.tensor(nodes) * (_SPAN / nodes[-1]), persistent=False)
        # The adjoint retraces the path backwards, which gives true gradients only with an accurate solver.
        self.solve, self.solver = (odeint_adjoint, "rk4") if settings.adjoint else (odeint, settings.solver)

    def encode(self, embedded: Tensor) -> tuple[Tensor, Tensor]:
        """Eq. 4: the mean γ and the standard deviation τ, each (N, d)."""
        gamma, log_tau = self.encoder(embedded).chunk(2, -1)
        return gamma, log_tau.clamp(-12, 4).exp()

    def draw(self, gamma: Tensor, tau: Tensor) -> Tensor:
        """Eq. 5 in training; otherwise the mean, so that results repeat."""
        return gamma + tau * torch.randn_like(tau) if self.training else gamma

    def forward(self, start: Tensor) -> Tensor:
        """Eq. 7 at every node, for all events in one solve: (N, d) → (N, Q, d)."""
        return self.solve(self.field, start, self.times, method=self.solver).transpose(0, 1)
