"""Choosing hyperparameters: the posterior's mode, or draws from it."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.optimize import fmin_l_bfgs_b

from bayesopt_cli.model.arrays import Array
from bayesopt_cli.model.hyperparameters import LIMIT, Fit, Posterior

EVALUATIONS = 40
TOLERANCE = 1e-3  # relative, on the log density
RESTARTS = 1
RESTART_FROM = 60  # readings; with fewer, the prior keeps the posterior to one mode
OUTLIER_ROUNDS = 2
DRAWS = 8
MOVES_PER_DRAW = 10


def fit_hyperparameters(posterior: Posterior, sample: bool, rng: np.random.Generator) -> list[Array]:
    """The mode, or with `sample` several draws."""
    mode = np.zeros(posterior.size)
    if not posterior.informative:
        return [mode]
    restarts = RESTARTS if len(posterior.data.y) > RESTART_FROM else 0
    mode = most_probable(posterior, [mode, *rng.standard_normal((restarts, posterior.size))])
    for _ in range(OUTLIER_ROUNDS):
        if (doubting := posterior.doubting(posterior.fit(mode))) is None:
            break
        posterior, mode = doubting, most_probable(doubting, [mode])
    return posterior_draws(posterior, mode, rng) if sample else [mode]


def robust_fit(posterior: Posterior, theta: Array) -> Fit:
    fit = posterior.fit(theta)
    for _ in range(OUTLIER_ROUNDS):
        if (doubting := posterior.doubting(fit)) is None:
            break
        posterior, fit = doubting, doubting.fit(theta)
    return fit


def most_probable(posterior: Posterior, starts: Iterable[Array]) -> Array:
    """The highest mode that L-BFGS finds from any of the starts."""

    def loss(theta: Array) -> tuple[float, Array]:
        value, gradient = posterior.log_density(np.clip(theta, -LIMIT, LIMIT), with_gradient=True)
        return -value, -gradient * (abs(theta) < LIMIT)

    runs = [fmin_l_bfgs_b(loss, start, maxfun=EVALUATIONS, factr=TOLERANCE / 2.2e-16, pgtol=0.05) for start in starts]
    return np.asarray(np.clip(min(runs, key=lambda run: run[1])[0], -LIMIT, LIMIT))


def posterior_draws(posterior: Posterior, mode: Array, rng: np.random.Generator) -> list[Array]:
    def log_density(theta: Array) -> float:
        return posterior.log_density(theta)[0] if abs(theta).max() <= LIMIT else -np.inf

    chain = slice_sample(log_density, mode, DRAWS * MOVES_PER_DRAW, rng)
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
