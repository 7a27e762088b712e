"""Runs a tuner on a problem against a simulated clock, and scores what it found."""

import hashlib
import heapq
import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.metadata import version
from itertools import accumulate, islice
from statistics import median
from typing import Any, NamedTuple

from benchmarks.options import RESULTS, Options
from benchmarks.problems.problem import Family, Metrics, Problem, Values
from benchmarks.stored import stored
from benchmarks.tuners import OURS, PEERS, Tuner, make_tuner

PATIENCE = 3  # a search that races to a regret gives up after this many budgets


class Outcome(NamedTuple):
    clock: float  # when the trial ended; a trial without `seconds` takes 1
    values: Values
    metrics: Metrics


def search(tuner: Tuner, problem: Problem, workers: int = 1) -> Iterator[Outcome]:
    """Trials in the order in which they end, for as long as the caller wants more."""
    running: list[tuple[float, int, Values, Metrics]] = []
    clock = 0.0
    while True:
        while len(running) < workers:
            number, values = tuner.ask()
            metrics = problem.function(values)
            heapq.heappush(running, (clock + metrics.get("seconds", 1), number, values, metrics))
        clock, number, values, metrics = heapq.heappop(running)
        tuner.tell(number, metrics)
        yield Outcome(clock, values, metrics)


def outcomes(tuner: str, problem: Problem, trials: int) -> list[Outcome]:
    def compute() -> list[Outcome]:
        return list(islice(search(make_tuner(tuner, problem), problem), trials))

    return [Outcome(*row) for row in kept_if_peer(tuner, problem, trials, compute)]


def kept_if_peer(tuner: str, problem: Problem, trials: int, compute: Callable[[], Any], variant: str = "") -> Any:
    """A peer's result is kept for its version and for this problem, known by its config and a few of its values."""
    if tuner not in PEERS:
        return compute()
    rounded = [f"{value:.8g}" for _, metrics in problem.random_results(3) for value in metrics.values()]
    digest = hashlib.sha256(json.dumps([problem.parameters, problem.keys, problem.seed, trials, rounded]).encode())
    folder = RESULTS / f"{tuner} {version('optuna')}".replace(" ", "-") / variant
    return stored(folder / digest.hexdigest()[:20], compute)


def regret(problem: Problem, outcome: Outcome) -> float:
    """Infinite for a trial that failed or breaks a constraint."""
    constraints = (*problem.config.parameter_constraints, *problem.config.metric_constraints)
    feasible = all(constraint.holds({**outcome.values, **outcome.metrics}) for constraint in constraints)
    return max(outcome.metrics["loss"], 0.0) if feasible and math.isfinite(outcome.metrics["loss"]) else math.inf


def regrets(problem: Problem, results: Iterable[Outcome]) -> list[float]:
    """The least regret so far, after each trial."""
    return list(accumulate((regret(problem, outcome) for outcome in results), min))


class Race:
    """Our search on each seed of a problem, run only as far as the questions need."""

    def __init__(self, family: Family, options: Options, workers: int = 1) -> None:
        self._problems = [family(seed) for seed in options.seeds]
        self.name = self._problems[0].name
        self.trials = options.trials(self._problems[0].trials)
        self._limit = options.size(PATIENCE, 1) * self.trials + options.size(8, 0) * (workers - 1)
        self._searches = [search(make_tuner(OURS, problem), problem, workers) for problem in self._problems]
        self._seen: list[list[Outcome]] = [[] for _ in self._problems]

    def final_regret(self) -> float:
        """The median over the seeds, when the problem's budget is spent."""
        return median(regrets(p, islice(self._replay(i), self.trials))[-1] for i, p in enumerate(self._problems))

    def time_to(self, target: float) -> float:
        """The median over the seeds; infinite if half of them give up."""
        return median(
            next((outcome.clock for outcome in self._replay(i) if regret(problem, outcome) <= target), math.inf)
            for i, problem in enumerate(self._problems)
        )

    def _replay(self, index: int) -> Iterator[Outcome]:
        seen = self._seen[index]
        for position in range(self._limit):
            if position == len(seen):
                seen.append(next(self._searches[index]))
            yield seen[position]


def available(tuners: Sequence[str], options: Options) -> list[str]:
    return [tuner for tuner in tuners if options.peers or tuner not in PEERS]
