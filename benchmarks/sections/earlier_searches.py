"""What `learn_from` gains from related searches, and what it loses to unrelated and opposite ones."""

from collections.abc import Callable
from dataclasses import replace
from statistics import median

import numpy as np

from bayesopt_cli.core.earlier import Source
from benchmarks.options import Options
from benchmarks.problems.functions import BRANIN, HARTMANN6, Function, levy, rosenbrock
from benchmarks.problems.plain import moved, optimum_of
from benchmarks.problems.problem import Problem, Values, vector
from benchmarks.table import Table
from benchmarks.tuners import Ours

TRIALS, SOURCES, SOURCE_TRIALS = 15, 3, 25
SHIFT = 0.05  # of a related task's optimum, in each parameter
KINDS = ("None", "Related", "Unrelated", "Opposite")


def earlier_searches(options: Options) -> Table:
    rows = []
    for function in options.size((BRANIN, rosenbrock(4), levy(5), HARTMANN6), (BRANIN,)):
        problems = [moved(function, options.trials(TRIALS))(seed) for seed in options.seeds]
        regrets = [median(_regret(function, problem, kind, options) for problem in problems) for kind in KINDS]
        rows.append([function.name, *regrets])
    return Table(["Problem", *KINDS], rows)


def _regret(function: Function, problem: Problem, kind: str, options: Options) -> float:
    count = 0 if kind == "None" else SOURCES
    sources = [_source(function, problem, kind, number, options.size(SOURCE_TRIALS, 5)) for number in range(count)]
    tuner = Ours(replace(problem.config, sources=lambda: sources))
    _search(tuner, lambda values: problem.function(values)["loss"], problem.trials)
    return min(trial.metrics["loss"] for trial in tuner.trials)


def _source(function: Function, problem: Problem, kind: str, number: int, trials: int) -> Source:
    rng, place = np.random.default_rng([problem.seed, number, 1]), optimum_of(function, problem.seed)
    place = rng.uniform(0.1, 0.9, len(place)) if kind == "Unrelated" else rng.normal(place, SHIFT)
    loss, factor = function.with_optimum_at(place), rng.lognormal() * (-1 if kind == "Opposite" else 1)
    tuner = Ours(replace(problem.config, seed=int(rng.integers(2**31))))
    _search(tuner, lambda values: factor * loss(vector(values)), trials)
    return Source(str(number), tuner.trials)


def _search(tuner: Ours, loss: Callable[[Values], float], trials: int) -> None:
    for _ in range(trials):
        number, values = tuner.ask()
        tuner.tell(number, {"loss": loss(values)})
