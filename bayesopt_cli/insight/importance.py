"""How much of the prediction's variance goes back to each parameter."""

import numpy as np

from bayesopt_cli.insight.analysis import Analysis
from bayesopt_cli.insight.belief import Belief, means
from bayesopt_cli.model.arrays import Array

WORK = 3e7  # in kernel evaluations; it sets the number of points
WORK_PER_COLUMN = 10  # for a point's features
FEWEST_POINTS = 512
MOST_POINTS = 4096
FEWEST_PAIRS = 16
FENCE = 3.0  # interquartile ranges


def importance(model: Analysis, belief: Belief) -> Array:
    """Sobol's total effects by Jansen's (1999) estimator, scaled to add up to 1: one for each column.

    A total effect is the mean squared change of the prediction when that parameter alone is drawn again.
    """
    encoding, rng = model.encoding, model.rng()
    work_per_point = encoding.dims * (len(belief.fits[0].y) + WORK_PER_COLUMN * encoding.dims)
    count = int(np.clip(WORK / work_per_point, FEWEST_POINTS, MOST_POINTS))
    points = _with_hidden_values(model, count, rng)
    others = rng.permutation(points)
    before = _costs(belief, encoding.snap(points))
    # A corner where the metric explodes must not hide all that happens elsewhere.
    lower, upper = np.quantile(before, [0.25, 0.75])
    ceiling = max(upper + FENCE * (upper - lower), 2 * upper - before.min())
    before = np.minimum(before, ceiling)
    unit = np.ptp(before) or 1.0

    effects = np.zeros(encoding.dims)
    for column in range(encoding.dims):
        moved = points.copy()
        moved[:, column] = others[:, column]
        moved = encoding.snap(moved)
        changes = (np.minimum(_costs(belief, moved), ceiling) - before) / unit
        allowed = model.region.allows(moved)
        # Under a constraint such as `a + b == 1`, no parameter can move alone.
        effects[column] = np.mean(changes[allowed if allowed.sum() >= FEWEST_PAIRS else slice(None)] ** 2)
    return effects / effects.sum() if effects.any() else np.full(encoding.dims, 1 / encoding.dims)


def _with_hidden_values(model: Analysis, count: int, rng: np.random.Generator) -> Array:
    """Random allowed points whose inactive parameters have random values too, for when their parent changes."""
    encoding = model.encoding
    points = model.region.sample(rng, count)
    if len(points) < FEWEST_PAIRS:
        points = rng.choice(model.history.x, count)
    sizes = [axis.size if axis.is_label else 1 for axis in encoding.axes]
    hidden = rng.random(points.shape) * np.array(sizes)
    hidden[:, encoding.ordered :] //= 1
    return np.where(encoding.active(points), points, hidden)


def _costs(belief: Belief, x: Array) -> Array:
    """Each fit predicts its own share of the points, so that a mixture takes no longer."""
    shares = np.array_split(x, len(belief.fits))
    return np.concatenate([fit.unwarp(means(fit, s)) for fit, s in zip(belief.fits, shares, strict=True)])
