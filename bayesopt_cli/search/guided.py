"""The model's choice: fit surrogates, build the acquisition, maximize it."""

from contextlib import AbstractContextManager

import numpy as np
from threadpoolctl import ThreadpoolController

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.model.arrays import Array, Score
from bayesopt_cli.search.acquisition import build_acquisition
from bayesopt_cli.search.history import History
from bayesopt_cli.search.improvement import undominated
from bayesopt_cli.search.maximize import best_points
from bayesopt_cli.search.modeller import Modeller
from bayesopt_cli.search.region import Region
from bayesopt_cli.search.zoom import Zoom

LONG_SEARCH = 250  # results
ZOOMED_SHARE = 0.7
SAME_SPOT = 0.003  # distances in the unit cube
ELSEWHERE = 0.1
MOVING_ON_SHARE = 0.75

_POOLS = ThreadpoolController().select(user_api="blas")


def one_thread() -> AbstractContextManager[object]:
    """Threads only slow matrices of this size, and the cores belong to the trials, which a variable would reach too."""
    limiter: AbstractContextManager[object] = _POOLS.limit(limits=1)
    return limiter


class GuidedSearch:
    def __init__(self, problem: Problem, region: Region) -> None:
        self._problem = problem
        self._region = region
        self._modeller = Modeller(problem, region.encoding)
        self._local_modeller = Modeller(problem, region.encoding, scheduled=False)
        # A model that the user has fixed is in the units of the whole space.
        self._can_zoom = region.encoding.ordered and not (problem.model.plain or problem.model.length_scale)

    def best_points(self, history: History, rng: np.random.Generator) -> Array:
        with one_thread():
            score, leaders = self._acquisition(history, rng)
            rows = best_points(score, leaders, self._region, history.tried, self._problem.acquisition, rng)
        return self._moving_on(rows, history) if rng.random() < MOVING_ON_SHARE else rows

    def _moving_on(self, rows: Array, history: History) -> Array:
        """Left alone, EI polishes the last digits of one optimum for as long as there are trials."""
        encoding = self._region.encoding

        def tried_near(row: Array, distance: float) -> int:
            return int((encoding.squared_distances(history.x, row) < distance**2).sum())

        if not len(rows) or tried_near(rows[0], SAME_SPOT) < 2 * encoding.dims + 4:
            return rows
        return rows[next((place for place, row in enumerate(rows) if not tried_near(row, ELSEWHERE)), 0) :]

    def _acquisition(self, history: History, rng: np.random.Generator) -> tuple[Score, Array]:
        problem, encoding = self._problem, self._region.encoding
        is_long = self._can_zoom and history.ok.sum() > LONG_SEARCH and history.feasible.any()
        if not is_long or rng.random() >= ZOOMED_SHARE:
            return build_acquisition(problem, encoding, self._modeller, history)
        contenders = history.take(history.feasible)
        centre = contenders.x[rng.choice(undominated(contenders.values[:, : history.objectives]))]
        zoom = Zoom(encoding, history, centre)
        score, leaders = build_acquisition(problem, encoding, self._local_modeller, zoom.history, with_priors=False)
        return zoom.outside(score), encoding.snap(zoom.shrink(leaders))
