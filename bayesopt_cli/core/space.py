"""The search space.

A value is always its text, spelled one way, so that the command, the ledger and the model all see the same thing.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, reduce
from itertools import starmap
from operator import and_
from typing import Any, NamedTuple
from unicodedata import normalize

from bayesopt_cli.core.quantities import format_number, parse_number, parse_quantity

Point = dict[str, str]  # the active parameters, constants included
Data = bool | int | float | str | None  # a value as JSON has it

READABLE_DIGITS = 6


class Prior(NamedTuple):
    """A belief about the best value: `sd` is in decades on a log scale, and in positions for an ordered choice."""

    mean: str
    sd: float


@dataclass(frozen=True, kw_only=True)
class _Named:
    name: str
    default: str | None = None
    prior: Prior | None = None
    when: Mapping[str, frozenset[str]] = field(default_factory=dict)  # every parent has one of these values

    def meets(self, test: Callable[[str, frozenset[str]], Any]) -> Any:
        """Whether its `when` holds, given a test of each parent: a bool, or an array of them."""
        return reduce(and_, starmap(test, self.when.items()), True)

    def is_active(self, point: Point) -> bool:
        """`point` has only active parameters, so walk the space parents first."""
        return not self.when or self.meets(lambda parent, wanted: point.get(parent) in wanted)

    @property
    def condition(self) -> str:
        """Its `when` in words."""
        return " and ".join(f"{name} is {' or '.join(sorted(values))}" for name, values in self.when.items())


@dataclass(frozen=True, kw_only=True)
class Range(_Named):
    """Floats or integers between two bounds, both included."""

    low: float
    high: float
    integer: bool = False
    log: bool = False
    step: float | None = None

    @cached_property
    def stride(self) -> float | None:
        return self.step or (1.0 if self.integer else None)

    @cached_property
    def size(self) -> int | None:
        """How many values there are; None for a continuum."""
        if self.stride is None:
            return None
        return int((_exact(self.high) - _exact(self.low)) / _exact(self.stride)) + 1

    def level(self, index: int) -> str:
        assert self.stride is not None
        value = _exact(self.low) + index * _exact(self.stride)
        return str(int(value)) if self.integer else format_number(float(value))

    @property
    def highest(self) -> str:
        return self.level(self.size - 1) if self.size else format_number(self.high)

    def nearest(self, number: float) -> str:
        """The value that really runs in place of `number`: on the grid, or rounded to a readable length."""
        if self.stride is not None and self.size is not None:
            return self.level(min(max(round((number - self.low) / self.stride), 0), self.size - 1))
        span = self.high - self.low
        resolution = min(abs(number), span) if self.log else span
        rounded = round(number, READABLE_DIGITS - math.ceil(math.log10(resolution)))
        return format_number(min(max(rounded, self.low), self.high))

    def read(self, text: str) -> str:
        """Our spelling of what someone typed, which may lie outside. Raises ValueError, with a sentence's end."""
        number = parse_number(text)
        if number is None:
            raise ValueError("is not a number")
        if self.integer and number.is_integer():
            return str(int(Decimal(text))) if number else "0"  # Decimal has a limit on exponents
        return format_number(number)

    def contains(self, value: str) -> bool:
        return self.covers(value) and (self.step is None or self.nearest(float(value)) == value)

    def covers(self, value: str) -> bool:
        """Like `contains`, but a value between two steps will do."""
        number = float(value)
        return self.low <= number <= self.high and (not self.integer or number.is_integer())

    def data(self, value: str) -> Data:
        return int(value) if self.integer and value.lstrip("-").isdigit() else float(value)

    def number(self, value: str) -> float:
        return float(value)


@dataclass(frozen=True, kw_only=True)
class Choice(_Named):
    """One of a list of values. A bool is a choice of two, and a constant a choice of one."""

    options: Mapping[str, Data]  # by spelling; in their order if `ordered`
    ordered: bool = False

    @cached_property
    def values(self) -> tuple[str, ...]:
        return tuple(self.options)

    @cached_property
    def size(self) -> int:
        return len(self.options)

    def level(self, index: int) -> str:
        return self.values[index]

    @property
    def highest(self) -> str:
        return self.values[-1]

    def read(self, text: str) -> str:
        if text in self.options:
            return text
        matches = self._by_meaning.get(_meaning(text), [text])
        if len(matches) > 1:
            raise ValueError(f"could be any of {', '.join(matches)}")
        return matches[0]

    def contains(self, value: str) -> bool:
        return value in self.options

    covers = contains

    def data(self, value: str) -> Data:
        return self.options[value] if value in self.options else _or_text(parse_number(value), value)

    def number(self, value: str) -> float:
        """The value in arithmetic: seconds for a duration, bytes for a size, NaN for text."""
        data = self.data(value)
        if isinstance(data, str):
            quantity = parse_quantity(data)
            return math.nan if quantity is None else quantity.value
        return math.nan if data is None else float(data)

    @cached_property
    def _by_meaning(self) -> dict[float | str, list[str]]:
        spellings: dict[float | str, list[str]] = {}
        for value in self.options:
            spellings.setdefault(_meaning(value), []).append(value)
        return spellings


