"""A config together with the function that stands in for its command."""

import json
import random
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from bayesopt_cli.config.config import Config
from bayesopt_cli.config.load import load_config
from bayesopt_cli.core.space import Parameter, Point, Range, Space

Values = Mapping[str, Any]
Metrics = Mapping[str, float]

UNIT = {"min": 0.0, "max": 1.0}


@dataclass(frozen=True)
class Problem:
    name: str
    seed: int
    trials: int
    parameters: Mapping[str, Any]  # as in a config
    function: Callable[[Values], Metrics]  # gives `loss`, whose least value is 0; may give `seconds` and `sem`
    keys: Mapping[str, Any] = field(default_factory=dict)  # the rest of the config

    @cached_property
    def config(self) -> Config:
        with tempfile.TemporaryDirectory() as folder:
            return load_config(self.write_config(Path(folder)))

    def write_config(self, folder: Path) -> Path:
        path = folder / "search.yaml"
        path.write_text(json.dumps({"parameters": self.parameters, "minimize": "loss", "seed": self.seed, **self.keys}))
        return path

    def random_results(self, count: int) -> Iterator[tuple[Values, Metrics]]:
        """Always the same points, which ignore the constraints."""
        space, rng = self.config.space, random.Random(0)
        for _ in range(count):
            values = as_values(space, space.complete({name: _draw(p, rng) for name, p in space.parameters.items()}))
            yield values, self.function(values)

    def with_keys(self, **keys: Any) -> "Problem":
        return replace(self, keys={**self.keys, **keys})

    def with_metrics(self, more: Callable[[Values, Metrics], Metrics]) -> "Problem":
        """`more` gets the values and the metrics, and adds or replaces some."""

        def function(values: Values) -> Metrics:
            metrics = self.function(values)
            return {**metrics, **more(values, metrics)}

        return replace(self, function=function)


Family = Callable[[int], Problem]


def box(dims: int) -> dict[str, Any]:
    """The unit cube."""
    return {f"x{i}": UNIT for i in range(dims)}


def vector(values: Values) -> np.ndarray:
    """A point of `box`."""
    return np.array([values[f"x{i}"] for i in range(len(values))])


def mirrored(dims: int, seed: int) -> Callable[[Values], np.ndarray]:
    """Like `vector`, with the axes that the seed picks running backwards."""
    backwards = np.random.default_rng(seed).random(dims) < 0.5
    return lambda values: np.where(backwards, 1 - vector(values), vector(values))


def as_values(space: Space, point: Point) -> Values:
    return {name: space.parameters[name].data(text) for name, text in point.items()}


def _draw(parameter: Parameter, rng: random.Random) -> str:
    if isinstance(parameter, Range):
        return parameter.nearest(rng.uniform(parameter.low, parameter.high))
    return parameter.level(rng.randrange(parameter.size))
