"""Models of related quantities, whose predictions a process may follow as far as its own readings bear them out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bayesopt_cli.model.arrays import Array
from bayesopt_cli.model.surrogate import Guide, Prediction, Surrogate


class Borrowed(NamedTuple):
    """The model of an earlier search, in whose space our x lies at `x @ matrix + offset`."""

    model: Surrogate
    matrix: Array
    offset: Array
    ordered: int  # how many of our columns are not labels

    def mean(self, x: Array) -> Array:
        return self.model.mean(x @ self.matrix + self.offset)

    def predict(self, x: Array, with_gradient: bool = False) -> Prediction:
        mean, sd, theirs = self.model.predict(x @ self.matrix + self.offset, with_gradient)

        def gradient(by_mean: Array, by_sd: Array) -> Array:
            slopes = theirs(by_mean, by_sd)
            return np.asarray(slopes @ self.matrix[: self.ordered, : slopes.shape[1]].T)

        return Prediction(mean, sd, gradient)


class Guides:
    """Their means as features, standardized over the observed points, as the readings are."""

    def __init__(self, surrogates: Sequence[Guide], x: Array, prior_points: float) -> None:
        """A few points close together say little about a guide's spread, so `prior_points` more have its own, 1."""
        self._surrogates = surrogates
        means = np.column_stack([each.mean(x) for each in surrogates])
        self._centre = means.mean(axis=0)
        self._scale = np.sqrt((((means - self._centre) ** 2).sum(axis=0) + prior_points) / (len(x) + prior_points))
        self.observed = (means - self._centre) / self._scale  # (n, guides)

    def at(self, x: Array, with_gradient: bool = False) -> tuple[Array, Callable[[Array], Array]]:
        """The features (m, guides), and a function from weights of that shape to the gradient of their sum by x."""
        predictions = [each.predict(x, True) for each in self._surrogates] if with_gradient else []
        means = [each.mean for each in predictions] or [each.mean(x) for each in self._surrogates]

        def gradient(weights: Array) -> Array:
            pairs = zip(predictions, (weights / self._scale).T, strict=True)
            return np.asarray(sum(each.gradient(by_mean, np.zeros(len(x))) for each, by_mean in pairs))

        return (np.column_stack(means) - self._centre) / self._scale, gradient
