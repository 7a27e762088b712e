"""A new setting to try."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.space import Point
from bayesopt_cli.core.trial import Origin, Trial
from bayesopt_cli.model.arrays import Array
from bayesopt_cli.search.design import Grid, initial_points, random_points
from bayesopt_cli.search.encoding import Encoding, row_keys
from bayesopt_cli.search.history import History, HistoryReader
from bayesopt_cli.search.region import Region
from bayesopt_cli.search.tactics import Tactic

if TYPE_CHECKING:
    from bayesopt_cli.search.guided import GuidedSearch

INITIAL_TRIALS = 3


class Proposal(NamedTuple):
    point: Point
    origin: Origin


class Proposer:
    def __init__(self, problem: Problem, tactics: Collection[Tactic] = frozenset(Tactic)) -> None:
        self._problem, self._tactics = problem, tactics
        self._encoding = Encoding(problem.space)
        self._region = Region(self._encoding, problem.parameter_constraints)
        self._reader = HistoryReader(problem, self._region)
        self._grid = Grid(self._region)
        self._starts = list(zip(problem.start, row_keys(self._encoding.encode(problem.start)), strict=True))

    def warm_up(self) -> None:
        """Import what the model needs. Call it while the first trial runs."""
        if self._problem.method == "bayes":
            _ = self._guided

    def propose(self, trials: Sequence[Trial], trial_id: int) -> Proposal | None:
        """`trials` is the whole ledger in order of id, pending trials included. None: every point has been tried."""
        history = self._reader.read(trials)
        for point, key in self._starts:
            if key not in history.tried and (allowed := self._allowed_start(point, history)) is not None:
                return Proposal(allowed, Origin.START)
        rng = np.random.default_rng([self._problem.seed, trial_id])
        for origin, rows in self._candidates(history, rng):
            if (found := self._first_new(rows, history)) is not None:
                return Proposal(found, origin)
        if not history.inside.any():
            listed = "; ".join(constraint.text for constraint in self._problem.parameter_constraints)
            raise InputError(
                f"{self._problem.name}: no point in the space meets the constraints ({listed}). "
                "Loosen one of them, or widen a parameter's range."
            )
        return None

    def is_exhausted(self, trials: Sequence[Trial]) -> bool:
        history = self._reader.read(trials)
        chunks = random_points(self._region, np.random.default_rng(0))
        return all(self._first_new(rows, history) is None for rows in chunks)

    def _candidates(self, history: History, rng: np.random.Generator) -> Iterator[tuple[Origin, Array]]:
        """Sets of points in order of preference."""
        if self._problem.method == "grid":
            yield from ((Origin.GRID, rows) for rows in self._grid.points(history.tried))
            return
        if self._problem.method == "bayes" and self._encoding.dims:
            # Pending trials are no results, so the initial design goes on for as many workers as there are.
            wanted = self._problem.acquisition.initial_trials
            if history.ok.any() and (~history.pending).sum() >= (INITIAL_TRIALS if wanted is None else wanted):
                yield Origin.MODEL, self._guided.best_points(history, rng)
            else:
                yield from ((Origin.INITIAL, rows) for rows in initial_points(self._region, history.x, rng))
        yield from ((Origin.RANDOM, rows) for rows in random_points(self._region, rng))

    def _first_new(self, rows: Array, history: History) -> Point | None:
        """Judged as the text that would really run, after rounding."""
        for row, key in zip(rows, row_keys(rows), strict=True):
            if key not in history.tried:
                point = self._encoding.decode(row)
                if row_keys(self._encoding.encode([point]))[0] not in history.tried and self._problem.allows(point):
                    return point
        return None

    def _allowed_start(self, point: Point, history: History) -> Point | None:
        """The middle values that complete a start point may violate a constraint; then it moves to the boundary."""
        if self._problem.allows(point):
            return point
        return self._first_new(self._region.settle(self._encoding.encode([point])), history)

    @cached_property
    def _guided(self) -> "GuidedSearch":
        from bayesopt_cli.search.guided import GuidedSearch  # scipy is slow to import

        return GuidedSearch(self._problem, self._region, self._tactics)
