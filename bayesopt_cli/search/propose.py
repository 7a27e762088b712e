"""The next point to try."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bayesopt_cli.config.settings import Config
from bayesopt_cli.errors import InputError
from bayesopt_cli.search.arrays import Array
from bayesopt_cli.search.design import Grid, initial_points, random_points
from bayesopt_cli.search.encoding import Encoding, row_keys
from bayesopt_cli.search.history import History, HistoryReader
from bayesopt_cli.search.region import Region
from bayesopt_cli.space import Point
from bayesopt_cli.trial import Origin, Trial

if TYPE_CHECKING:
    from bayesopt_cli.search.guided import GuidedSearch

INITIAL_TRIALS = 3


class Proposal(NamedTuple):
    point: Point
    origin: Origin


class Proposer:
    """A proposal is a pure function of the config, the history and the trial's id; what is kept only saves time."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._encoding = Encoding(config.space)
        self._region = Region(self._encoding, config.parameter_constraints)
        self._reader = HistoryReader(config, self._region)
        self._grid = Grid(self._region)
        self._starts = list(zip(config.start, row_keys(self._encoding.encode(config.start)), strict=True))

    def warm_up(self) -> None:
        """Import what the model needs. Call it while the first trial runs."""
        if self._config.method == "bayes":
            _ = self._guided

    def propose(self, trials: Sequence[Trial], trial_id: int) -> Proposal | None:
        """`trials` is the whole ledger in order of id, pending trials included. None: every point has been tried."""
        history = self._reader.read(trials)
        for point, key in self._starts:
            if key not in history.tried and (allowed := self._allowed_start(point, history)) is not None:
                return Proposal(allowed, Origin.START)
        rng = np.random.default_rng([abs(self._config.seed), trial_id])
        for origin, rows in self._candidates(history, rng):
            if (found := self._first_new(rows, history)) is not None:
                return Proposal(found, origin)
        if not history.inside.any():
            listed = "; ".join(constraint.text for constraint in self._config.parameter_constraints)
            raise InputError(
                f"{self._config.path.name}: no point in the space meets the constraints ({listed}). "
                "Loosen one of them, or widen a parameter's range."
            )
        return None

    def _candidates(self, history: History, rng: np.random.Generator) -> Iterator[tuple[Origin, Array]]:
        """Sets of points in order of preference."""
        if self._config.method == "grid":
            yield from ((Origin.GRID, rows) for rows in self._grid.points(history.tried))
            return
        if self._config.method == "bayes" and self._encoding.dims:
            # Pending trials are no results, so the initial design goes on for as many workers as there are.
            wanted = self._config.acquisition.initial_trials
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
                if row_keys(self._encoding.encode([point]))[0] not in history.tried and self._config.allows(point):
                    return point
        return None

    def _allowed_start(self, point: Point, history: History) -> Point | None:
        """The middle values that complete a start point may violate a constraint; then it moves to the boundary."""
        if self._config.allows(point):
            return point
        return self._first_new(self._region.settle(self._encoding.encode([point])), history)

    @cached_property
    def _guided(self) -> "GuidedSearch":
        from bayesopt_cli.search.guided import GuidedSearch  # scipy is slow to import

        return GuidedSearch(self._config, self._region)
