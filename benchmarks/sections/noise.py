"""Whether `best --predicted` picks a trial that is truly better than the one with the best reading."""

from collections.abc import Callable
from itertools import islice
from statistics import fmean

import numpy as np

from bayesopt_cli.core import ranking
from bayesopt_cli.insight.picks import predicted_best
from benchmarks.comparison import won_and_lost
from benchmarks.options import Options
from benchmarks.problems.functions import BRANIN, HARTMANN3, HARTMANN6
from benchmarks.problems.plain import moved
from benchmarks.problems.problem import Metrics, Problem, as_values
from benchmarks.searches import search
from benchmarks.table import Table, times
from benchmarks.tuners import Ours

Noise = Callable[[float, np.random.Generator], Metrics]  # from the true loss to what the script prints


def unreported(sd: float) -> Noise:
    return lambda loss, rng: {"loss": rng.normal(loss, sd)}


def reported(loss: float, rng: np.random.Generator) -> Metrics:
    sd = 10 ** rng.uniform(-1, 0)
    return {"loss": rng.normal(loss, sd), "sem": sd}


def repeated(loss: float, rng: np.random.Generator) -> Metrics:
    runs = rng.normal(loss, 0.5, 3)
    return {"loss": float(runs.mean()), "sem": float(runs.std(ddof=1) / 3**0.5)}


CASES = {
    "Branin, sd 5, not reported": (moved(BRANIN, 40), unreported(5)),
    "Hartmann 6, sd 0.2, not reported": (moved(HARTMANN6, 70), unreported(0.2)),
    "Hartmann 3, sd from 0.1 to 1, printed with ±": (moved(HARTMANN3, 50), reported),
    "Hartmann 3, sd 0.5, `repeats: 3`": (moved(HARTMANN3, 50), repeated),
}


def noise(options: Options) -> Table:
    rows = []
    for case, (family, read) in CASES.items():
        trials = options.trials(family(0).trials)
        observed, predicted = zip(*(_true_regrets(family(seed), read, trials) for seed in options.seeds), strict=True)
        means = fmean(observed), fmean(predicted)
        rows.append([case, trials, *means, times(*means), won_and_lost(predicted, observed)])
    return Table(["Problem", "Trials", "`best`", "`best --predicted`", "Ratio", "Seeds won, lost"], rows)


def _true_regrets(problem: Problem, read: Noise, trials: int) -> list[float]:
    rng = np.random.default_rng([problem.seed, 1])
    config, tuner = problem.config, Ours(problem.config)
    list(islice(search(tuner, problem.with_metrics(lambda _, metrics: read(metrics["loss"], rng))), trials))
    picks = ranking.best(config, tuner.trials)[0], predicted_best(config, tuner.trials)[0].trial
    return [problem.function(as_values(config.space, trial.point))["loss"] for trial in picks]
