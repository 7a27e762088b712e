"""For long searches: a model of the best point's neighbourhood alone, magnified to fill the unit cube.

Its cost does not grow with the history, and it resolves detail that a model of the whole space takes for noise.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from bayesopt_cli.model.arrays import Array, Score
from bayesopt_cli.search.encoding import Encoding
from bayesopt_cli.search.history import History

NEIGHBOURS = 80
NEAREST = 30  # of them set the width
WIDTH = 5.0  # times their mean offset
NARROWEST = 1e-5
FENCE = 50.0  # how steeply the log score falls outside the neighbourhood


class Zoom:
    def __init__(self, encoding: Encoding, history: History, centre: Array) -> None:
        ordered = self._ordered = encoding.ordered
        distances = np.where(history.pending, np.inf, encoding.squared_distances(history.x, centre))
        near = np.argsort(distances, kind="stable")[:NEIGHBOURS]
        widths = WIDTH * abs(history.x[near[:NEAREST]] - centre)[:, :ordered].mean(axis=0)
        steps = [4 / axis.size if axis.size else NARROWEST for axis in encoding.axes[:ordered]]
        self._widths = np.minimum(np.maximum(np.maximum(widths, widths.mean() / 4), steps), 1)
        self._corner = np.clip(centre[:ordered] - self._widths / 2, 0, 1 - self._widths)
        local = history.take(np.union1d(near, np.flatnonzero(history.pending)))
        self.history = replace(local, x=self._magnify(local.x), guides={}, constrained=None)

    def outside(self, score: Score) -> Score:
        """A score of magnified points, as one of real points."""

        def fenced(x: Array, with_gradient: bool) -> tuple[Array, Any]:
            magnified = self._magnify(x)
            value, gradient = score(magnified, with_gradient)
            beyond = magnified[:, : self._ordered] - np.clip(magnified[:, : self._ordered], 0, 1)
            value = value - FENCE * (beyond**2).sum(axis=1)
            return value, (gradient - 2 * FENCE * beyond) / self._widths if with_gradient else None

        return fenced

    def shrink(self, magnified: Array) -> Array:
        x = magnified.copy()
        x[:, : self._ordered] = self._corner + magnified[:, : self._ordered] * self._widths
        return x

    def _magnify(self, x: Array) -> Array:
        magnified = x.copy()
        magnified[:, : self._ordered] = (x[:, : self._ordered] - self._corner) / self._widths
        return magnified
