"""The posterior of a few parameters of a point process, under independent normal priors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from nextpp.events.times import Floats

# From D sets of parameters (D, P): the log intensity at each event (D, N), and the integrated intensity (D,).
Terms = Callable[[Floats], tuple[Floats, Floats]]

_MOST_STEPS = 40
_PROBE = 0.02  # of a posterior standard deviation
_LONGEST_STEP = 2.0  # in prior standard deviations
_CANDIDATES = 192


@dataclass(frozen=True, eq=False)
class Posterior:
    terms: Terms
    mean: Floats  # of the prior
    spread: Floats
    strain: Callable[[Floats], Floats] | None = None  # (D,) standard deviations by which each set breaks a bound

    def _log_density(self, standardised: Floats) -> tuple[Floats, Floats]:
        """Up to a constant; and the log intensities, with the strain after them."""
        candidates = self.mean + self.spread * standardised
        log_rates, integrals = self.terms(candidates)
        strain = self.strain(candidates) if self.strain else np.zeros(len(candidates))
        density = log_rates.sum(1) - integrals - (np.square(standardised).sum(1) + np.square(strain)) / 2
        return np.where(np.isfinite(density), density, -np.inf), np.column_stack([log_rates, strain])

    def laplace(self, tolerance: float = 0.02, start: Floats | None = None) -> tuple[Floats, Floats]:
        """The mode, and a lower-triangular root of the covariance there, by Fisher scoring.

        The information of a point process is the sum, over events, of the outer square of ∇ log λ.
        """
        size = len(self.mean)
        mode, root = np.zeros(size) if start is None else (start - self.mean) / self.spread, np.eye(size) / 10
        for _ in range(_MOST_STEPS):
            densities, log_rates = self._log_density(np.vstack([mode, mode + _PROBE * root.T]))
            inverse = np.linalg.inv(root) / _PROBE
            gradient, slopes = (densities[1:] - densities[0]) @ inverse, (log_rates[1:] - log_rates[0]).T @ inverse
            covariance = np.linalg.inv(slopes.T @ slopes + np.eye(size))
            root, step = np.linalg.cholesky(covariance), covariance @ gradient
            if step @ gradient < 2 * tolerance:
                break
            steps = step * min(1, _LONGEST_STEP / np.abs(step).max()) * 0.4 ** np.arange(6)[:, None]
            better = next((each for each in steps if self._log_density(mode + each[None])[0][0] > densities[0]), None)
            if better is None:
                break
            mode = mode + better
        return self.mean + self.spread * mode, self.spread[:, None] * root

    def sample(self, count: int, rng: np.random.Generator, starts: Sequence[Floats] = ()) -> tuple[Floats, Floats]:
        """The mode, and draws: Laplace's, resampled by the true density, which few events leave far from normal.

        The mode is the highest that is reached from the prior's mean or from any of `starts`.
        """
        mode, root = max(
            (self.laplace(0.1, start) for start in (None, *starts)),
            key=lambda found: self._log_density((found[0][None] - self.mean) / self.spread)[0][0],
        )
        noise = rng.standard_normal((_CANDIDATES // 2, len(mode)))
        noise = np.vstack([noise, -noise])
        candidates = mode + noise @ root.T
        densities = [self._log_density((chunk - self.mean) / self.spread)[0] for chunk in np.split(candidates, 24)]
        weights = special.softmax(np.concatenate(densities) + np.square(noise).sum(1) / 2)
        weights = np.minimum(weights, np.sort(weights)[-8])  # so that no lucky draw stands for them all
        return mode, rng.choice(candidates, count, p=weights / weights.sum())
