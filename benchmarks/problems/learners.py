"""Problems that are trained epoch by epoch, so that a trial can be cut short."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.problems.digits import curve, digits
from benchmarks.problems.problem import Problem, Values, box, vector

EPOCHS = 40


class Learner(NamedTuple):
    problem: Problem
    curve: Callable[[Values], Sequence[float]]  # the loss after each epoch


def digits_network(seed: int) -> Learner:
    return Learner(digits(seed), curve)


def slow_starters(seed: int) -> Learner:
    """The first parameter acts as a learning rate: the best one is low, and trails at first."""
    optimum = np.random.default_rng(seed).uniform([0.1, 0.2, 0.2, 0.2], [0.3, 0.8, 0.8, 0.8])

    def losses(values: Values) -> list[float]:
        x = vector(values)
        final, speed = float(np.sum((x - optimum) ** 2)), 2 * 20 ** x[0]
        left = (1 - epoch / EPOCHS for epoch in range(1, EPOCHS + 1))
        return [final + 3 * math.pow(share, speed) for share in left]

    problem = Problem("Slow starters win (regret)", seed, 20, box(4), lambda values: {"loss": losses(values)[-1]})
    return Learner(problem, losses)
