"""The hyperparameters of one metric's model: their priors, and their posterior density given the readings.

They are handled as one vector θ whose prior is a standard normal: see `_unpack` for its entries.
"""

import math
from typing import NamedTuple

import numpy as np

from bayesopt_cli.search.arrays import Array
from bayesopt_cli.search.gp import GaussianProcess, Prior, bowl_shape, whitener
from bayesopt_cli.search.history import Observations
from bayesopt_cli.search.kernels import Covariance, Inputs, Kernel, Shape
from bayesopt_cli.search.warp import Warp, standardizing, typical_gap, zero_mean


class LogNormal(NamedTuple):
    mean: float
    sd: float

    def at(self, theta: float) -> float:
        return math.exp(self.mean + self.sd * theta)


ORDERED_LENGTH = -0.1  # the mean of a log length in 6 dimensions; lengths grow with √d, as distances do
LABEL_LENGTH = 0.3
SHARED_LENGTH_SD = 0.5
OWN_LENGTH_SD = 1.0
ADDITIVE = LogNormal(-0.3, 1.5)  # these two as shares of the amplitude
NOISE = LogNormal(-6.0, 2.5)
KNEE = LogNormal(-0.6, 1.5)  # as a share of the typical gap
AMPLITUDE = LogNormal(0.0, 2.0)
CONSTANT = 0.3
BOWL = 1.3
LEAST_NOISE = 1e-10
LIMIT = 5.0  # on each entry of θ

_SHARED, _ADDITIVE, _NOISE, _KNEE, _AMPLITUDE, _OWN = range(6)


class Recipe(NamedTuple):
    """What is decided about a model before it sees a reading."""

    shape: Shape
    ordered: int
    lengths: Array  # (d,); NaN where it is to be fitted
    signal_variance: float | None = None  # in the metric's own units
    noise_variance: float | None = None
    plain: bool = False
    warped: bool = True
    bowl: bool = True


class Fit(NamedTuple):
    """A process over warped values."""

    process: GaussianProcess
    warp: Warp
    nugget: float  # the noise of a reading that has no error of its own, as a share of the amplitude


class _Settings(NamedTuple):
    kernel: Kernel
    warp: Warp
    amplitude: float | None  # None: the most likely one, which has a closed form
    nugget: float  # fitted noise, as a share of the amplitude
    known_noise: Array | float  # the same for the noise that came with the readings


