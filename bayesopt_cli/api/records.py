"""What a `Search` hands out."""

from dataclasses import dataclass, field
from typing import Any, SupportsFloat

from bayesopt_cli.core.errors import InputError


@dataclass(eq=False)
class Trial:
    """One thing to run. It can be pickled, so that another process runs it."""

    id: int
    parameters: dict[str, Any]
    seed: int
    instance: Any = None
    steps: int | None = None  # with `early_stop`: after how many steps `report` will say stop
    _curve: list[float] = field(default_factory=list, repr=False)

    def report(self, value: SupportsFloat) -> bool:
        """Note the objective after one more step. False, which needs `early_stop`, means: stop, and `tell`."""
        try:
            self._curve.append(float(value))
        except (TypeError, ValueError):
            raise InputError(f"A step's value is {value!r:.60}, which is not a number.") from None
        return self.steps is None or len(self._curve) < self.steps


@dataclass(frozen=True)
class Best:
    """A setting that is best, or on the Pareto front."""

    id: int
    parameters: dict[str, Any]
    metrics: dict[str, float]  # the estimate over all its trials
    runs: int = 1
    interval: tuple[float, float] | None = None  # 95%, of the first objective
