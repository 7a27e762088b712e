"""Whether screening keeps to the clock when starting the script takes a third of a trial."""

import shlex
import sys
from statistics import median
from typing import Any, NamedTuple

from bayesopt_cli import Search
from benchmarks.options import SCRIPTS, Options
from benchmarks.problems.workloads import workload
from benchmarks.processes import folder_for
from benchmarks.table import Table, figure
from benchmarks.tuners import EARLY_STOP, FIDELITY, WHOLE

RESUMING = f"{FIDELITY} with checkpoints"
EPOCHS = 27  # as in the script
SEEDS = 3
SETTING = {name: {"min": -0.2, "max": 0.8} for name in "xyz"}


class Run(NamedTuple):
    seconds: float
    trials: int
    finished_leader: bool  # the best setting that was tried at any level has a whole result


def wall_time(options: Options) -> Table:
    seconds, trials = options.size((3, 10), (0.02, 1))
    contenders = options.size([WHOLE, EARLY_STOP, FIDELITY, RESUMING], [RESUMING])
    limits = {"trials": trials}, {"trials": options.size(1000, 1), "max_time": 10 * seconds}
    by_limit = [
        [{name: _run(name, seconds, seed=seed, **limit) for name in contenders} for seed in options.seeds[:SEEDS]]
        for limit in limits
    ]
    rows = []
    for name in contenders:
        counted, timed = ([runs[name] for runs in by_seed] for by_seed in by_limit)
        spans = [", ".join(figure(run.seconds) for run in runs) for runs in (counted, timed)]
        finished = f"{sum(run.finished_leader for run in timed)} of {len(timed)}"
        rows.append([name, median(run.trials for run in counted), *spans, finished])
    return Table(["Search", "Trials run", "Seconds, `trials: 10`", "Seconds, `max_time: 30`", "Leader finished"], rows)


def _run(name: str, seconds: float, **keys: Any) -> Run:
    has_fidelity = name in (FIDELITY, RESUMING)
    fidelity = {"epochs": {"type": "int", "min": 1, "max": EPOCHS, "fidelity": True}} if has_fidelity else {}
    program = shlex.join([sys.executable, "-S", str(SCRIPTS / "sleeper.py"), str(seconds)])
    epochs, state = "{epochs}" if has_fidelity else EPOCHS, "{trial.checkpoint}" if name == RESUMING else "{trial.dir}"
    command = f"{program} {epochs} {state} {{x}} {{y}} {{z}}"
    with folder_for(workload(SETTING | fidelity, command=command, early_stop=name == EARLY_STOP, **keys)) as folder:
        cost = folder.bayesopt("run")
        search = Search(folder.config)
        trials, best = search.trials(), search.best()
    leader = min(trials, key=lambda trial: sum(trial[name] ** 2 for name in SETTING))
    return Run(cost.seconds, len(trials), bool(best) and all(best.parameters[name] == leader[name] for name in SETTING))
