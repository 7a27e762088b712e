"""Read `constraints`, and refuse those that the search could not honour."""

import math
from collections.abc import Collection

from bayesopt_cli.config.expressions import parse_constraints
from bayesopt_cli.config.nodes import Node, shorten
from bayesopt_cli.core.constraint import Constraint
from bayesopt_cli.core.quantities import parse_quantity
from bayesopt_cli.core.space import Choice, Parameter, Space
from bayesopt_cli.core.trial import SECONDS_METRIC


def build_constraints(
    nodes: list[Node], space: Space, metrics: Collection[str]
) -> tuple[tuple[Constraint, ...], tuple[Constraint, ...]]:
    """Those on parameters alone, and those that name a metric."""
    names = frozenset([*space.parameters, *metrics, SECONDS_METRIC])
    on_parameters: list[Constraint] = []
    on_metrics: list[Constraint] = []
    numeric: set[str] = set()
    for node in nodes:
        try:
            for constraint in parse_constraints(str(node.text), names):
                parameters = [space.parameters[name] for name in sorted(constraint.names) if name in space.parameters]
                for parameter in parameters:
                    if parameter.name not in numeric:
                        _check_numeric(parameter)
                        numeric.add(parameter.name)
                    _check_unit(constraint, parameter)
                names_metric = len(parameters) < len(constraint.names)
                _check_equality(constraint, parameters, names_metric)
                (on_metrics if names_metric else on_parameters).append(constraint)
        except ValueError as error:
            raise node.error(f"in the constraint {node.describe()}, {error}") from None
    return tuple(on_parameters), tuple(on_metrics)


def _check_numeric(parameter: Parameter) -> None:
    for value in parameter.values if isinstance(parameter, Choice) else ():
        if math.isnan(parameter.number(value)):
            raise ValueError(
                f"{parameter.name} has the value {shorten(value)}, which is not a number. "
                "For a parameter that applies only to some choices, use 'when'."
            )


def _check_unit(constraint: Constraint, parameter: Parameter) -> None:
    """`cache <= 512`, where cache is 64MB or 1GB, would silently mean 512 bytes."""
    if constraint.units or not isinstance(parameter, Choice):
        return
    sides = (constraint.left, constraint.right)
    is_bare = parameter.name in sides and any(isinstance(side, float) and side for side in sides)
    if is_bare and (quantity := parse_quantity(parameter.values[-1])) and quantity.unit:
        raise ValueError(f"the number needs a unit, because {parameter.name} has values like {parameter.values[-1]}.")


def _check_equality(constraint: Constraint, parameters: list[Parameter], names_metric: bool) -> None:
    if names_metric and constraint.comparison in ("==", "!="):
        raise ValueError(f"{constraint.comparison} cannot be modelled on a metric. Use <=, <, >= or >.")
    continuous = [parameter.name for parameter in parameters if parameter.size is None]
    if continuous and constraint.comparison == "==":
        raise ValueError(
            f"== would hardly ever hold, because {continuous[0]} is continuous. "
            "Give it a step, or leave one parameter out and compute it from the others."
        )
