"""Whether importance's intervals hold the truth, and whether advice is true."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import islice
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from bayesopt_cli.core import ranking
from bayesopt_cli.core.trial import Trial
from bayesopt_cli.insight.analysis import Analysis
from bayesopt_cli.insight.explanation import explain
from bayesopt_cli.insight.findings import Advice, Explanation
from bayesopt_cli.search.axes import axis_for
from benchmarks.options import Options
from benchmarks.problems.known_effects import HELD_OUT, PURE_NOISE, TUNED_ON, Known, true_shares
from benchmarks.problems.problem import Problem, Values, as_values
from benchmarks.searches import search
from benchmarks.table import Cell, Table
from benchmarks.tuners import Ours

GROUPS = {"tuned on": TUNED_ON, "held out": HELD_OUT, "pure noise": PURE_NOISE}
SIZES = (12, 30, 80)
CAUTIONS = ("too_few_trials", "poor_fit")  # they claim nothing about the function
CLAIMS = ("on_bound", "no_effect", "noisy", "little_left", "failing_region")
LARGE, IDLE = 0.05, 0.01  # of the importance
STEP = 0.02  # of an axis
LITTLE = 0.02  # of the median setting's regret


class Case(NamedTuple):
    known: Known
    truth: Mapping[str, float]
    size: int
    best: Values
    typical: float  # the median setting's regret
    explanation: Explanation


def importance(options: Options) -> Table:
    rows = []
    for group in ("tuned on", "held out"):
        cases = _cases(group, options)
        for name in dict.fromkeys(case.known.problem.name for case in cases):
            rows.append(_coverage_row(name, [case for case in cases if case.known.problem.name == name]))
        rows.append(_coverage_row(f"**All {group}**", cases))
    return Table(["Function", *(f"{size} trials" for size in SIZES), "All", "Large"], rows)


def advice(options: Options) -> Table:
    groups = {group: _cases(group, options) for group in GROUPS}
    rows = []
    for kind in (*CAUTIONS, *CLAIMS):
        row: list[Cell] = [f"`{kind}`"]
        for cases in groups.values():
            given = [[_is_false(a, case) for a in case.explanation.advice if a.kind == kind] for case in cases]
            row.append(f"{sum(map(bool, given))}" + (f", {sum(map(any, given))} false" if kind in CLAIMS else ""))
        rows.append(row)
    return Table(["Kind", *(f"{group.capitalize()}, of {len(cases)}" for group, cases in groups.items())], rows)


@cache
def _cases(group: str, options: Options) -> list[Case]:
    cases = []
    for known in GROUPS[group][: options.size(None, 1)]:
        exact = known.problem
        truth = true_shares(known, options.size(5000, 20))
        typical = median(metrics["loss"] for _, metrics in exact.random_results(options.size(200, 5)))
        for seed in options.seeds:
            problem = known.seeded(seed)
            trials = _history(problem, options.trials(SIZES[-1]))
            for size in SIZES:
                best = as_values(exact.config.space, ranking.best(problem.config, trials[:size])[0].point)
                cases.append(Case(known, truth, size, best, typical, explain(Analysis(problem.config, trials[:size]))))
    return cases


def _history(problem: Problem, trials: int) -> list[Trial]:
    tuner = Ours(problem.config)
    list(islice(search(tuner, problem), trials))
    return tuner.trials


def _coverage_row(name: str, cases: Sequence[Case]) -> list[Cell]:
    by_size = [_coverage([case for case in cases if case.size == size]) for size in SIZES]
    return [name, *by_size, _coverage(cases), _coverage(cases, LARGE)]


def _coverage(cases: Sequence[Case], least: float = 0.0) -> str:
    pairs = [(c.explanation.importance[name], true) for c in cases for name, true in c.truth.items() if true >= least]
    held = fmean(share.low <= true <= share.high for share, true in pairs)
    return f"{held:.0%}, {100 * fmean(share.high - share.low for share, _ in pairs):.0f}"


def _is_false(given: Advice, case: Case) -> bool:
    exact = case.known.problem
    match given.kind:
        case "on_bound":
            return not _gains_past_the_bound(exact, case.best, given.parameters[0])
        case "no_effect":
            return any(case.truth[name] > IDLE for name in given.parameters)
        case "noisy":
            return not case.known.noise
        case "little_left":
            return exact.function(case.best)["loss"] > LITTLE * case.typical
    return given.kind == "failing_region"


def _gains_past_the_bound(problem: Problem, best: Values, name: str) -> bool:
    axis = axis_for(problem.config.space.parameters[name])
    places = [0, -STEP] if axis.encode([str(best[name])])[0] < 0.5 else [1, 1 + STEP]
    on, past = (problem.function({**best, name: value})["loss"] for value in axis.numbers(np.array(places)).tolist())
    return past < on
