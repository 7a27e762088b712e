"""A choice among models, each with parameters of its own."""

from typing import Any

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from benchmarks.problems.functions import BRANIN, HARTMANN3, levy, rosenbrock
from benchmarks.problems.problem import UNIT, Metrics, Problem, Values

REGRESSORS = {
    "model": ["ridge", "neighbours", "tree", "svr"],
    "alpha": {"min": 1e-4, "max": 100.0, "log": True, "when": {"model": "ridge"}},
    "n_neighbors": {"type": "int", "min": 1, "max": 50, "log": True, "when": {"model": "neighbours"}},
    "weights": {"values": ["uniform", "distance"], "when": {"model": "neighbours"}},
    "max_depth": {"type": "int", "min": 1, "max": 12, "when": {"model": "tree"}},
    "min_samples_leaf": {"type": "int", "min": 1, "max": 30, "log": True, "when": {"model": "tree"}},
    "C": {"min": 0.01, "max": 1000.0, "log": True, "when": {"model": "svr"}},
    "epsilon": {"min": 0.01, "max": 10.0, "log": True, "when": {"model": "svr"}},
    "kernel": {"values": ["rbf", "poly"], "when": {"model": "svr"}},
    "gamma": {"min": 0.001, "max": 100.0, "log": True, "when": {"kernel": "rbf"}},
    "degree": {"type": "int", "min": 1, "max": 4, "when": {"kernel": "poly"}},
}
MODELS = {
    "ridge": Ridge,
    "neighbours": KNeighborsRegressor,
    "tree": lambda **settings: DecisionTreeRegressor(random_state=0, **settings),
    "svr": lambda **settings: SVR(**{"gamma": 0.2, "coef0": 1, **settings}),
}


def four_functions(seed: int) -> Problem:
    """Each branch is a test function on a floor of its own. The seed decides which floor is the lowest."""
    rng = np.random.default_rng(seed)
    parameters: dict[str, Any] = {"model": list("abcd")}
    branches = {}
    functions = [BRANIN, HARTMANN3, rosenbrock(3), levy(4)]
    for model, function, floor in zip("abcd", functions, rng.permutation([0.0, 0.1, 0.2, 0.3]), strict=True):
        dims = len(function.optimum)
        loss = function.with_optimum_at(rng.uniform(0.1, 0.9, dims))
        typical = np.median([loss(u) for u in rng.random((200, dims))])
        names = [f"{model}{i}" for i in range(dims)]
        parameters |= {name: UNIT | {"when": {"model": model}} for name in names}
        branches[model] = names, loss, typical, floor

    def function(values: Values) -> Metrics:
        names, loss, typical, floor = branches[values["model"]]
        return {"loss": float(floor + loss(np.array([values[name] for name in names])) / typical)}

    return Problem("Four test functions", seed, 60, parameters, function)


def regressors(seed: int) -> Problem:
    """The squared error of scikit-learn's regressors on Friedman's first problem, against its noiseless values."""
    x, y = make_friedman1(150, n_features=6, noise=0.5, random_state=seed)
    test_x, test_y = make_friedman1(300, n_features=6, random_state=seed + 1_000_000)

    def function(values: Values) -> Metrics:
        settings = dict(values)
        model = MODELS[settings.pop("model")](**settings).fit(x, y)
        return {"loss": float(np.mean((model.predict(test_x) - test_y) ** 2))}

    return Problem("Four scikit-learn regressors (squared error)", seed, 40, REGRESSORS, function)
