"""Times real commands, each as a whole process."""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.problems.problem import Problem

BIN = Path(sys.executable).parent
STOPWATCH = Path(__file__).with_name("stopwatch.py")


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(*words: object) -> Cost:
    """The first word is the path of a program. One that fails ends the benchmark."""
    done = subprocess.run([sys.executable, "-IS", STOPWATCH, *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, words))} ended with {done.returncode}:\n{done.stderr}")
    seconds, peak = map(float, done.stdout.split())
    return Cost(seconds, peak / 1e6)


class Folder:
    """A search on disk."""

    def __init__(self, path: Path, problem: Problem) -> None:
        self.path = path
        self.config = problem.write_config(path)
        self._problem = problem

    def bayesopt(self, command: str, *words: object) -> Cost:
        return measure(BIN / "bayesopt", command, self.config, *words)

    def add_random_results(self, count: int) -> Cost:
        results = self.path / "results.csv"
        with results.open("w", newline="") as file:
            writer = csv.DictWriter(file, [*self._problem.parameters, *self._problem.config.metrics])
            writer.writeheader()
            writer.writerows({**values, **metrics} for values, metrics in self._problem.random_results(count))
        return self.bayesopt("add", "--file", results)


@contextmanager
def folder_for(problem: Problem, results: int = 0) -> Iterator[Folder]:
    with tempfile.TemporaryDirectory() as path:
        folder = Folder(Path(path), problem)
        if results:
            folder.add_random_results(results)
        yield folder
