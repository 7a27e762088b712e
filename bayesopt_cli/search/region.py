"""The part of the space that the constraints on parameters allow."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from bayesopt_cli.core.constraint import Constraint
from bayesopt_cli.core.space import Choice
from bayesopt_cli.model.arrays import Array
from bayesopt_cli.search.encoding import Encoding
from bayesopt_cli.search.intervals import Interval, may_hold

CHUNK = 4096
NEWTON_STEPS = 8
DIFFERENCE = 1e-6
ROUNDING_MARGIN = 3e-6  # of an axis: rounding to a readable length must not cross the boundary


class Region:
    def __init__(self, encoding: Encoding, constraints: Sequence[Constraint]) -> None:
        self.encoding = encoding
        self.constraints = constraints
        self.finite = len(encoding.discrete) == encoding.dims
        self._names = sorted({name for constraint in constraints for name in constraint.names})
        self._continuous = np.array([axis.size is None for axis in encoding.axes[: encoding.ordered]], dtype=bool)

    def allows(self, rows: Array, constraints: Iterable[Constraint] | None = None) -> Array:
        """(m,) for snapped rows."""
        allowed = np.ones(len(rows), dtype=bool)
        if self.constraints:
            numbers = self._numbers(rows, self.encoding.activity(rows), exact=True)
            with np.errstate(all="ignore"):
                for constraint in self.constraints if constraints is None else constraints:
                    allowed &= constraint.holds(numbers)
        return allowed

    def settle(self, rows: Array) -> Array:
        """The rows snapped to points that can run; those that cannot be brought inside are dropped."""
        rows = self.encoding.snap(rows)
        if not self.constraints:
            return rows
        if self._continuous.any():
            rows = self.pull_inside(rows, self.encoding.active(rows)[:, : self.encoding.ordered] & self._continuous)
        return rows[self.allows(rows)]

    def sample(self, rng: np.random.Generator, count: int, width: float = 1.0) -> Array:
        """Up to `count` random points from the middle `width` of each ordered axis, where the constraints let it."""
        unit = rng.random((count * (8 if self.constraints else 1), self.encoding.dims))
        unit[:, : self.encoding.ordered] = 0.5 + width * (unit[:, : self.encoding.ordered] - 0.5)
        rows = self.encoding.from_unit(unit)
        if not self.constraints:
            return rows
        allowed = self.allows(rows)
        if allowed.sum() >= count:
            return rows[allowed][:count]
        outside = rows[~allowed][:count]
        pulled = self.pull_inside(outside, self.encoding.active(outside)[:, : self.encoding.ordered])
        return np.concatenate([rows[allowed], self.settle(pulled)])[:count]

    def pull_inside(self, rows: Array, movable: Array) -> Array:
        """Move rows that violate a constraint onto its boundary, by Newton steps along the `movable` (m, ordered)."""
        rows = rows.copy()
        activity = self.encoding.activity(rows)
        positions = rows[:, : self.encoding.ordered]
        for _ in range(NEWTON_STEPS):
            moved = False
            for constraint in self.constraints:
                with np.errstate(all="ignore"):
                    step = self._newton_step(constraint, rows, activity, movable)
                if step is not None:
                    np.clip(positions - step, 0, 1, out=positions)
                    moved = True
            if not moved:
                break
        return rows

    def every_point(self) -> Iterator[Array]:
        """A finite space in chunks, in the order of nested loops. A chunk may be empty."""
        order = self.encoding.space.parents_first
        stack = [iter([self.encoding.filler[None]])]
        while stack:
            depth = len(stack) - 1
            chunk = next(stack[-1], None)
            if chunk is None:
                stack.pop()
                continue
            assigned = {parameter.name for parameter in order[:depth]}
            chunk = chunk[self.allows(chunk, (c for c in self.constraints if c.names <= assigned))]
            chunk = chunk[self._can_be_completed(chunk, assigned)]
            if depth == len(order) or not len(chunk):
                yield chunk
            else:
                stack.append(self._with_each_value(chunk, order[depth].name))

    @cached_property
    def listed(self) -> Array | None:
        """All the points, if they are few enough to score at once."""
        if not self.finite:
            return None
        chunks: list[Array] = []
        for chunk in self.every_point():
            chunks.append(chunk)
            if len(chunks) > 64 or sum(map(len, chunks)) > CHUNK:
                return None
        return np.concatenate(chunks)

    def _can_be_completed(self, rows: Array, assigned: set[str]) -> Array:
        """(m,). False where no values of the other parameters could meet the constraints."""
        possible = np.ones(len(rows), dtype=bool)
        if undecided := [constraint for constraint in self.constraints if not constraint.names <= assigned]:
            activity = self.encoding.activity(rows)
            bounds = {name: (known, known) for name, known in self._numbers(rows, activity, exact=True).items()}
            for name in bounds.keys() - assigned:
                is_active = activity[name] & (self.encoding.space.parameters[name].when.keys() <= assigned)
                low, high = self._extremes[name]
                bounds[name] = np.where(is_active, low, np.nan), np.where(is_active, high, np.nan)
            for constraint in undecided:
                possible &= may_hold(constraint, bounds)
        return possible

    @cached_property
    def _extremes(self) -> dict[str, Interval]:
        extremes = {}
        for name in self._names:
            parameter = self.encoding.space.parameters[name]
            last = (parameter.size or 1) - 1
            indices = range(last + 1) if isinstance(parameter, Choice) else (0, last)
            numbers = np.array([parameter.number(parameter.level(index)) for index in indices])
            extremes[name] = numbers.min(), numbers.max()
        return extremes

    def _with_each_value(self, rows: Array, name: str) -> Iterator[Array]:
        if name not in self.encoding.columns:
            yield rows
            return
        column = self.encoding.columns[name]
        axis = self.encoding.axes[column]
        active = self.encoding.active(rows)[:, column]
        counts = np.where(active, min(axis.size or 1, 2**40), 1)
        ends = np.cumsum(counts)
        for first in range(0, ends[-1], CHUNK):
            places = np.arange(first, min(first + CHUNK, ends[-1]))
            source = np.searchsorted(ends, places, side="right")
            chunk = rows[source]
            values = axis.at((places - (ends - counts)[source]).astype(float))
            chunk[:, column] = np.where(active[source], values, chunk[:, column])
            yield chunk

    def _newton_step(
        self, constraint: Constraint, rows: Array, activity: dict[str, Array], movable: Array
    ) -> Array | None:
        numbers = self._numbers(rows, activity, exact=False)
        violated = ~np.broadcast_to(constraint.holds(numbers), len(rows))
        if constraint.comparison == "!=" or not violated.any():
            return None
        equality = constraint.comparison == "=="
        signed = constraint._replace(comparison="<=") if equality else constraint
        excess = np.broadcast_to(signed.excess(numbers), len(rows))
        positions = rows[:, : self.encoding.ordered]
        slope = np.zeros(positions.shape)
        for name in constraint.names:
            column = self.encoding.columns.get(name, self.encoding.dims)
            if column < self.encoding.ordered:
                nudged = self.encoding.axes[column].numbers(positions[:, column] + DIFFERENCE)
                slope[:, column] = (signed.excess(numbers | {name: nudged}) - excess) / DIFFERENCE
        lowers = slope * excess[:, None] > 0
        slope *= movable & np.where(lowers, positions > 0, positions < 1)
        margin = 0 if equality else ROUNDING_MARGIN * abs(slope).sum(axis=1)
        step = slope * (violated * (excess + margin) / (slope**2).sum(axis=1))[:, None]
        step[~np.isfinite(step)] = 0
        return step if step.any() else None

    def _numbers(self, rows: Array, activity: dict[str, Array], exact: bool) -> dict[str, Array]:
        numbers = {}
        for name in self._names:
            values: Array | float
            if name in self.encoding.columns:
                axis = self.encoding.axes[column := self.encoding.columns[name]]
                values = axis.exact_numbers(rows[:, column]) if exact else axis.numbers(rows[:, column])
            else:
                constant = self.encoding.space.parameters[name]
                values = constant.number(constant.level(0))
            numbers[name] = np.where(activity[name], values, np.nan)
        return numbers
