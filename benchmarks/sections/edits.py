"""What it costs to edit the command halfway through a search, with and without an effect on the results."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np

from bayesopt_cli import Search
from benchmarks.comparison import won_and_lost
from benchmarks.options import Options
from benchmarks.problems.functions import BRANIN, HARTMANN3, HARTMANN6, Function
from benchmarks.problems.plain import moved, optimum_of
from benchmarks.problems.problem import vector
from benchmarks.table import Table, times

CASES = [(BRANIN, 25, 8), (HARTMANN3, 25, 10), (HARTMANN6, 45, 15)]  # with the trials before and after the edit
SHIFT = 0.05
SCALE, OFFSET = 2, 1

Loss = Callable[[np.ndarray], float]


def edits(options: Options) -> Table:
    rows = []
    for function, before, after in CASES[: options.size(len(CASES), 1)]:
        before, after = options.trials(before), options.size(after, 1)
        unedited, harmless, extra, anew, real = zip(
            *(_outcomes(function, seed, before, after) for seed in options.seeds), strict=True
        )
        harmless_cells = median(unedited), median(harmless), int(max(extra))
        real_cells = median(anew), median(real), times(median(anew), median(real)), won_and_lost(real, anew)
        rows.append([function.name, f"{before} + {after}", *harmless_cells, *real_cells])
    header = ["No edit", "Harmless edit", "Extra trials", "New search", "Real edit", "Ratio", "Seeds won, lost"]
    return Table(["Problem", "Trials", *header], rows)


def _outcomes(function: Function, seed: int, before: int, after: int) -> tuple[float, ...]:
    optimum = optimum_of(function, seed)
    shift = np.random.default_rng([seed, 1]).uniform(-SHIFT, SHIFT, len(optimum))
    old, shifted = function.with_optimum_at(optimum), function.with_optimum_at(optimum + shift)

    def new(x: np.ndarray) -> float:
        return SCALE * shifted(x) + OFFSET

    def search(folder: Path, program: str, loss: Loss, trials: int) -> tuple[float, int]:
        """The best loss and the number of rows, once the budget is spent."""
        folder.mkdir(exist_ok=True)
        problem = moved(function, trials)(seed).with_keys(command=f"{program} {{trial.args}}", trials=trials)
        searching = Search(problem.write_config(folder))
        for trial in searching:
            searching.tell(trial, loss(vector(trial.parameters)))
        return searching.front()[0].metrics["loss"], len(searching.trials())

    with tempfile.TemporaryDirectory() as path:
        first = Path(path, "first")
        search(first, "old", old, before)
        (unedited, usual), (harmless, rows), (real, _) = (
            search(Path(shutil.copytree(first, Path(path, program))), program, loss, before + after)
            for program, loss in [("old", old), ("tidied", old), ("new", new)]
        )
        anew, _ = search(Path(path, "anew"), "new", new, after + 1)
    return unedited, harmless, rows - usual, (anew - OFFSET) / SCALE, (real - OFFSET) / SCALE
