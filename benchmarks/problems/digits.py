"""The neural network of configs/digits.py, on a grid, so that each learning curve is computed only once."""

import hashlib
import json
import runpy
from collections.abc import Callable
from functools import cache
from typing import Any

from benchmarks.options import RESULTS, ROOT
from benchmarks.problems.problem import Problem, Values
from benchmarks.stored import stored

SCRIPT = ROOT / "configs" / "digits.py"
GRID = {
    "layers": [1, 2, 3],
    "units": [16, 48, 144],
    "lr": [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0],
    "input_dropout": [0.0, 0.1, 0.25, 0.5],
    "hidden_dropout": [0.0, 0.2, 0.5],
    "weight_decay": [1e-6, 1e-4, 1e-3, 1e-1],
}


def digits(seed: int) -> Problem:
    return Problem("Digits network (validation loss)", seed, 40, GRID, lambda values: {"loss": curve(values)[-1]})


def curve(values: Values) -> list[float]:
    """The validation loss after each epoch; NaN once training has diverged."""
    settings = json.dumps({name: float(value) for name, value in values.items()}, sort_keys=True)
    key = hashlib.sha256(SCRIPT.read_bytes() + settings.encode()).hexdigest()
    return stored(RESULTS / "curves" / key[:20], lambda: [loss for loss, _ in _train()(**values)])


@cache
def _train() -> Callable[..., Any]:
    return runpy.run_path(str(SCRIPT))["train"]
