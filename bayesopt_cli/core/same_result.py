"""Whether a trial that was run again, after the experiment changed, gave the result that it had given before."""

import math
from collections.abc import Sequence
from statistics import fmean, median, stdev

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.ranking import is_feasible
from bayesopt_cli.core.trial import SECONDS_METRIC, Status, Trial

ROUNDING = 1e-9  # relative; a sum in another order
SIGMAS = 2
WIDEST_TOLERANCE = 0.1  # of the way from this result to a typical one; more noise could hide a change that matters
TIMING_SHARE, TIMING_SECONDS = 0.25, 0.1  # by which a time that is only limited may differ


def disagreement(problem: Problem, check: Trial, original: Trial, history: Sequence[Trial]) -> str | None:
    """What differs, if anything: a metric's name, `steps` or `status`. `history` holds the original's fellows."""
    if check.status != Status.OK:
        return "status"
    for name in problem.needed_metrics:
        now, before = check.value(name), original.value(name)
        if now is None or before is None:
            is_same = now is before
        elif name == SECONDS_METRIC and name not in problem.objectives:
            is_same = math.isclose(now, before, rel_tol=TIMING_SHARE, abs_tol=TIMING_SECONDS)
        else:
            is_same = math.isclose(now, before, rel_tol=ROUNDING) or _is_noise(name, check, original, history)
        if not is_same:
            return name
    if is_feasible(problem, check) != is_feasible(problem, original):
        return next(name for name in reversed(problem.needed_metrics) if check.value(name) != original.value(name))
    return "steps" if check.steps and original.steps and check.steps != original.steps else None


def _is_noise(name: str, check: Trial, original: Trial, history: Sequence[Trial]) -> bool:
    """Only noise that has been measured excuses a difference: by standard errors, or by repeats of the setting."""
    alike = (trial for trial in history if trial.status == Status.OK and trial.instance == original.instance)
    results = [(t, value) for t in alike if (value := t.value(name)) is not None]
    repeats = [value for trial, value in results if trial.point == original.point]
    if name in check.sems and name in original.sems:
        centre, error = original.value(name) or 0.0, math.hypot(check.sems[name], original.sems[name])
    elif len(repeats) > 1:
        centre, error = fmean(repeats), stdev(repeats) * math.sqrt(1 + 1 / len(repeats))
    else:
        return False
    gaps = [abs(value - centre) for trial, value in results if trial.point != original.point]
    return abs((check.value(name) or 0.0) - centre) <= SIGMAS * error <= WIDEST_TOLERANCE * median(gaps or [0])
