"""Attach each `when` to its parameter, and rule out those that are mistaken."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from bayesopt_cli.config.nodes import Node, shorten
from bayesopt_cli.config.parameters import read_spelling, read_value
from bayesopt_cli.core.errors import did_you_mean
from bayesopt_cli.core.quantities import parse_quantity
from bayesopt_cli.core.space import Parameter, Point, Range, Space
from bayesopt_cli.placeholders.typos import is_typo

MAX_NESTING = 20
ROLE = "the condition's value"

Needs = dict[str, frozenset[str]]


def with_conditions(
    parameters: dict[str, Parameter], conditions: dict[str, dict[str, list[Node]]], node: Node
) -> dict[str, Parameter]:
    """`conditions` holds each `when` by its parameter's name; `node` is the `parameters` mapping."""
    whens = {name: _read(name, when, parameters, node[name]["when"]) for name, when in conditions.items()}
    needs: dict[str, Needs] = {}

    def needs_of(name: str, children: list[str]) -> Needs:
        """What a parameter asks of its parents, of theirs, and so on."""
        where = node[name]["when"]
        if name in children:
            cycle = " -> ".join([*children[children.index(name) :], name])
            raise where.error(f"the conditions form a cycle: {cycle}. Remove one 'when'.")
        if name not in needs:
            if len(children) > MAX_NESTING:
                raise where.error(f"conditions nest deeper than the limit of {MAX_NESTING}.")
            own = dict(whens.get(name, {}))
            for parent in whens.get(name, {}):
                for ancestor, values in needs_of(parent, [*children, name]).items():
                    own[ancestor] = own.get(ancestor, values) & values
                    if not own[ancestor]:
                        raise where.error(
                            f"{name} is never active: it and {parent} need different values of {ancestor}."
                        )
            if len(own) > MAX_NESTING:
                raise where.error(f"{name} depends on more parameters than the limit of {MAX_NESTING}.")
            needs[name] = own
        return needs[name]

    for name in whens:
        needs_of(name, [])
    return {name: replace(p, when=whens[name]) if name in whens else p for name, p in parameters.items()}


def _read(name: str, when: dict[str, list[Node]], parameters: dict[str, Parameter], node: Node) -> Needs:
    for parent, values in when.items():
        where = node.key(parent)
        if parent not in parameters:
            hint = did_you_mean(parent[:200], parameters)
            raise where.error(f"the 'when' of {name} names {shorten(parent)}, which is not a parameter.{hint}")
        if parameters[parent].size is None:
            raise where.error(f"{name} cannot depend on {parent}, which is continuous. Give {parent} a step.")
        if not values:
            raise where.error(f"the 'when' of {name} lists no value of {parent}. List at least one.")
    return {
        parent: frozenset(read_spelling(parameters[parent], value, ROLE) for value in values)
        for parent, values in when.items()
    }


def check_spelling(
    space: Space, conditions: dict[str, dict[str, list[Node]]], tried: Callable[[], Iterable[Point]]
) -> None:
    """A `when` may name a value that its parent has dropped, but not a slip for one that it has.

    Only history tells the two apart where values are as alike as adam and adamw.
    """
    for when in conditions.values():
        for name, nodes in when.items():
            parent = space.parameters[name]
            for node in nodes:
                value = read_spelling(parent, node, ROLE)
                if _looks_mistyped(parent, value) and all(point.get(name) != value for point in tried()):
                    read_value(parent, node, ROLE)


def _looks_mistyped(parent: Parameter, value: str) -> bool:
    if parent.contains(value):
        return False
    if isinstance(parent, Range):
        return parent.low <= float(value) <= parent.high
    if all(isinstance(data, bool) for data in parent.options.values()):
        return value.lower() not in ("true", "false")
    if parse_quantity(value[:100]) is not None:
        return False
    offered = [spelling[:100] for spelling in parent.values[:1000]]
    return is_typo(value[:100], frozenset(offered)) or bool(did_you_mean(value[:100], offered))
