"""The next point to try."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from bayesopt_cli.config.settings import Config
from bayesopt_cli.space import Point, Range
from bayesopt_cli.trial import Origin, Status, Trial


class Proposal(NamedTuple):
    point: Point
    origin: Origin


class Proposer:
    """A proposal is a pure function of the config, the history and the trial's id; what is kept only saves time."""

    def __init__(self, config: Config) -> None:
        self._config = config

    def warm_up(self) -> None:
        """Import what the model needs. Call it while the first trial runs."""

    def propose(self, trials: Sequence[Trial], trial_id: int) -> Proposal | None:
        """`trials` is the whole ledger in order of id, pending trials included. None: every point has been tried."""
        space = self._config.space
        tried = {space.key(trial.point) for trial in trials if trial.status != Status.REMOVED}
        for point in self._config.start:
            if space.key(point) not in tried:
                return Proposal(point, Origin.START)
        rng = random.Random(f"{self._config.seed} {trial_id}")
        for _ in range(10_000):
            point = space.complete(
                {
                    p.name: p.nearest(rng.uniform(p.low, p.high))
                    if isinstance(p, Range)
                    else p.level(rng.randrange(p.size or 1))
                    for p in space.searched
                }
            )
            if self._config.allows(point) and space.key(point) not in tried:
                return Proposal(point, Origin.RANDOM)
        return None
