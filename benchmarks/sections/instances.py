"""What dropping poor settings after a few instances brings, and how long a proposal takes among very many."""

import random
import time
from collections.abc import Callable
from statistics import fmean, median

import numpy as np

from bayesopt_cli import Search
from benchmarks.comparison import won_and_lost
from benchmarks.options import Options
from benchmarks.problems.functions import BRANIN, HARTMANN3, HARTMANN6, Function
from benchmarks.problems.plain import optimum_of
from benchmarks.problems.problem import box
from benchmarks.table import Cell, Table, times

BUDGET = 12
SCATTER = 0.05  # of the instances' optima, in the unit cube


def instances(options: Options) -> Table:
    rows: list[list[Cell]] = []
    for function, size in [(BRANIN, 5), (HARTMANN3, 10), (HARTMANN6, options.size(20, 3))]:
        whole, raced = zip(*(_results(function, size, seed, options) for seed in options.seeds), strict=True)
        medians = median(whole), median(raced)
        rows.append([function.name, size, *medians, times(*medians), won_and_lost(raced, whole)])
    return Table(["Problem", "Instances", "All, every time", "`instances`", "Ratio", "Seeds won, lost"], rows)


def many_instances(options: Options) -> Table:
    size, rows = options.size(1000, 10), options.size(20_000, 40)
    cost, rng = _family(HARTMANN6, size, 0), random.Random(0)
    search = Search({"minimize": "y", "parameters": box(6), "instances": size, "trials": 50})
    points = [{name: round(rng.random(), 4) for name in box(6)} for _ in range(rows // 8)]
    runs = [(points[0], instance) for instance in range(size)]
    runs += [(point, instance) for point in points[1:] for instance in rng.sample(range(size), 8)]
    search.add([{**point, "trial.instance": instance, "y": cost(point, instance)} for point, instance in runs[:rows]])
    seconds = []
    for _ in range(options.size(160, 3)):
        began = time.perf_counter()
        trial = search.ask()
        seconds.append(time.perf_counter() - began)
        assert trial
        search.tell(trial, cost(trial.parameters, trial.instance))
    later = [1000 * each for each in seconds[1:]]
    header = ["Instances", "Rows", "First proposal, ms", "Mean of the others", "Slowest"]
    return Table(header, [[size, rows, 1000 * seconds[0], fmean(later), max(later)]])


def _family(function: Function, size: int, seed: int) -> Callable[[dict[str, float], int], float]:
    """Each instance has an optimum of its own, and their sizes span two orders of magnitude."""
    rng, centre = np.random.default_rng([seed, 1]), optimum_of(function, seed)
    losses = [function.with_optimum_at(rng.normal(centre, SCATTER)) for _ in range(size)]
    scales = 10 ** rng.uniform(-1, 1, size)
    return lambda values, instance: scales[instance] / scales.mean() * losses[instance](np.array([*values.values()]))


def _results(function: Function, size: int, seed: int, options: Options) -> list[float]:
    cost = _family(function, size, seed)
    keys = {"minimize": "y", "parameters": box(len(function.optimum)), "trials": options.trials(BUDGET), "seed": seed}
    whole = Search(keys).optimize(lambda **values: fmean(cost(values, each) for each in range(size)), progress=False)
    raced = Search(keys | {"instances": size}).optimize(
        lambda instance, **values: cost(values, instance), progress=False
    )
    assert whole and raced
    return [whole.metrics["y"], raced.metrics["y"]]
