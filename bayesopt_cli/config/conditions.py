"""Attach each `when` to its parameter, and rule out those that can never hold."""

from dataclasses import replace

from bayesopt_cli.config.nodes import Node, shorten
from bayesopt_cli.config.parameters import read_value
from bayesopt_cli.errors import did_you_mean
from bayesopt_cli.space import Parameter

MAX_NESTING = 20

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
        parent: frozenset(read_value(parameters[parent], value, "the condition's value") for value in values)
        for parent, values in when.items()
    }
