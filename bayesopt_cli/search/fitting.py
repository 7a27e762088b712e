"""Choosing hyperparameters: the posterior's mode, or draws from it."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import fmin_l_bfgs_b

from bayesopt_cli.search.arrays import Array
from bayesopt_cli.search.hyperparameters import LIMIT, Posterior

EVALUATIONS = 40
TOLERANCE = 1e-3  # relative, on the log density
RESTARTS = 0
DRAWS = 8
MOVES_PER_DRAW = 10


def most_probable(posterior: Posterior, rng: np.random.Generator, restarts: int = RESTARTS) -> Array:
    """The mode, by L-BFGS from the prior's mode and from `restarts` draws of the prior."""

    def loss(theta: Array) -> tuple[float, Array]:
        value, gradient = posterior.log_density(np.clip(theta, -LIMIT, LIMIT), with_gradient=True)
        return -value, -gradient * (abs(theta) < LIMIT)

    starts = [np.zeros(posterior.size), *rng.standard_normal((restarts, posterior.size))]
    runs = [fmin_l_bfgs_b(loss, start, maxfun=EVALUATIONS, factr=TOLERANCE / 2.2e-16, pgtol=0.05) for start in starts]
    return np.asarray(np.clip(min(runs, key=lambda run: run[1])[0], -LIMIT, LIMIT))


def posterior_draws(posterior: Posterior, rng: np.random.Generator) -> list[Array]:
    def log_density(theta: Array) -> float:
        return posterior.log_density(theta)[0] if abs(theta).max() <= LIMIT else -np.inf

    chain = slice_sample(log_density, most_probable(posterior, rng), DRAWS * MOVES_PER_DRAW, rng)
    return chain[MOVES_PER_DRAW - 1 :: MOVES_PER_DRAW]


def slice_sample(
    log_density: Callable[[Array], float], start: Array, moves: int, rng: np.random.Generator, width: float = 3.0
) -> list[Array]:
    """A Markov chain by Neal's (2003) slice sampling with shrinkage, each move along a random direction."""
    chain = []
    point, height = start, log_density(start)
    for _ in range(moves):
        direction = rng.standard_normal(len(start))
        direction *= width / np.linalg.norm(direction)
        level = height - rng.exponential()
        low = -rng.random()
        high = low + 1
        while high - low > 1e-9:
            step = rng.uniform(low, high)
            if (found := log_density(point + step * direction)) >= level:
                point, height = point + step * direction, found
                break
            low, high = (step, high) if step < 0 else (low, step)
        chain.append(point)
    return chain
