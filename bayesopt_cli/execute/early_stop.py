"""The rule for ending a trial early. A curve is the objective at each step, turned so that less is better."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from statistics import median_low

Curve = Sequence[float]


def bar_from(finished: Sequence[Curve]) -> tuple[float, ...]:
    """For each step, what a trial must have reached by then."""
    if len(finished) < 3:
        return ()
    return tuple(map(median_low, zip(*(accumulate(c, min) for c in finished), strict=False)))


def stopping_step(curve: Iterable[float], bar: Curve) -> int | None:
    """The first step, from 1, at which the curve is behind the bar."""
    behind = (best > limit for best, limit in zip(accumulate(curve, min), bar, strict=False))
    return next((step for step, is_behind in enumerate(behind, start=1) if is_behind), None)
