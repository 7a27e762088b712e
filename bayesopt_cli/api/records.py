"""What a `Search` hands out."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, SupportsFloat

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.goal import Goal
from bayesopt_cli.execute.early_stop import stopping_step


@dataclass(eq=False)
class Trial:
    """One thing to run. It can be pickled, so that another process runs it."""

    id: int
    parameters: dict[str, Any]
    seed: int
    instance: Any = None
    _goal: Goal = field(default=Goal(""), repr=False)
    _bar: Sequence[float] = field(default=(), repr=False)
    _curve: list[float] = field(default_factory=list, repr=False)

    def report(self, value: SupportsFloat) -> bool:
        """Note the objective after one more step. False, which needs `early_stop`, means: stop, and `tell`."""
        try:
            cost = self._goal.cost(float(value))
        except (TypeError, ValueError):
            raise InputError(f"A step's {self._goal.name} is {value!r:.60}, which is not a number.") from None
        self._curve.append(math.inf if math.isnan(cost) else cost)
        return not self._is_stopped

    @property
    def _is_stopped(self) -> bool:
        return stopping_step(self._curve, self._bar) is not None


@dataclass(frozen=True)
class Best:
    """A setting that is best, or on the Pareto front."""

    id: int
    parameters: dict[str, Any]
    metrics: dict[str, float]
