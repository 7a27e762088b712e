"""The rule for ending a trial early. A curve is the objective at each step, turned so that less is better."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate

LEADERS = 3  # one alone may have been lucky
PACE = 0.6  # a trial has to keep up only with where the leaders were at this share of its steps
FIRST_SHARE = 0.05  # of the steps; before that, a curve says too little
LAST_SHARE = 0.8  # after that, stopping would give up a result and save little


def bar_from(best_first: Sequence[Sequence[float]]) -> list[float]:
    """What a trial must have reached by each step, given the curves of finished trials, the best result first."""
    if len(best_first) < LEADERS:
        return []
    records = [accumulate(curve, min) for curve in best_first[:LEADERS]]
    slowest = [max(reached) for reached in zip(*records, strict=False)]
    first, last = max(2, FIRST_SHARE * len(slowest)), int(LAST_SHARE * len(slowest))
    return [slowest[math.ceil(PACE * step) - 1] if step >= first else math.inf for step in range(1, last + 1)]


def stopping_step(curve: Iterable[float], bar: Sequence[float]) -> int | None:
    """The first step, from 1, at which the best of the curve so far is behind the bar."""
    pairs = zip(accumulate(curve, min), bar, strict=False)
    return next((step for step, (reached, asked) in enumerate(pairs, start=1) if reached > asked), None)
