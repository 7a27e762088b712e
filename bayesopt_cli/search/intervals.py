"""Interval arithmetic: whether a constraint can still hold when some of its names are known only by their bounds."""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from bayesopt_cli.core.constraint import ARITHMETIC, Constraint, Term
from bayesopt_cli.model.arrays import Array

Interval = tuple[Array, Array]  # the lowest and the highest value; NaN where they are not known

SLACK = 1e-9  # relative; rounding must never rule out a point that is allowed


def may_hold(constraint: Constraint, bounds: Mapping[str, Interval]) -> Array:
    """False only where no values within the bounds meet it. NaN stands for a parameter that may be inactive."""
    with np.errstate(all="ignore"):
        left, right = _interval(constraint.left, bounds), _interval(constraint.right, bounds)
        is_ruled_out = np.asarray(False)
        if constraint.comparison in ("<", "<=", "=="):
            is_ruled_out = is_ruled_out | _is_above(left, right)
        if constraint.comparison in (">", ">=", "=="):
            is_ruled_out = is_ruled_out | _is_above(right, left)
    return np.asarray(reduce(np.logical_or, (np.isnan(bounds[name][0]) for name in constraint.names), ~is_ruled_out))


def _is_above(one: Interval, other: Interval) -> Array:
    return np.asarray(one[0] - other[1] > SLACK * (abs(one[0]) + abs(other[1])))


def _interval(term: Term, bounds: Mapping[str, Interval]) -> Interval:
    if isinstance(term, str):
        return bounds[term]
    if not isinstance(term, tuple):
        return np.asarray(term), np.asarray(term)
    symbol, left, right = term[0], _interval(term[1], bounds), _interval(term[2], bounds)
    if symbol == "%":
        return np.minimum(right[0], 0), np.maximum(right[1], 0)
    operands, is_bounded = [*left], np.asarray(True)
    if symbol in ("/", "//"):
        is_bounded = (right[0] > 0) | (right[1] < 0)
    elif symbol == "**":
        operands.append(np.clip(0, *left))  # where an even power is lowest
        is_whole_power = (right[0] == right[1]) & (right[0] % 1 == 0) & (right[0] >= 0)
        is_bounded = (left[0] > 0) | is_whole_power
    corners = [ARITHMETIC[symbol](a, b) for a in operands for b in right]
    low, high = (np.where(is_bounded, reduce(extreme, corners), np.nan) for extreme in (np.minimum, np.maximum))
    return low, high
