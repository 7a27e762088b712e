"""The model's choice: fit surrogates, build the acquisition, maximize it."""

from collections.abc import Collection

import numpy as np

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.model.arrays import Array, Score
from bayesopt_cli.model.threads import one_thread
from bayesopt_cli.search.acquisition import build_acquisition
from bayesopt_cli.search.history import History
from bayesopt_cli.search.improvement import undominated
from bayesopt_cli.search.maximize import best_points
from bayesopt_cli.search.modeller import Modeller
from bayesopt_cli.search.region import Region
from bayesopt_cli.search.tactics import Tactic, choose_tactics, escape
from bayesopt_cli.search.zoom import Zoom


class GuidedSearch:
    def __init__(self, problem: Problem, region: Region, tactics: Collection[Tactic]) -> None:
        self._problem, self._region, self._tactics = problem, region, tactics
        self._modeller = Modeller(problem, region.encoding)
        self._local_modeller = Modeller(problem, region.encoding, scheduled=False)

    def best_points(self, history: History, rng: np.random.Generator) -> Array:
        with one_thread():
            score, leaders = self._acquisition(history, rng)
            rows = best_points(score, leaders, self._region, history.tried, self._problem.acquisition, rng)
        return escape(rows, self._region.encoding, history, rng) if Tactic.ESCAPE in self._tactics else rows

    def _acquisition(self, history: History, rng: np.random.Generator) -> tuple[Score, Array]:
        problem, encoding = self._problem, self._region.encoding
        tactics = choose_tactics(problem, encoding, history, self._tactics, rng)
        if Tactic.ZOOM not in tactics:
            return build_acquisition(problem, encoding, self._modeller, history, tactics)
        contenders = history.take(history.feasible)
        centre = contenders.x[rng.choice(undominated(contenders.values[:, : history.objectives]))]
        zoom = Zoom(encoding, history, centre)
        score, leaders = build_acquisition(problem, encoding, self._local_modeller, zoom.history, tactics)
        return zoom.outside(score), encoding.snap(zoom.shrink(leaders))
