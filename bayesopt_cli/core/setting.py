"""A point of the space, with all the trials that have run it."""

from collections.abc import Iterable

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.space import Point
from bayesopt_cli.core.trial import Status, Trial

Key = tuple[str | None, ...]


def key_of(problem: Problem, point: Point) -> Key:
    """Equal for the trials of one setting, whatever their fidelity."""
    return problem.space.key(point | problem.top)


def first_of(problem: Problem, trials: Iterable[Trial], point: Point) -> int | None:
    """The first trial of a point's setting, if it has any."""
    wanted = {name: value for name, value in point.items() if name != problem.space.fidelity}.items()
    same = (trial for trial in trials if wanted <= trial.point.items() and trial.status != Status.REMOVED)
    return next((trial.first or trial.id for trial in same), None)
