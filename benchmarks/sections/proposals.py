"""How long the search itself takes to choose a point."""

import time
from statistics import fmean

from benchmarks.options import Options
from benchmarks.problems.problem import Problem, box
from benchmarks.problems.workloads import workload
from benchmarks.processes import folder_for
from benchmarks.searches import available, search
from benchmarks.table import Table, times
from benchmarks.tuners import GP, OURS, make_tuner

SIZES = [(2, 20), (6, 50), (6, 200), (20, 100), (20, 500)]  # parameters, trials


def beside_optuna(options: Options) -> Table:
    tuners = available([OURS, GP], options)
    for tuner in tuners:
        _seconds(tuner, workload(box(2)), 10, 1)  # imports are not timed
    rows = []
    for dims, known in options.size(SIZES, [(2, 5)]):
        ours, *peers = (fmean(_seconds(tuner, workload(box(dims)), known, options.trials(10))) for tuner in tuners)
        rows.append([f"{dims} parameters", known, ours, *peers, *(times(peer, ours) for peer in peers)])
    return Table(["Seconds a trial", "Trials before", *tuners, *["Ratio"] * len(tuners[1:])], rows)


def large(options: Options) -> Table:
    problem, rows = workload(box(20)), []
    _seconds(OURS, problem, 10, 1)  # imports are not timed
    for known in options.size([500, 5_000, 50_000], [5]):
        first, *later = _seconds(OURS, problem, known, options.trials(6))
        with folder_for(problem, known) as folder:
            rows.append([known, first, fmean(later), *folder.bayesopt("ask")])
    header = ["Trials before", "Seconds, first proposal", "Seconds, later ones", "Seconds of a whole `ask`", "MB"]
    return Table(header, rows)


def _seconds(name: str, problem: Problem, known: int, count: int) -> list[float]:
    """The processor time of each of `count` trials that follow `known` random ones."""
    tuner = make_tuner(name, problem)
    for values, metrics in problem.random_results(known):
        tuner.add(values, metrics)
    trials, seconds = search(tuner, problem), []
    for _ in range(count):
        started = time.process_time()
        next(trials)
        seconds.append(time.process_time() - started)
    return seconds
