"""One parameter as one column of numbers."""

import math
from collections.abc import Sequence

import numpy as np

from bayesopt_cli.core.space import Choice, Parameter, Range
from bayesopt_cli.model.arrays import Array

PADDING = 0.5  # of a step, beyond each end of a grid, so that every value has an equal share of the axis


class RangeAxis:
    """A range on [0, 1], after the logarithm if it has one."""

    is_label = False

    def __init__(self, parameter: Range) -> None:
        self.parameter = parameter
        self.size = parameter.size
        low, high = parameter.low, parameter.high
        if parameter.stride is not None and self.size is not None:
            high = float(parameter.level(self.size - 1)) + PADDING * parameter.stride
            low -= PADDING * (min(parameter.stride, low) if parameter.log else parameter.stride)
        self._start = math.log10(low) if parameter.log else low
        self.span = (math.log10(high) if parameter.log else high) - self._start  # in its own units, or decades

    def encode(self, values: Sequence[str]) -> Array:
        """NaN for a value that has no place on the axis."""
        numbers = np.array(values, dtype=float)
        if self.parameter.stride is not None:
            steps = (numbers - self.parameter.low) / self.parameter.stride
            on_grid = abs(steps - np.rint(steps)) < 1e-6
            numbers = np.where(on_grid, self._number_at(np.rint(steps)), numbers)
        return self._position(np.where(numbers > 0, numbers, np.nan) if self.parameter.log else numbers)

    def decode(self, position: float) -> str:
        return self.parameter.nearest(float(self.numbers(np.float64(position))))

    def numbers(self, positions: Array | np.float64) -> Array:
        scaled = self._start + self.span * positions
        return np.asarray(10**scaled if self.parameter.log else scaled)

    def index(self, positions: Array) -> Array:
        """Of the nearest value on the grid."""
        assert self.size is not None and self.parameter.stride is not None
        steps = np.rint((self.numbers(positions) - self.parameter.low) / self.parameter.stride)
        return np.asarray(np.minimum(np.maximum(steps, 0), float(self.size - 1)))

    def at(self, indices: Array) -> Array:
        return self._position(self._number_at(indices))

    def exact_numbers(self, positions: Array) -> Array:
        """For positions on the grid, without the error of a round trip through the axis."""
        return self.numbers(positions) if self.size is None else self._number_at(self.index(positions))

    def _number_at(self, indices: Array) -> Array:
        return np.asarray(self.parameter.low + indices * (self.parameter.stride or 0.0))

    def _position(self, numbers: Array) -> Array:
        return ((np.log10(numbers) if self.parameter.log else numbers) - self._start) / self.span + 0.0


class ChoiceAxis:
    """An ordered choice by its rank on [0, 1]; an unordered one by its index, which is only a label."""

    def __init__(self, parameter: Choice) -> None:
        self.parameter = parameter
        self.size = parameter.size
        self.is_label = not parameter.ordered
        self.span = 1.0 if self.is_label else self.size - 1 + 2 * PADDING
        self._offset = 0.0 if self.is_label else PADDING
        self._indices = {value: index for index, value in enumerate(parameter.values)}
        self._numbers: Array | None = None

    def encode(self, values: Sequence[str]) -> Array:
        return self.at(np.array([self._indices.get(value, np.nan) for value in values]))

    def decode(self, position: float) -> str:
        return self.parameter.level(int(self.index(np.array(position))))

    def numbers(self, positions: Array) -> Array:
        """Between two ranks, the number between their values."""
        if self._numbers is None:
            self._numbers = np.array([self.parameter.number(value) for value in self.parameter.values])
        return np.asarray(np.interp(positions * self.span - self._offset, np.arange(self.size), self._numbers))

    def index(self, positions: Array) -> Array:
        return np.asarray(np.minimum(np.maximum(np.rint(positions * self.span - self._offset), 0), self.size - 1))

    def at(self, indices: Array) -> Array:
        return (indices + self._offset) / self.span

    def exact_numbers(self, positions: Array) -> Array:
        return self.numbers(self.at(self.index(positions)))


Axis = RangeAxis | ChoiceAxis


def axis_for(parameter: Parameter) -> Axis:
    return RangeAxis(parameter) if isinstance(parameter, Range) else ChoiceAxis(parameter)
