"""Exact Gaussian process regression: Rasmussen and Williams (2006), algorithm 2.1."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from bayesopt_cli.model.arrays import Array
from bayesopt_cli.model.kernels import Covariance, Inputs, Kernel

LEAST_VARIANCE = 1e-14  # of the amplitude


def cholesky(matrix: Array) -> Array:
    """The lower factor. Adds growing jitter to the diagonal for as long as rounding makes the matrix indefinite."""
    factor, failed = dpotrf(matrix.T, lower=True)
    jitter = 1e-12
    while failed:
        if jitter > 1e3:
            raise np.linalg.LinAlgError("the covariance matrix is not finite")
        factor, failed = dpotrf(matrix + jitter * max(matrix.max(), 1e-6) * np.eye(len(matrix)), lower=True)
        jitter *= 10
    return np.asarray(factor)


def whitener(covariance: Array, noise: Array | float) -> Array:
    """L⁻¹, where L Lᵀ = covariance + diag(noise). Products with it are faster than solving. Changes `covariance`."""
    covariance.ravel()[:: len(covariance) + 1] += noise
    return np.asarray(dtrtri(cholesky(covariance), lower=True, overwrite_c=True)[0])


def bowl_shape(positions: Array) -> Array:
    """0 on average over the box, lowest in its centre."""
    if not positions.shape[1]:
        return np.zeros(len(positions))
    centred = positions - 0.5
    return np.asarray(np.einsum("ij,ij->i", centred, centred) * (4 / positions.shape[1]) - 1 / 3)


class Prior(NamedTuple):
    kernel: Kernel
    ordered: int  # how many columns are not labels
    amplitude: float | None = 1.0  # the kernel's factor; None for the most likely one
    bowl: float = 0.0  # the mean is bowl * bowl_shape


class Prediction(NamedTuple):
    mean: Array  # (m,)
    sd: Array  # (m,), of the function without noise
    gradient: Callable[[Array, Array], Array]  # from a score's slopes by mean and sd to its gradient by x


class GaussianProcess:
    """Immutable, and factorized once. `noise` (n,) holds variances as shares of the amplitude."""

    def __init__(self, prior: Prior, x: Array, y: Array, noise: Array) -> None:
        self.x, self.y, self.noise = x, y, noise
        self._covariance = Covariance(prior.kernel, Inputs(x, prior.ordered))
        self._whiten = whitener(self._covariance.among_inputs()[0], noise)
        self._white = self._whiten @ (y - prior.bowl * bowl_shape(x[:, : prior.ordered]))
        self._alpha = self._white @ self._whiten
        self._variance = prior.kernel.variance
        self.amplitude = prior.amplitude or float(self._white @ self._white) / len(y) or 1.0
        self.prior = prior._replace(amplitude=self.amplitude)

    @property
    def log_likelihood(self) -> float:
        misfit = self._white @ self._white / self.amplitude + len(self.y) * np.log(2 * np.pi * self.amplitude)
        return float(np.log(self._whiten.diagonal()).sum() - 0.5 * misfit)

    def mean(self, x: Array) -> Array:
        return self._mean(x, self._covariance.to(x)[0])

    def predict(self, x: Array, with_gradient: bool = False) -> Prediction:
        cross, cross_gradient = self._covariance.to(x, with_gradient)
        white = cross @ self._whiten.T
        sd = np.sqrt(self.amplitude * np.maximum(self._variance - np.einsum("ij,ij->i", white, white), LEAST_VARIANCE))

        def gradient(by_mean: Array, by_sd: Array) -> Array:
            weights = (white * (by_sd * -self.amplitude / sd)[:, None]) @ self._whiten
            weights += by_mean[:, None] * self._alpha
            ordered = self.prior.ordered
            by_bowl = by_mean * (8 * self.prior.bowl / max(ordered, 1))
            return np.asarray(cross_gradient(weights) + by_bowl[:, None] * (x[:, :ordered] - 0.5))

        return Prediction(self._mean(x, cross), sd, gradient)

    def sample(self, x: Array, count: int, rng: np.random.Generator) -> Array:
        """Joint draws of the function, (count, m)."""
        cross = self._covariance.to(x)[0]
        white = cross @ self._whiten.T
        among = Covariance(self.prior.kernel, Inputs(x, self.prior.ordered)).among_inputs()[0] - white @ white.T
        deviations = rng.standard_normal((count, len(x))) @ cholesky(among).T
        return np.asarray(self._mean(x, cross) + np.sqrt(self.amplitude) * deviations)

    def leave_one_out(self) -> tuple[Array, Array]:
        """The mean and sd of each observation given the others, noise included: equation 5.12."""
        precision = np.einsum("ij,ij->j", self._whiten, self._whiten)
        return self.y - self._alpha / precision, np.sqrt(self.amplitude / precision)

    def condition(self, x: Array, y: Array, noise: Array) -> "GaussianProcess":
        """This process after more observations."""
        pairs = ((self.x, x), (self.y, y), (self.noise, noise))
        return GaussianProcess(self.prior, *map(np.concatenate, pairs))

    def widened(self, factor: float) -> "GaussianProcess":
        """The same means, with every standard deviation times `factor`. The factorization does not depend on it."""
        wider = copy.copy(self)
        wider.amplitude = self.amplitude * factor**2
        wider.prior = self.prior._replace(amplitude=wider.amplitude)
        return wider

    def _mean(self, x: Array, cross: Array) -> Array:
        return np.asarray(cross @ self._alpha + self.prior.bowl * bowl_shape(x[:, : self.prior.ordered]))
