"""Standard test functions, from their published formulas, lowered so that the least value is 0."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import cos, exp, pi, sin

HARTMANN_DEPTHS = np.array([1.0, 1.2, 3.0, 3.2])
HARTMANN3_WIDTHS = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
HARTMANN3_CENTRES = 1e-4 * np.array([[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]])
HARTMANN6_WIDTHS = np.array(
    [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]]
)
HARTMANN6_CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


class Function(NamedTuple):
    name: str
    formula: Callable[[np.ndarray], float]
    optimum: np.ndarray  # no point is lower, inside the usual domain or outside it
    width: float  # of the usual domain

    def with_optimum_at(self, place: np.ndarray) -> Callable[[np.ndarray], float]:
        """The function on the unit cube: a window of the usual width, slid until the optimum is at `place`."""
        least = self.formula(self.optimum)
        return lambda u: max(float(self.formula(self.optimum + self.width * (u - place)) - least), 0.0)


def branin_formula(x: np.ndarray) -> float:
    return (x[1] - 5.1 / (4 * pi**2) * x[0] ** 2 + 5 / pi * x[0] - 6) ** 2 + 10 * (1 - 1 / (8 * pi)) * cos(x[0]) + 10


def _hartmann(widths: np.ndarray, centres: np.ndarray) -> Callable[[np.ndarray], float]:
    return lambda x: -HARTMANN_DEPTHS @ exp(-(widths * (x - centres) ** 2).sum(axis=1))


BRANIN = Function("Branin", branin_formula, np.array([pi, 2.275]), 15)
HARTMANN3 = Function(
    "Hartmann 3", _hartmann(HARTMANN3_WIDTHS, HARTMANN3_CENTRES), np.array([0.114589, 0.555649, 0.852547]), 1
)
HARTMANN6 = Function(
    "Hartmann 6",
    _hartmann(HARTMANN6_WIDTHS, HARTMANN6_CENTRES),
    np.array([0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573]),
    1,
)


def rosenbrock(dims: int) -> Function:
    def formula(x: np.ndarray) -> float:
        return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()

    return Function(f"Rosenbrock {dims}", formula, np.ones(dims), 4.096)


def ackley(dims: int) -> Function:
    def formula(x: np.ndarray) -> float:
        return -20 * exp(-0.2 * np.sqrt((x**2).mean())) - exp(cos(2 * pi * x).mean())

    return Function(f"Ackley {dims}", formula, np.zeros(dims), 65.536)


def levy(dims: int) -> Function:
    def formula(x: np.ndarray) -> float:
        w = 1 + (x - 1) / 4
        middle = ((w[:-1] - 1) ** 2 * (1 + 10 * sin(pi * w[:-1] + 1) ** 2)).sum()
        return sin(pi * w[0]) ** 2 + middle + (w[-1] - 1) ** 2 * (1 + sin(2 * pi * w[-1]) ** 2)

    return Function(f"Levy {dims}", formula, np.ones(dims), 20)
