"""The points to try first: the defaults, then `start`."""

from collections.abc import Sequence

from bayesopt_cli.config.nodes import Node, shorten
from bayesopt_cli.config.parameters import read_value
from bayesopt_cli.core.constraint import Constraint
from bayesopt_cli.core.errors import did_you_mean
from bayesopt_cli.core.space import Point, Space


def build_start(
    points: list[dict[str, Node]], space: Space, constraints: Sequence[Constraint], root: Node
) -> tuple[Point, ...]:
    start = []
    fallback = space.complete({})
    if defaulted := [parameter.name for parameter in space.searched if parameter.default is not None]:
        start.append(fallback)
        if broken := _broken(fallback, {}, space, constraints):
            node = root["parameters"][min(broken.names.intersection(defaulted) or defaulted)]["default"]
            raise node.error(f"the defaults violate the constraint {shorten(broken.text)}. Change them or it.")
    for given, node in zip(points, root["start"].items or [root["start"]], strict=False):
        start.append(_point(given, fallback, space, node))
        if broken := _broken(start[-1], given, space, constraints):
            raise node.error(f"this start point violates the constraint {shorten(broken.text)}. Change or remove it.")
    return tuple({tuple(point.items()): point for point in start}.values())


def _point(given: dict[str, Node], fallback: Point, space: Space, node: Node) -> Point:
    for name in given:
        if name not in space.parameters:
            hint = did_you_mean(name[:200], space.parameters)
            raise node.key(name).error(f"start names {shorten(name)}, which is not a parameter.{hint}")
    values = {name: read_value(space.parameters[name], value, "the start value") for name, value in given.items()}
    point = space.complete(fallback | values)
    for name in given:
        if name not in point:
            parents = " and ".join(space.parameters[name].when)
            raise node.key(name).error(f"{name} is inactive at this start point. Remove it, or set {parents} to suit.")
    return point


def _broken(point: Point, given: dict[str, Node], space: Space, constraints: Sequence[Constraint]) -> Constraint | None:
    """A constraint that the user's own values violate. Where we filled in a middle, the search will mend it."""
    if not constraints:
        return None
    guessed = {p.name for p in space.searched if p.default is None and p.name not in given}
    is_certain = space.activity(lambda parent, _: parent not in guessed)
    guessed.update(name for name in is_certain if not is_certain[name])
    numbers = space.numbers(point)
    return next((c for c in constraints if guessed.isdisjoint(c.names) and not c.holds(numbers)), None)
