"""Models of related quantities, whose predictions a process may follow as far as its own readings bear them out."""

from collections.abc import Callable, Sequence

import numpy as np

from bayesopt_cli.model.arrays import Array
from bayesopt_cli.model.surrogate import Surrogate

PRIOR_POINTS = 1.0  # of a guide's own spread, which is 1: a few points close together say little about theirs


class Guides:
    """Their means as features, standardized over the observed points, as the readings are."""

    def __init__(self, surrogates: Sequence[Surrogate], x: Array) -> None:
        self._surrogates = surrogates
        means = np.column_stack([each.mean(x) for each in surrogates])
        self._centre = means.mean(axis=0)
        self._scale = np.sqrt((((means - self._centre) ** 2).sum(axis=0) + PRIOR_POINTS) / (len(x) + PRIOR_POINTS))
        self.observed = (means - self._centre) / self._scale  # (n, guides)

    def at(self, x: Array, with_gradient: bool = False) -> tuple[Array, Callable[[Array], Array]]:
        """The features (m, guides), and a function from weights of that shape to the gradient of their sum by x."""
        predictions = [each.predict(x, True) for each in self._surrogates] if with_gradient else []
        means = [each.mean for each in predictions] or [each.mean(x) for each in self._surrogates]

        def gradient(weights: Array) -> Array:
            pairs = zip(predictions, (weights / self._scale).T, strict=True)
            return np.asarray(sum(each.gradient(by_mean, np.zeros(len(x))) for each, by_mean in pairs))

        return (np.column_stack(means) - self._centre) / self._scale, gradient
