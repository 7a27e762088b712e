"""The table that sets our regret beside that of other tuners."""

from collections.abc import Callable, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from benchmarks.options import Options
from benchmarks.problems.problem import Family, Problem
from benchmarks.searches import Outcome, available, outcomes, regrets
from benchmarks.table import Cell, Table, times
from benchmarks.tuners import OURS

Score = Callable[[Problem, Sequence[Outcome]], list[float]]  # the last value counts


class Contest(NamedTuple):
    name: str
    trials: int
    curves: Mapping[str, list[list[float]]]  # by tuner, then by seed


def contest(family: Family, others: Sequence[str], options: Options, score: Score = regrets) -> Contest:
    problems = [family(seed) for seed in options.seeds]
    trials = options.trials(problems[0].trials)
    tuners = available([OURS, *others], options)
    curves = {tuner: [score(problem, outcomes(tuner, problem, trials)) for problem in problems] for tuner in tuners}
    return Contest(problems[0].name, trials, curves)


def standings(contests: Sequence[Contest]) -> Table:
    header = ["Problem", "Trials", *contests[0].curves, "Best other / ours", "Seeds won, lost"]
    return Table(header, [_row(contest) for contest in contests])


def _row(contest: Contest) -> list[Cell]:
    finals = {tuner: [curve[-1] for curve in curves] for tuner, curves in contest.curves.items()}
    ours, *others = finals.values()
    rival = min(others, key=median)
    medians = map(median, finals.values())
    return [contest.name, contest.trials, *medians, times(median(rival), median(ours)), won_and_lost(ours, rival)]


def won_and_lost(ours: Sequence[float], theirs: Sequence[float]) -> str:
    pairs = list(zip(ours, theirs, strict=True))
    return f"{sum(a < b for a, b in pairs)}, {sum(a > b for a, b in pairs)}"
