"""Functions of which it is known what matters, and what advice would be true."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from benchmarks.problems.functions import BRANIN, HARTMANN3, HARTMANN6, levy, rosenbrock
from benchmarks.problems.plain import borehole, moved
from benchmarks.problems.problem import UNIT, Metrics, Problem, Values, box


class Known(NamedTuple):
    problem: Problem  # without noise
    noise: float = 0.0  # a standard deviation
    failures: float = 0.0  # the share of trials that fail, wherever they are
    shares: Mapping[str, float] | None = None  # where they need no estimate

    def seeded(self, seed: int) -> Problem:
        """The same function for every seed, with another search and other noise."""
        rng = np.random.default_rng([seed, 1])

        def read(_: Values, metrics: Metrics) -> Metrics:
            return {"loss": math.nan if rng.random() < self.failures else rng.normal(metrics["loss"], self.noise)}

        return replace(self.problem, seed=seed).with_metrics(read)


def _problem(name: str, parameters: Mapping[str, Any], loss: Callable[..., float], **keys: Any) -> Problem:
    return Problem(name, 0, 0, parameters, lambda values: {"loss": loss(**values)}, keys)


def _bowl(x0: float, x1: float, x2: float, x3: float, **_: float) -> float:
    return 4 * (x0 - 0.3) ** 2 + 2 * (x1 - 0.7) ** 2 + (x2 - 0.4) ** 2 + 0.5 * x3


def _ishigami(**unit: float) -> float:
    a, b, c = (math.pi * (2 * unit[name] - 1) for name in box(3))
    return (1 + 0.1 * c**4) * math.sin(a) + 7 * math.sin(b) ** 2 + 1 + 0.1 * math.pi**4


def _friedman(x0: float, x1: float, x2: float, x3: float, x4: float, **_: float) -> float:
    return 10 * math.sin(math.pi * x0 * x1) + 20 * (x2 - 0.5) ** 2 + 10 * x3 + 5 * x4


def _network(rate: float, layers: int, activation: str, dropout: float, **_: Any) -> float:
    misfit = math.log10(rate) + 2 + 0.2 * layers
    kind = {"relu": 0.0, "tanh": 0.3, "sigmoid": 0.9}[activation]
    return 1.5 * math.tanh(misfit**2 / 2) + 0.05 * (layers - 4) ** 2 + kind + (dropout - 0.3) ** 2


def _optimizer(kind: str, rate: float, momentum: float = 0.8, beta: float = 0.4, **_: float) -> float:
    best_rate, floor = (0.7, 0.2) if kind == "sgd" else (0.4, 0.0)
    return floor + 3 * (rate - best_rate) ** 2 + 2 * (momentum - 0.8) ** 2 + (beta - 0.4) ** 2


def _learner(model: str, share: float, depth: int = 6, leaf: float = 0.3, penalty: float = 0.6, **_: Any) -> float:
    floor = {"tree": 0.0, "linear": 0.4, "mean": 0.8}[model]
    return floor + 0.04 * (depth - 6) ** 2 + abs(leaf - 0.3) + 3 * (penalty - 0.6) ** 2 + math.sin(2 * share - 1.2) ** 2


_NETWORK = {
    "rate": {"min": 1e-5, "max": 0.1, "log": True},
    "layers": {"type": "int", "min": 1, "max": 6},
    "activation": ["relu", "tanh", "sigmoid"],
    "dropout": UNIT,
    "shuffle": {"type": "bool"},
}
_OPTIMIZER = {
    "kind": ["sgd", "adam"],
    "rate": UNIT,
    "momentum": UNIT | {"when": {"kind": "sgd"}},
    "beta": UNIT | {"when": {"kind": "adam"}},
    "idle": UNIT,
}
_LEARNER = {
    "model": ["tree", "linear", "mean"],
    "share": UNIT,
    "depth": {"type": "int", "min": 1, "max": 8, "when": {"model": "tree"}},
    "leaf": UNIT | {"when": {"model": "tree"}},
    "penalty": UNIT | {"when": {"model": "linear"}},
    "idle": ["p", "q"],
}
_PARTS = {name: {"type": "int", "min": 0, "max": 20} for name in "abc"}

# The intervals and the advice were tuned on these,
TUNED_ON = [
    Known(_problem("Bowl 4 among 6", box(6), _bowl)),
    Known(_problem("Bowl 4 among 6, noisy", box(6), _bowl), noise=0.25),
    Known(_problem("Ishigami 3", box(3), _ishigami)),
    Known(moved(HARTMANN6, 0)(0)),
    Known(moved(BRANIN, 0, among=12)(0)),
    Known(_problem("Mixed 5", _NETWORK, _network), noise=0.05),
    Known(_problem("Conditional 5", _OPTIMIZER, _optimizer)),
    Known(
        _problem("Only a, with a + b + c == 20", _PARTS, lambda a, **_: (a - 6) ** 2, constraints=["a + b + c == 20"]),
        shares={"a": 1.0, "b": 0.0, "c": 0.0},
    ),
]
# and never on these.
HELD_OUT = [
    Known(borehole(0)),
    Known(_problem("Friedman 5 among 8, noisy", box(8), _friedman), noise=1.0),
    Known(moved(rosenbrock(4), 0)(0)),
    Known(moved(levy(3), 0, among=5)(0)),
    Known(moved(HARTMANN3, 0, among=20)(0)),
    Known(_problem("Conditional and mixed 6, noisy", _LEARNER, _learner), noise=0.1),
    Known(_problem("Bowl 4 among 5, x0 + x1 <= 1", box(5), _bowl, constraints=["x0 + x1 <= 1"])),
]
PURE_NOISE = [
    Known(_problem("Pure noise 2", box(2), lambda **_: 0.0), noise=1.0, shares=dict.fromkeys(box(2), 0.0)),
    Known(
        _problem("Pure noise 5", _NETWORK, lambda **_: 0.0),
        noise=1.0,
        failures=0.15,
        shares=dict.fromkeys(_NETWORK, 0.0),
    ),
]


def true_shares(known: Known, count: int) -> Mapping[str, float]:
    """Importance as docs/insight.md defines it, from the function itself, and by none of the product's estimators."""
    if known.shares is not None:
        return known.shares
    problem, rng = known.problem, np.random.default_rng(0)
    config, specs = problem.config, problem.parameters

    def draw(name: str) -> Any:
        parameter = config.space.parameters[name]
        if parameter.size is not None:
            return parameter.data(parameter.level(int(rng.integers(parameter.size))))
        low, high = specs[name]["min"], specs[name]["max"]
        return low * (high / low) ** rng.random() if specs[name].get("log") else rng.uniform(low, high)

    def redrawn(values: Values, names: Collection[str]) -> Values:
        while True:
            moved = {**values, **{name: draw(name) for name in names}}
            if all(constraint.holds(moved) for constraint in config.parameter_constraints):
                return moved

    def loss(values: Values) -> float:
        return problem.function({name: values[name] for name in config.space.active_names(values)})["loss"]

    points = [redrawn({}, specs) for _ in range(count)]
    before = np.array([loss(point) for point in points])
    lower, upper = np.quantile(before, [0.25, 0.75])
    cap = max(upper + 3 * (upper - lower), 2 * upper - before.min())
    after = np.array([[loss(redrawn(point, [name])) for point in points] for name in specs])
    effects = np.mean((np.minimum(after, cap) - np.minimum(before, cap)) ** 2, axis=1)
    return dict(zip(specs, (effects / effects.sum()).tolist(), strict=True))
