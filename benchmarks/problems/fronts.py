"""Several objectives, and the hypervolume that a set of results covers."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.problems.functions import branin_formula
from benchmarks.problems.problem import Family, Metrics, Problem, Values, box, mirrored


class Front(NamedTuple):
    family: Family
    reference: Sequence[float]
    volume: float  # of the true front

    def gap(self, results: Sequence[Metrics]) -> float:
        """The share of the true front's hypervolume that the results miss."""
        points = np.array([list(metrics.values()) for metrics in results])
        return 1 - hypervolume(points, np.array(self.reference)) / self.volume


def hypervolume(points: np.ndarray, reference: np.ndarray) -> float:
    """Exact, by slicing along the first axis."""
    points = points[(points < reference).all(axis=1)]
    points = points[points[:, 0].argsort()]
    thickness = np.diff(points[:, 0], append=reference[0])
    if len(reference) == 2:
        return float(thickness @ (reference[1] - np.minimum.accumulate(points[:, 1])))
    return sum(float(t) * hypervolume(points[: i + 1, 1:], reference[1:]) for i, t in enumerate(thickness))


def _family(name: str, trials: int, dims: int, count: int, formula: Callable[..., Sequence[float]]) -> Family:
    """`formula` takes a point of the unit cube, and a point that the seed chooses."""
    objectives = [f"f{i}" for i in range(count)]

    def family(seed: int) -> Problem:
        position = mirrored(dims, seed)
        place = np.random.default_rng([seed, 1]).uniform(0.1, 0.9, dims)

        def function(values: Values) -> Metrics:
            return dict(zip(objectives, map(float, formula(position(values), place)), strict=True))

        return Problem(f"{name}, {count} objectives", seed, trials, box(dims), function, {"minimize": objectives})

    return family


def _branin_currin(u: np.ndarray, _: np.ndarray) -> Sequence[float]:
    ratio = np.polyval([2300, 1900, 2092, 60], u[0]) / np.polyval([100, 500, 4, 20], u[0])
    return branin_formula(15 * u - [5, 0]), (1 - math.exp(-0.5 / max(u[1], 1e-12))) * ratio


def _zdt1(u: np.ndarray, _: np.ndarray) -> Sequence[float]:
    distance = 1 + 9 * u[1:].mean()
    return u[0], distance - math.sqrt(u[0] * distance)


def dtlz2(count: int, trials: int) -> Front:
    """The front is a part of the unit sphere. It is usually reached at the centre, which would favour our start."""

    def formula(u: np.ndarray, place: np.ndarray) -> Sequence[float]:
        angles = u[: count - 1] * math.pi / 2
        radius = 1 + ((u - place)[count - 1 :] ** 2).sum()
        return radius * np.cumprod([1, *np.cos(angles)]) * [*np.sin(angles), 1]

    inside_sphere = math.pi ** (count / 2) / math.gamma(count / 2 + 1) / 2**count
    return Front(_family("DTLZ2", trials, count + 2, count, formula), [1.1] * count, 1.1**count - inside_sphere)


BRANIN_CURRIN = Front(_family("Branin-Currin", 30, 2, 2, _branin_currin), [18, 6], 59.41)
ZDT1 = Front(_family("ZDT1", 30, 5, 2, _zdt1), [1.1, 1.1], 1.1**2 - 1 / 3)
