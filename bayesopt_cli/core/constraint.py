"""A comparison of two arithmetic expressions, evaluated on numbers or on whole arrays of them."""

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from bayesopt_cli.core.quantities import Unit

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
ROUNDING = 1e-13  # relative; so that 0.1 + 0.2 <= 0.3 holds

Term = float | str | tuple[str, "Term", "Term"]  # a number, a name, or (operator, left, right)


class Constraint(NamedTuple):
    text: str  # as the user wrote it
    left: Term
    comparison: str
    right: Term
    names: frozenset[str]
    units: frozenset[Unit] = frozenset()  # of the numbers written in it

    def excess(self, values: Mapping[str, Any]) -> Any:
        """How far the values lie on the wrong side: at most 0 where it holds."""
        gap = _evaluate(self.left, values) - _evaluate(self.right, values)
        if self.comparison == "==":
            return abs(gap)
        if self.comparison == "!=":
            return (gap == 0) - 0.5
        return gap if self.comparison in ("<", "<=") else -gap

    def holds(self, values: Mapping[str, Any]) -> Any:
        """A name whose value is NaN is an inactive parameter, and the constraint does not apply there."""
        excess = self.excess(values)
        margin = ROUNDING * abs(_evaluate(self.right, values))
        verdict = excess < -margin if self.comparison in ("<", ">") else excess <= margin
        verdict = verdict & (excess < math.inf)
        for name in self.names:
            verdict = verdict | (values[name] != values[name])
        return verdict


def _evaluate(term: Term, values: Mapping[str, Any]) -> Any:
    if isinstance(term, str):
        return values[term]
    if not isinstance(term, tuple):
        return term
    symbol, left, right = term
    try:
        result = ARITHMETIC[symbol](_evaluate(left, values), _evaluate(right, values))
    except ArithmeticError:
        return math.nan
    return math.nan if isinstance(result, complex) else result
