"""Which trials are best, how much of the budget they have spent, and whether the search is finished."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from heapq import heapify, heappop
from itertools import islice
from operator import le
from typing import Literal

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.space import Point, Space
from bayesopt_cli.core.trial import FAILURES, FINISHED, Origin, Status, Trial

Reason = Literal["budget", "target", "patience", "exhausted"]
Costs = tuple[float, ...]  # the objectives, each turned so that less is better

RERUN_MARK = "(to be rerun)"  # ends the note of a failure that ended a run
MOST_POINTS_TO_ENUMERATE = 50_000
PARETO_BUCKETS = 256

_WAITING = frozenset({Status.QUEUED, Status.INTERRUPTED})
_UNDER_WAY = frozenset({Status.RUNNING, Status.ASKED})


def is_feasible(problem: Problem, trial: Trial) -> bool:
    """Whether the trial is ok, has every objective and meets the constraints on metrics."""
    if trial.status != Status.OK or any(trial.value(name) is None for name in problem.objectives):
        return False
    parameters = problem.space.parameters
    for constraint in problem.metric_constraints:
        values = {name: trial.value(name) for name in constraint.names}
        for name in constraint.names & parameters.keys():
            values[name] = parameters[name].number(trial.point[name]) if name in trial.point else math.nan
        if None in values.values() or not constraint.holds(values):
            return False
    return True


def ranked(problem: Problem, trials: Sequence[Trial]) -> list[Trial]:
    """The feasible trials inside today's space, best first; by Pareto layer with several objectives."""
    return [trial for _, trial in _with_layers(problem, trials)]


def best(problem: Problem, trials: Sequence[Trial]) -> list[Trial]:
    """One trial, the Pareto set with several objectives, or nothing."""
    if len(problem.goals) > 1:
        return [trial for layer, trial in _with_layers(problem, trials) if layer == 0]
    goal, ok = problem.goals[0], Status.OK
    scored = [(cost, t.id, t) for t in trials if t.status == ok and (cost := goal.cost_of(t)) is not None]
    heapify(scored)  # usually the first is eligible, so sorting them all would be wasted
    while scored:
        if _is_eligible(problem, trial := heappop(scored)[2]):
            return [trial]
    return []


def awaits_rerun(trial: Trial) -> bool:
    """Whether it is one of the failures that ended a run, which say nothing about their point."""
    return trial.status in FAILURES and trial.note.endswith(RERUN_MARK)


def waiting(trials: Sequence[Trial]) -> list[Trial]:
    """The trials that run before any new one."""
    return [t for t in trials if t.status in _WAITING or (t.note and awaits_rerun(t))]


def spent(trials: Sequence[Trial]) -> int:
    """How many trials count against the budget. Pending ones do."""
    added, removed = Origin.ADDED, Status.REMOVED
    return sum(1 for t in trials if t.origin != added and t.status != removed and not (t.note and awaits_rerun(t)))


def begun(trials: Sequence[Trial]) -> int:
    """The part of `spent` that is not still waiting for its turn."""
    return spent(trials) - spent(waiting(trials))


def goal_reached(problem: Problem, trials: Sequence[Trial]) -> Reason | None:
    """Whether `target` or `patience` ends the search."""
    if problem.target is not None:
        goal = problem.goals[0]
        if any(_costs(problem, trial)[0] <= goal.cost(problem.target.value) for trial in best(problem, trials)):
            return "target"
    if problem.patience is not None and _has_stalled(problem, trials, problem.patience):
        return "patience"
    return None


def finished(problem: Problem, trials: Sequence[Trial]) -> Reason | None:
    """Why the search is over; None while there is more to do, or a result to wait for."""
    if reason := goal_reached(problem, trials):
        return reason
    if any(trial.status in _UNDER_WAY for trial in trials):
        return None
    if problem.has_budget and begun(trials) >= problem.budget:
        return "budget"
    return "exhausted" if not waiting(trials) and _is_exhausted(problem, trials) else None


def _is_eligible(problem: Problem, trial: Trial) -> bool:
    return is_feasible(problem, trial) and problem.allows(trial.point)


