"""Points as rows of numbers."""

from collections.abc import Sequence

import numpy as np

from bayesopt_cli.core.space import Point, Space
from bayesopt_cli.model.arrays import Array
from bayesopt_cli.search.axes import axis_for

NO_LABEL = -1.0


class Encoding:
    """Inactive parameters always get the same filler, so they add no distance, and equal points are equal rows."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.axes = sorted(map(axis_for, space.searched), key=lambda axis: axis.is_label)
        self.columns = {axis.parameter.name: column for column, axis in enumerate(self.axes)}
        self.dims = len(self.axes)
        self.ordered = sum(not axis.is_label for axis in self.axes)
        self.discrete = [column for column, axis in enumerate(self.axes) if axis.size is not None]
        self.filler = np.array([NO_LABEL if axis.is_label else 0.5 for axis in self.axes])
        parents = {parent for parameter in space.parameters.values() for parent in parameter.when}
        self.is_parent = np.array([name in parents for name in self.columns], dtype=bool)
        self._label_counts = np.array([axis.size for axis in self.axes[self.ordered :]], dtype=float)
        self._places = {  # of the values that a `when` lists, on their parent's axis
            (parent, wanted): self.axes[self.columns[parent]].encode(sorted(wanted))
            for parameter in space.parameters.values()
            for parent, wanted in parameter.when.items()
            if parent in self.columns
        }

    def encode(self, points: Sequence[Point]) -> Array:
        """(n, d). NaN marks a value that is missing or has no place on its axis."""
        rows = np.full((len(points), self.dims), np.nan)
        for column, axis in enumerate(self.axes):
            name = axis.parameter.name
            try:
                rows[:, column] = axis.encode([point[name] for point in points])
            except KeyError:
                present = [row for row, point in enumerate(points) if name in point]
                rows[present, column] = axis.encode([points[row][name] for row in present])
        return self._fill_inactive(rows)

    def decode(self, row: Array) -> Point:
        pairs = zip(self.axes, row.tolist(), strict=True)
        return self.space.complete({axis.parameter.name: axis.decode(position) for axis, position in pairs})

    def from_unit(self, unit: Array) -> Array:
        """The points that really run for (m, d) numbers in [0, 1]."""
        rows = unit.copy()
        rows[:, self.ordered :] = np.floor(unit[:, self.ordered :] * self._label_counts)
        return self.snap(rows)

    def snap(self, rows: Array) -> Array:
        """The nearest points that can really run."""
        rows = rows.copy()
        for column in self.discrete:
            axis = self.axes[column]
            rows[:, column] = axis.at(axis.index(rows[:, column]))
        return self._fill_inactive(rows)

    def activity(self, rows: Array) -> dict[str, Array]:
        """For each parameter, constants included, the rows (m,) in which it is active, or one bool for them all."""

        def has_one_of(parent: str, wanted: frozenset[str]) -> Array | bool:
            if parent not in self.columns:
                return self.space.parameters[parent].level(0) in wanted
            return np.asarray((rows[:, self.columns[parent], None] == self._places[parent, wanted]).any(axis=1))

        return self.space.activity(has_one_of)

    def active(self, rows: Array) -> Array:
        """(m, d)"""
        active = np.ones(rows.shape, dtype=bool)
        if self.space.conditional:
            activity = self.activity(rows)
            for name, column in self.columns.items():
                active[:, column] = activity[name]
        return active

    def squared_distances(self, rows: Array, centre: Array) -> Array:
        gaps = rows - centre
        gaps[:, self.ordered :] = gaps[:, self.ordered :] != 0
        return np.asarray(np.einsum("ij,ij->i", gaps, gaps))

    def _fill_inactive(self, rows: Array) -> Array:
        return np.where(self.active(rows), rows, self.filler) if self.space.conditional else rows


def row_keys(rows: Array) -> list[bytes]:
    """Hashable, and equal for equal rows."""
    if not rows.shape[1]:
        return [b""] * len(rows)
    keys: list[bytes] = np.ascontiguousarray(rows).view(f"V{8 * rows.shape[1]}").ravel().tolist()
    return keys
