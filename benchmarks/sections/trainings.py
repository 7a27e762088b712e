"""Real training scripts, each trial a process, with the same wall time for every tuner."""

import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import yaml

from bayesopt_cli import Search
from benchmarks.options import ROOT, SCRIPTS, Options
from benchmarks.problems.workloads import workload
from benchmarks.processes import Folder, folder_for
from benchmarks.table import Cell, Table, figure
from benchmarks.tuners import EARLY_STOP, FIDELITY, PRUNING, WHOLE, Optuna

SECONDS = 20  # about 10 whole trials
SEEDS = 3


class Job(NamedTuple):
    name: str
    script: Path
    metric: str
    parameters: dict[str, Any]
    fidelity: str  # the script's default for it is the parameter's `max`
    resuming: str = ""  # the arguments that make it resume
    arguments: tuple[str, ...] = ()


class Found(NamedTuple):
    loss: float
    trials: int
    seconds: float


NETWORK = Job(
    "Network",
    ROOT / "configs" / "language.py",
    "val_loss",
    yaml.safe_load((ROOT / "configs" / "language.yaml").read_text())["parameters"],
    "epochs",
    "--checkpoint {trial.checkpoint}",
)
OVERFITTING = NETWORK._replace(name="Network, little data", arguments=("--training-size=10240",))
TREES = Job(
    "Trees",
    SCRIPTS / "boosting.py",
    "val-mlogloss",
    {
        "rounds": {"type": "int", "min": 1, "max": 540, "fidelity": True},
        "eta": {"min": 0.01, "max": 1.0, "log": True},
        "max-depth": {"type": "int", "min": 1, "max": 8},
        "min-child-weight": {"min": 0.01, "max": 30.0, "log": True},
        "subsample": {"min": 0.2, "max": 1.0},
        "colsample-bynode": {"min": 0.03, "max": 1.0, "log": True},
    },
    "rounds",
)


def trainings(options: Options) -> Table:
    contenders = [WHOLE, EARLY_STOP, FIDELITY, *(PRUNING if options.peers else ())]
    rows: list[list[Cell]] = []
    for job in options.size([NETWORK, OVERFITTING, TREES], [NETWORK]):
        # The contenders take turns, so that a change in the machine's load meets them all.
        by_seed = [[_search(name, job, seed, options) for name in contenders] for seed in options.seeds[:SEEDS]]
        for name, runs in zip(contenders, zip(*by_seed, strict=True), strict=True):
            losses, trials, seconds = zip(*runs, strict=True)
            each = ", ".join(map(figure, losses))
            rows.append([f"{job.name}: {name}", median(losses), each, median(trials), median(seconds)])
    return Table(["Job and tuner", "Best loss", "For each seed", "Trials", "Seconds"], rows)


def _search(name: str, job: Job, seed: int, options: Options) -> Found:
    seconds = options.size(SECONDS, 0.5)
    parameters = {key: value for key, value in job.parameters.items() if name == FIDELITY or key != job.fidelity}
    program = [sys.executable, job.script.name, *job.arguments, *options.size([], ["--units=4"])]
    problem = workload(parameters).with_keys(
        command=f"{shlex.join(program)} {{trial.args}} {job.resuming if name == FIDELITY else ''}",
        minimize=job.metric,
        seed=seed,
        trials=options.size(1000, 1),
        max_time=SECONDS,
        early_stop=name == EARLY_STOP,
    )
    with folder_for(problem) as folder:
        shutil.copy(job.script, folder.path)
        if job is TREES:
            _prepare_trees(folder.path)
        if name not in PRUNING:
            return _ours(folder, job)
        sampler, pruner = PRUNING[name]
        return _optuna(Optuna(problem.config, sampler, pruner=pruner), program, folder.path, job, seconds)


def _prepare_trees(folder: Path) -> None:
    from sklearn.datasets import load_digits

    np.savetxt(folder / "digits.csv", np.column_stack(load_digits(return_X_y=True)), "%d", ",")
    # XGBoost imports scikit-learn where it finds it, which would take half as long as a whole trial.
    (folder / "sklearn.py").write_text("raise ImportError\n")


def _ours(folder: Folder, job: Job) -> Found:
    seconds = folder.bayesopt("run").seconds
    search = Search(folder.config)
    best = search.best()
    return Found(best.metrics[job.metric] if best else math.inf, len(search.trials()), seconds)


def _optuna(tuner: Optuna, program: list[str], folder: Path, job: Job, seconds: float) -> Found:
    """As with `max_time`, no trial starts after the time is up, and the last one may finish."""
    began, best = time.monotonic(), math.inf
    steps, unbuffered = job.parameters[job.fidelity]["max"], os.environ | {"PYTHONUNBUFFERED": "1"}
    while time.monotonic() - began < seconds:
        number, values = tuner.ask()
        words = [*program, *(f"--{name}={value}" for name, value in values.items())]
        with subprocess.Popen(
            words, cwd=folder, env=unbuffered, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as process:
            for step, line in enumerate(process.stdout, 1):
                loss = float(re.search(rf"{job.metric}: ?(\S+)", line)[1])
                if step < steps and tuner.prunes(number, step, loss):
                    process.kill()
                    break
            else:
                assert process.wait() == 0, f"{shlex.join(words)} failed"
        tuner.tell(number, {job.metric: loss}, pruned=step < steps)
        if step == steps and loss < best:
            best = loss
    return Found(best, len(tuner.trials), time.monotonic() - began)