def _costs(problem: Problem, trial: Trial) -> Costs:
    return tuple([goal.cost_of(trial) or 0.0 for goal in problem.goals])


def _has_stalled(problem: Problem, trials: Sequence[Trial], patience: int) -> bool:
    """The last improvement is the newest of the best trials, leaving out those that only equal an earlier one."""
    first_of_equals = {_costs(problem, trial): trial.id for trial in reversed(best(problem, trials))}
    if not first_of_equals:
        return False
    since = trials[bisect_right(trials, max(first_of_equals.values()), key=lambda trial: trial.id) :]
    return spent([trial for trial in since if trial.status in FINISHED]) >= patience


def _with_layers(problem: Problem, trials: Sequence[Trial]) -> list[tuple[int, Trial]]:
    scored = sorted((_costs(problem, trial), trial.id, trial) for trial in trials if _is_eligible(problem, trial))
    distinct = list(dict.fromkeys(costs for costs, *_ in scored))
    layers = _pareto_layers(distinct) if len(problem.goals) > 1 else range(len(distinct))
    layer_of = dict(zip(distinct, layers, strict=True))
    return sorted(((layer_of[costs], trial) for costs, _, trial in scored), key=lambda pair: pair[0])


def _pareto_layers(points: list[Costs]) -> list[int]:
    """The layer of each of the sorted, distinct points: the first that holds nothing to dominate it.

    Sets of points are the bits of an integer, so that one `&` compares a point with a whole layer.
    """
    axes = [_at_most(values) for values in islice(zip(*points, strict=True), 1, None)]
    members: list[int] = []
    layers = []
    for index, point in enumerate(points):
        rivals = -1
        for value, (bounds, sets) in zip(point[1:], axes, strict=True):
            rivals &= sets[bisect_right(bounds, value)]
        layer = _first_free_layer(members, rivals, point, points)
        if layer == len(members):
            members.append(0)
        members[layer] |= 1 << index
        layers.append(layer)
    return layers


def _at_most(values: Sequence[float]) -> tuple[list[float], list[int]]:
    """Bounds, and for the values below each the set of points that are no greater, with a few that are."""
    order = sorted(range(len(values)), key=values.__getitem__)
    size = len(order) // PARETO_BUCKETS + 1
    sets = [0]
    for start in range(0, len(order), size):
        sets.append(sets[-1] | sum(1 << index for index in order[start : start + size]))
    return [values[index] for index in order[::size]], sets


def _first_free_layer(members: list[int], rivals: int, point: Costs, points: list[Costs]) -> int:
    def is_free(layer: int) -> bool:
        candidates = layer & rivals
        while candidates:
            index = candidates.bit_length() - 1
            if all(map(le, points[index], point)):
                return False
            candidates ^= 1 << index
        return True

    return bisect_left(members, True, key=is_free)


def _is_exhausted(problem: Problem, trials: Sequence[Trial]) -> bool:
    space = problem.space
    sizes = [parameter.size or math.inf for parameter in space.searched if not parameter.when]
    if math.inf in sizes or (not problem.parameter_constraints and math.prod(sizes) > len(trials)):
        return False
    tried = {space.key(trial.point) for trial in trials if trial.status != Status.REMOVED}
    for count, point in enumerate(_every_point(space)):
        if point is None or count > len(tried) + MOST_POINTS_TO_ENUMERATE:
            return False
        if space.key(point) not in tried and problem.allows(point):
            return False
    return True


def _every_point(space: Space) -> Iterator[Point | None]:
    """Each point in turn, like an odometer; None on meeting a continuum."""
    positions: dict[str, int] = {}
    while True:
        point: Point = {}
        last_to_turn = None
        for parameter in space.parents_first:
            if all(point.get(name) in wanted for name, wanted in parameter.when.items()):
                if parameter.size is None:
                    yield None
                    return
                position = positions.setdefault(parameter.name, 0)
                point[parameter.name] = parameter.level(position)
                if position + 1 < parameter.size:
                    last_to_turn = parameter.name
        yield point
        if last_to_turn is None:
            return
        positions = {name: positions[name] for name in islice(point, list(point).index(last_to_turn) + 1)}
        positions[last_to_turn] += 1
