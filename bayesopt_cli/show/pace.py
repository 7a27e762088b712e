"""How long trials have been running, and how long the rest will take."""

import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from bayesopt_cli.config.config import Config
from bayesopt_cli.core.levels import Levels
from bayesopt_cli.core.trial import FINISHED, Trial

TURNS_REMEMBERED = 50


class Running(NamedTuple):
    trial: Trial
    slot: int
    since: float

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.since


class Pace:
    """A turn lasts from one result of a worker to its next, so it includes `setup` and the proposal."""

    def __init__(self, config: Config, trials: Sequence[Trial], workers: int) -> None:
        self.running: dict[int, Running] = {}
        self._config = config
        self._workers = workers
        self._began = time.monotonic()
        self._last_result: dict[int, float] = {}  # by slot
        cost = Levels(config, trials).cost
        earlier = (t.seconds * config.repeats / (cost([t]) or 1) for t in trials[-TURNS_REMEMBERED:] if t.seconds)
        self._turns = deque(earlier, maxlen=TURNS_REMEMBERED)

    def start(self, trial: Trial, slot: int) -> None:
        self.running[trial.id] = Running(trial, slot, time.monotonic())

    def finish(self, trial: Trial, cost: float) -> None:
        """A turn is counted as if the trial had been a whole one."""
        if (running := self.running.pop(trial.id, None)) and trial.status in FINISHED:
            now = time.monotonic()
            self._turns.append((now - self._last_result.get(running.slot, running.since)) / (cost or 1))
            self._last_result[running.slot] = now

    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def time_left(self, trials_left: float) -> float | None:
        turns, running = list(self._turns), list(self.running.values())
        if not turns or trials_left <= 0:
            return None
        turn = sum(turns) / len(turns)
        work = trials_left * turn - sum(min(each.seconds, turn) for each in running)
        left = max(work, 0) / min(max(self._workers, len(running), 1), max(trials_left, 1))
        limit = self._config.max_time
        return left if limit is None else min(left, max(limit - self.elapsed(), 0) + turn)