class Posterior:
    def __init__(self, recipe: Recipe, data: Observations) -> None:
        self.recipe, self.data = recipe, data
        dims = data.x.shape[1]
        self.size = _OWN + dims
        self._inputs = Inputs(data.x, recipe.ordered)
        self._gap = typical_gap(data.y)
        self._bowl = BOWL if recipe.bowl and not recipe.plain else 0.0
        self._prior_mean = self._bowl * bowl_shape(data.x[:, : recipe.ordered])
        self._known_sd = np.hypot(data.sem, math.sqrt(recipe.noise_variance or 0))
        self._has_known_noise = bool(self._known_sd.any())
        self._warped = recipe.warped and not recipe.plain and recipe.signal_variance is None and self._gap > 0
        self._free_lengths = np.isnan(recipe.lengths)
        typical = np.where(np.arange(dims) < recipe.ordered, ORDERED_LENGTH, LABEL_LENGTH) + 0.5 * math.log(dims / 6)
        self._log_lengths = np.where(self._free_lengths, typical, np.log(recipe.lengths))

    @property
    def informative(self) -> bool:
        return self._gap > 0

    def fit(self, theta: Array) -> Fit:
        kernel, warp, amplitude, nugget, known_noise = self._unpack(theta)
        noise = np.full(len(self.data.y), nugget) + known_noise
        prior = Prior(kernel, self.recipe.ordered, amplitude, self._bowl)
        return Fit(GaussianProcess(prior, self.data.x, warp.apply(self.data.y), noise), warp, nugget)

    def log_density(self, theta: Array, with_gradient: bool = False) -> tuple[float, Array]:
        """Up to a constant. The likelihood is that of the readings themselves, so it includes the warp's Jacobian."""
        kernel, warp, fixed_amplitude, nugget, known_noise = self._unpack(theta)
        y, count = self.data.y, len(self.data.y)
        covariance = Covariance(kernel, self._inputs)
        matrix, slope = covariance.among_inputs(with_gradient)
        whiten = whitener(matrix, nugget + known_noise)
        z, stretch = warp.apply(y), warp.slope(y)
        white = whiten @ (z - self._prior_mean)
        misfit = float(white @ white)
        amplitude = fixed_amplitude or misfit / count
        value = np.log(whiten.diagonal() * stretch * (self._gap or warp.scale)).sum()
        value -= 0.5 * (misfit / amplitude + count * math.log(amplitude) + theta @ theta)
        gradient = -theta
        if not with_gradient:
            return float(value), gradient

        # Rasmussen and Williams (2006), equation 5.9: the derivative by each entry of the matrix, times two.
        alpha = white @ whiten
        weights = (alpha / amplitude)[:, None] * alpha
        weights -= whiten.T @ whiten
        by_noise = 0.5 * weights.diagonal()
        by_length, by_additive = covariance.parameter_gradient(weights, slope)
        by_additive *= kernel.additive
        by_total = by_additive.sum()
        if by_total:
            by_length += kernel.additive * (by_total / kernel.additive.sum()) - by_additive
        by_length *= self._free_lengths
        gradient[_OWN:] += 0.5 * OWN_LENGTH_SD * by_length
        gradient[_SHARED] += 0.5 * SHARED_LENGTH_SD * by_length.sum()
        gradient[_ADDITIVE] += 0.5 * ADDITIVE.sd * by_total
        gradient[_NOISE] += NOISE.sd * max(nugget - LEAST_NOISE, 0) * by_noise.sum()
        by_log_stretch: Array | float = 1.0
        if self._has_known_noise:
            by_log_stretch = 1 + 2 * by_noise * known_noise
        if fixed_amplitude and self.recipe.signal_variance is None:
            gradient[_AMPLITUDE] += AMPLITUDE.sd * (0.5 * (misfit / amplitude - count) - (by_noise * known_noise).sum())
        if warp.knee:
            # By the log knee, `bent` changes by -bend; its mean and its sd follow.
            bend = 1 - stretch * (warp.knee * warp.scale)
            log_scale_change = -float(z @ bend) / (count * warp.scale)
            z_change = (bend.sum() / count - bend) / warp.scale - z * log_scale_change
            by_knee = ((bend - (1 + log_scale_change)) * by_log_stretch).sum() - alpha @ z_change / amplitude
            gradient[_KNEE] += KNEE.sd * by_knee
        return float(value), gradient

    def _unpack(self, theta: Array) -> _Settings:
        recipe, y = self.recipe, self.data.y
        shared, additive, noise, knee, log_amplitude = theta[:_OWN].tolist()
        shifts = SHARED_LENGTH_SD * shared + OWN_LENGTH_SD * theta[_OWN:]
        lengths = np.exp(self._log_lengths + self._free_lengths * shifts)
        if recipe.plain:
            kernel, warp = Kernel(recipe.shape, lengths, np.zeros(len(lengths))), zero_mean(y)
        else:
            relevance = 1 / lengths
            kernel = Kernel(recipe.shape, lengths, relevance * (ADDITIVE.at(additive) / relevance.sum()), CONSTANT)
            warp = standardizing(y, self._gap * KNEE.at(knee) if self._warped else None)

        amplitude = None
        if recipe.signal_variance is not None:
            amplitude = recipe.signal_variance / warp.scale**2
        elif self._has_known_noise or not self._gap:
            amplitude = AMPLITUDE.at(log_amplitude)
        nugget = NOISE.at(noise) + LEAST_NOISE if recipe.noise_variance is None else 0.0
        known_noise = (self._known_sd * warp.slope(y)) ** 2 / amplitude if amplitude and self._has_known_noise else 0.0
        return _Settings(kernel, warp, amplitude, nugget, known_noise)
