"""One objective over a box."""

import numpy as np

from benchmarks.problems.functions import Function
from benchmarks.problems.problem import Family, Metrics, Problem, Values, box, mirrored, vector

# Radii of the well and of influence, then transmissivity and head above and below, length, and conductivity.
BOREHOLE_LEAST_FLOW = np.array([0.05, 50_000, 63_070, 990, 63.1, 820, 1680, 9855])
BOREHOLE_MOST_FLOW = np.array([0.15, 100, 115_600, 1110, 116, 700, 1120, 12_045])


def optimum_of(function: Function, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).uniform(0.1, 0.9, len(function.optimum))


def moved(function: Function, trials: int, among: int | None = None) -> Family:
    """`among` is the number of parameters, if there are more than the function uses."""
    dims = len(function.optimum)
    name = f"{function.name} among {among} parameters" if among else function.name

    def family(seed: int) -> Problem:
        loss = function.with_optimum_at(optimum_of(function, seed))
        used = np.random.default_rng(seed).permutation(among)[:dims] if among else slice(None)
        return Problem(name, seed, trials, box(among or dims), lambda values: {"loss": loss(vector(values)[used])})

    return family


def borehole(seed: int) -> Problem:
    """The flow of water through a borehole, to be maximized. It is monotonic in each of its 8 parameters."""
    position = mirrored(8, seed)

    def flow(x: np.ndarray) -> float:
        well, influence, upper, upper_head, lower, lower_head, length, conductivity = x
        spread = np.log(influence / well)
        resistance = spread * (1 + 2 * length * upper / (spread * well**2 * conductivity) + upper / lower)
        return float(2 * np.pi * upper * (upper_head - lower_head) / resistance)

    def function(values: Values) -> Metrics:
        x = BOREHOLE_MOST_FLOW + position(values) * (BOREHOLE_LEAST_FLOW - BOREHOLE_MOST_FLOW)
        return {"loss": flow(BOREHOLE_MOST_FLOW) - flow(x)}

    return Problem("Borehole 8, optimum in a corner", seed, 25, box(8), function)
