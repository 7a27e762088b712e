"""Known functions, and histories of them."""

import math

import numpy as np
from searching import Search, box

from bayesopt_cli.insight.analysis import Analysis
from bayesopt_cli.insight.explanation import explain


def table(function, count, dims, seed=0):
    """Rows of random points with their y; nan where the function returns None."""
    points = [
        dict(zip(box(dims), row, strict=True))
        for row in np.random.default_rng(seed).random((count, dims)).round(4).tolist()
    ]
    return [point | {"y": "nan" if (y := function(**point)) is None else y} for point in points]


def searched(function, count, dims, method="random", seed=0, **keys):
    return Search(box(dims), method=method, seed=seed, **keys).run(function, count)


def explained(search):
    return explain(Analysis(search.config, search.trials))


def noisy(function, sd, seed=0):
    rng = np.random.default_rng(seed)
    return lambda **x: function(**x) + sd * rng.standard_normal()


def bowl(x0, x1, **_):
    return (x0 - 0.3) ** 2 + 0.5 * (x1 - 0.7) ** 2


def branin(x0, x1):
    x, y = 15 * x0 - 5, 15 * x1
    return (
        (y - 5.1 / (4 * math.pi**2) * x**2 + 5 / math.pi * x - 6) ** 2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10
    )


def ishigami(**unit):
    a, b, c = (math.pi * (2 * value - 1) for value in unit.values())
    return math.sin(a) + 7 * math.sin(b) ** 2 + 0.1 * c**4 * math.sin(a)


def rosenbrock(**unit):
    x = 4 * np.array(list(unit.values())) - 2
    return float((100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum())


def ackley(**unit):
    x = 15 * np.array(list(unit.values())) - 5
    return float(20 + math.e - 20 * np.exp(-0.2 * np.sqrt(np.mean(x**2))) - np.exp(np.mean(np.cos(2 * np.pi * x))))


def rastrigin(**unit):
    x = 9 * np.array(list(unit.values())) - 4
    return float((x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum())


def staircase(x0, x1, x2):
    return 0.3 * math.floor(6 * x0) + abs(x1 - 0.3) + (x2 - 0.6) ** 2


def two_wells(**unit):
    x = np.array(list(unit.values()))
    return float(-np.exp(-6 * ((x - 0.25) ** 2).sum()) - 0.7 * np.exp(-3 * ((x - 0.75) ** 2).sum()))
