"""Which trials are best, and how much of the budget they have spent."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from heapq import heapify, heappop
from typing import Literal

from bayesopt_cli.core import pareto
from bayesopt_cli.core.goal import Goal
from bayesopt_cli.core.levels import Levels
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.trial import FAILURES, FINISHED, Origin, Status, Trial

Reason = Literal["budget", "target", "patience", "exhausted", "checking"]

_WAITING = frozenset({Status.QUEUED, Status.INTERRUPTED})


def is_feasible(problem: Problem, trial: Trial) -> bool:
    """Whether the trial is ok, has every objective and meets the constraints on metrics."""
    if trial.status != Status.OK or any(trial.value(name) is None for name in problem.objectives):
        return False
    return all((values := problem.operands(c, trial)) and c.holds(values) for c in problem.metric_constraints)


def ranked(problem: Problem, trials: Sequence[Trial]) -> list[Trial]:
    """The feasible trials inside today's space, best first; by Pareto layer with several objectives."""
    eligible = [trial for trial in trials if _is_eligible(problem, trial)]
    return [eligible[index] for _, index in by_layer([_costs(problem, trial) for trial in eligible])]


def best(problem: Problem, trials: Sequence[Trial]) -> list[Trial]:
    """One trial, the Pareto set with several objectives, or nothing."""
    if len(problem.goals) > 1:
        eligible = [trial for trial in trials if _is_eligible(problem, trial)]
        return [eligible[index] for layer, index in by_layer([_costs(problem, t) for t in eligible]) if layer == 0]
    goal, ok = problem.goals[0], Status.OK
    scored = [(cost, t.id, t) for t in trials if t.status == ok and (cost := goal.cost_of(t)) is not None]
    heapify(scored)  # usually the first is eligible, so sorting them all would be wasted
    while scored:
        if _is_eligible(problem, trial := heappop(scored)[2]):
            return [trial]
    return []


def by_layer(costs: Sequence[pareto.Costs]) -> list[tuple[int, int]]:
    """Each point's Pareto layer and index, best first. With one goal, each point is a layer of its own."""
    order = sorted(range(len(costs)), key=costs.__getitem__)
    layers = pareto.layers([costs[index] for index in order]) if costs and len(costs[0]) > 1 else range(len(costs))
    return sorted(zip(layers, order, strict=True), key=lambda pair: pair[0])


def incumbents(
    problem: Problem, goal: Goal, trials: Iterable[Trial], incumbent: Trial | None = None
) -> Iterator[Trial | None]:
    """After each of the trials, the best so far by one goal."""
    least = incumbent and goal.cost_of(incumbent)
    for trial in trials:
        cost = goal.cost_of(trial)
        if cost is not None and (least is None or cost < least) and _is_eligible(problem, trial):
            incumbent, least = trial, cost
        yield incumbent


def awaits_rerun(trial: Trial) -> bool:
    """Whether it is one of the failures that ended a run, which say nothing about their point."""
    return trial.rerun and trial.status in FAILURES


def waiting(trials: Sequence[Trial]) -> list[Trial]:
    """The trials that run before any new one."""
    return [t for t in trials if t.status in _WAITING or (t.rerun and awaits_rerun(t))]


def charged(trials: Sequence[Trial]) -> list[Trial]:
    """Those that count against the budget. Pending ones do."""
    added, removed = Origin.ADDED, Status.REMOVED
    own = (trial for trial in trials if trial.origin != added and not trial.is_check)
    return [t for t in own if t.status != removed and not (t.rerun and awaits_rerun(t))]


def begun(trials: Sequence[Trial]) -> list[Trial]:
    """Those of `charged` that are not still waiting for their turn."""
    return [trial for trial in charged(trials) if trial.status not in _WAITING]


def goal_reached(problem: Problem, trials: Sequence[Trial]) -> Reason | None:
    """Whether `target` or `patience` ends the search."""
    if problem.target is not None:
        goal = problem.goals[0]
        if any(_costs(problem, trial)[0] <= goal.cost(problem.target.value) for trial in best(problem, trials)):
            return "target"
    if problem.patience is not None and _has_stalled(problem, trials, problem.patience):
        return "patience"
    return None


def _is_eligible(problem: Problem, trial: Trial) -> bool:
    return is_feasible(problem, trial) and problem.whole.covers(trial.point)


def _costs(problem: Problem, trial: Trial) -> pareto.Costs:
    return tuple([goal.cost_of(trial) or 0.0 for goal in problem.goals])


def _has_stalled(problem: Problem, trials: Sequence[Trial], patience: int) -> bool:
    """The last improvement is the newest of the best trials, leaving out those that only equal an earlier one.

    Only whole trials can improve, so only they try the patience.
    """
    first_of_equals = {_costs(problem, trial): trial.id for trial in reversed(best(problem, trials))}
    if not first_of_equals:
        return False
    since = trials[bisect_right(trials, max(first_of_equals.values()), key=lambda trial: trial.id) :]
    levels = Levels(problem, trials)
    return len(charged([t for t in since if t.status in FINISHED and levels.of(t) is None])) >= patience