Parameter = Range | Choice


@dataclass(frozen=True)
class Space:
    parameters: Mapping[str, Parameter]  # by name, in the config's order
    fidelity: str | None = None  # the parameter that makes a trial dearer and truer

    @cached_property
    def parents_first(self) -> tuple[Parameter, ...]:
        """Each parameter after those that its `when` names. The config has ruled out cycles."""
        placed: dict[str, Parameter] = {}
        while len(placed) < len(self.parameters):
            placed |= {name: p for name, p in self.parameters.items() if p.when.keys() <= placed.keys()}
        return tuple(placed.values())

    @cached_property
    def searched(self) -> tuple[Parameter, ...]:
        """The parameters that are not constants."""
        return tuple(parameter for parameter in self.parameters.values() if parameter.size != 1)

    @cached_property
    def conditional(self) -> bool:
        return any(parameter.when for parameter in self.parameters.values())

    def activity(self, has_one_of: Callable[[str, frozenset[str]], Any]) -> dict[str, Any]:
        """Whether each parameter's `when` holds, given a test of a parent's value alone."""
        active: dict[str, Any] = {}
        for parameter in self.parents_first:
            active[parameter.name] = parameter.meets(lambda name, wanted: active[name] & has_one_of(name, wanted))
        return active

    def active_names(self, values: Mapping[str, str]) -> list[str]:
        """The parameters whose `when` holds for these values, in the config's order."""
        if not self.conditional:
            return list(self.parameters)
        active = self.activity(lambda parent, wanted: values.get(parent) in wanted)
        return [name for name in self.parameters if active[name]]

    def complete(self, given: Mapping[str, str]) -> Point:
        """A whole point, without inactive values. A missing one is the default, else the middle or a fidelity's top."""
        values = {name: given[name] if name in given else self.fallback(p) for name, p in self.parameters.items()}
        return {name: values[name] for name in self.active_names(values)}

    def contains(self, point: Point) -> bool:
        """Whether every active parameter has a value that the space offers. Other names are ignored."""
        return all(name in point and self.parameters[name].contains(point[name]) for name in self.active_names(point))

    def key(self, point: Point) -> tuple[str | None, ...]:
        """Equal for two points that would run the same trial."""
        active = set(self.active_names(point))
        return tuple(point.get(name) if name in active else None for name in self.parameters)

    def data(self, point: Point) -> dict[str, Data]:
        """The type of a parameter that the config has dropped is no longer known, so it stays text."""
        known = self.parameters
        return {name: known[name].data(value) if name in known else value for name, value in point.items()}

    def numbers(self, point: Point, names: Iterable[str] | None = None) -> dict[str, float]:
        """The parameters, or those among `names`, for use in a constraint; NaN where one is inactive."""
        wanted = self.parameters if names is None else filter(self.parameters.__contains__, names)
        return {name: self.parameters[name].number(point[name]) if name in point else math.nan for name in wanted}

    def fallback(self, parameter: Parameter) -> str:
        if parameter.default is not None:
            return parameter.default
        if parameter.name == self.fidelity:
            return parameter.highest
        if isinstance(parameter, Range):
            low, high = parameter.low, parameter.high
            return parameter.nearest(math.sqrt(low) * math.sqrt(high) if parameter.log else low / 2 + high / 2)
        return parameter.level((parameter.size - 1) // 2 if parameter.ordered else 0)


def _exact(number: float) -> Decimal:
    return Decimal(repr(number))


def _or_text(number: float | None, text: str) -> float | str:
    return text if number is None else number


def _meaning(text: str) -> float | str:
    """What survives a spreadsheet, which saves `3.10` as `3.1` and `true` as `TRUE`."""
    return _or_text(parse_number(text), normalize("NFC", text.strip().lower()))
