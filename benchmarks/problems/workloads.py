"""Spaces of every size and kind, for timing. Their commands take no time."""

import math
import zlib
from collections.abc import Mapping
from typing import Any

from benchmarks.problems.problem import UNIT, Metrics, Problem, Values, box


def workload(parameters: Mapping[str, Any], objectives: int = 1, **keys: Any) -> Problem:
    names = ["loss", "second", "third", "fourth"][:objectives]
    metrics = [*names, *keys.get("metrics", {})]

    def function(values: Values) -> Metrics:
        """Smooth, with earlier parameters weighing more, and a different optimum for each metric."""
        numbers = [zlib.crc32(f"{n}{v}".encode()) / 2**32 if isinstance(v, str) else v for n, v in values.items()]
        return {
            metric: sum(math.sin(2 * x + i + shift) ** 2 / (i + 1) for i, x in enumerate(numbers))
            for shift, metric in enumerate(metrics)
        }

    command = ": {trial.args}; " + "; ".join(f"echo {metric}: 1" for metric in metrics)
    return Problem("", 0, 0, parameters, function, {"command": command, "minimize": names, **keys})


def choices(count: int) -> dict[str, Any]:
    return {f"x{i}": list("abcde") for i in range(count)}


def branches(count: int) -> dict[str, Any]:
    return {"model": list("abc")} | {f"x{i}": UNIT | {"when": {"model": "abc"[i % 3]}} for i in range(count - 1)}


def constrained(count: int) -> Problem:
    return workload(box(count), metrics={"memory": {}}, constraints=["x0 + x1 + x2 <= 2", "memory <= 1.8"])
