"""A limit on a reading that has a unit needs one too: is `latency <= 20` in seconds or in milliseconds?"""

from collections.abc import Mapping

from bayesopt_cli.core.constraint import Constraint, Term
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.quantities import Unit

EXAMPLES = {"seconds": "a duration, such as 20ms or 1.5s", "bytes": "a size, such as 20kB or 1.5GiB"}


def mismatch(problem: Problem, units: Mapping[str, Unit]) -> str | None:
    """What is wrong with the target or a constraint, given the units that the readings came with."""
    name, target = problem.goals[0].name, problem.target
    if target and target.value and name in units and target.unit != units[name]:
        return _message(problem, "its target", name, units[name])
    for constraint in problem.metric_constraints:
        for name in sorted(constraint.names & units.keys()):
            if units[name] not in constraint.units and _needs_unit(constraint, units):
                return _message(problem, f"the limit in `{constraint.text}`", name, units[name])
    return None


def _message(problem: Problem, limit: str, name: str, unit: Unit) -> str:
    return f"{problem.name}: {name} has a unit, so {limit} needs one. Write {EXAMPLES[unit]}."


def _needs_unit(constraint: Constraint, units: Mapping[str, Unit]) -> bool:
    """`p99 <= 2 * p50` and `p99 / p50 <= 2` need none."""
    powers = {_power(side, units) for side in (constraint.left, constraint.right)} - {None}
    return len(powers) > 1


def _power(term: Term, units: Mapping[str, Unit]) -> int | None:
    """The power of a unit that the term has; None if it could have any."""
    if isinstance(term, str):
        return 1 if term in units else None
    if not isinstance(term, tuple):
        return 0 if term else None
    symbol, left, right = term[0], _power(term[1], units), _power(term[2], units)
    if symbol in ("*", "/", "//") and (left or right):
        return (left or 0) + (right or 0) * (1 if symbol == "*" else -1)
    return right if left is None else left
