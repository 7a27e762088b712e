"""A fitted model for each quantity that the search cares about."""

import numpy as np

from bayesopt_cli.core.problem import ModelOptions, Problem
from bayesopt_cli.model.arrays import Array, Observations
from bayesopt_cli.model.fitting import fit_hyperparameters, robust_fit
from bayesopt_cli.model.hyperparameters import GENTLE_KNEE, Fit, Posterior, Recipe, typical_log_lengths
from bayesopt_cli.model.kernels import SHAPES
from bayesopt_cli.search.encoding import Encoding
from bayesopt_cli.search.history import History

Surrogate = list[Fit]  # one for each draw of the hyperparameters

ALWAYS_REFIT = 60  # readings; beyond that, only after they have grown by a share
REFIT_GROWTH = 1.06
FITTED_POINTS = 200
MODELLED_POINTS = 400
COARSE_SIZE = 64  # values of a parameter
COARSE_SHAKE = 0.5  # of each prior's standard deviation
COARSE_SPREAD = 1.5


class Modeller:
    """Fits surrogates. It keeps the last hyperparameters of each, under the readings that they came from."""

    def __init__(self, problem: Problem, encoding: Encoding, scheduled: bool = True) -> None:
        """Not `scheduled`: the histories that it gets do not grow one from another, so each is fitted whole."""
        self._scheduled = scheduled
        self._problem = problem
        self._encoding = encoding
        settings = problem.model
        given = settings.length_scale or {}
        lengths = np.array([given.get(axis.parameter.name, np.nan) / axis.span for axis in encoding.axes])
        sample = encoding.from_unit(np.random.default_rng(0).random((100, encoding.dims)))
        self._recipe = Recipe(
            SHAPES[settings.kernel],
            encoding.ordered,
            lengths,
            typical_log_lengths(encoding.ordered, encoding.is_parent, encoding.active(sample).sum(axis=1).mean()),
            settings.signal_variance,
            settings.noise_variance,
            settings.plain,
        )
        self._side_recipe = self._recipe._replace(signal_variance=None, noise_variance=None, bowl=0.0)
        if len(problem.goals) > 1:
            # The ends of a trade-off often lie on the edges.
            self._recipe = self._recipe._replace(knee=GENTLE_KNEE, bowl=self._recipe.bowl / 2)
        is_automatic = settings == ModelOptions(settings.kernel)
        self._is_coarse = is_automatic and all(axis.size and axis.size <= COARSE_SIZE for axis in encoding.axes)
        self._kept: dict[str, tuple[bytes, list[Array]]] = {}

    def objective(
        self, history: History, index: int, limit: int = MODELLED_POINTS, shaken: np.random.Generator | None = None
    ) -> Surrogate:
        """A failed trial counts as the worst result, and a stopped one as no better than the median."""
        y = history.values[:, index].copy()
        good = y[history.ok]
        if history.stopped.any():
            y[history.stopped] = np.fmax(y[history.stopped], np.median(good))
        y[history.failed] = good.max()
        data = Observations(history.x, y, history.sems[:, index])
        rows = history.ok if self._recipe.plain else ~history.pending
        return self._fit(f"objective {index}", self._recipe, data, rows, history, limit, shaken)

    def doubtful_objective(self, history: History, index: int) -> Surrogate:
        """The objective as the acquisition sees it.

        A coarse grid has no digits to polish, and there the mode's overconfidence keeps a search among the neighbours
        of one good point. So each trial gets hyperparameters of its own from around the mode, and a wider spread.
        """
        if not self._is_coarse:
            return self.objective(history, index)
        rng = np.random.default_rng([abs(self._problem.seed), history.ids.max(), index])
        [fit] = self.objective(history, index, shaken=rng)
        return [fit.widened(COARSE_SPREAD)]

    def constraint(self, history: History, index: int) -> Surrogate | None:
        """Of a constraint's excess. None if no trial has measured it."""
        column = history.objectives + index
        data = Observations(history.x, history.values[:, column], history.sems[:, column])
        rows = history.ok & ~np.isnan(data.y)
        return self._fit(f"constraint {index}", self._side_recipe, data, rows, history) if rows.any() else None

    def log_seconds(self, history: History) -> Surrogate | None:
        rows = history.ok & (history.seconds > 0)
        data = Observations(history.x, np.log(np.where(rows, history.seconds, 1)), np.zeros(len(rows)))
        recipe = self._side_recipe._replace(knee=None, plain=False)
        return self._fit("seconds", recipe, data, rows, history) if rows.any() else None

    def _fit(
        self,
        name: str,
        recipe: Recipe,
        data: Observations,
        rows: Array,
        history: History,
        limit: int = MODELLED_POINTS,
        shaken: np.random.Generator | None = None,
    ) -> Surrogate:
        data = data.take(rows)
        merit = history.merit[rows] if len(data.y) > FITTED_POINTS else data.y
        count = _scheduled(len(data.y)) if self._scheduled else len(data.y)
        basis = data.take(slice(count))
        basis = basis.take(_informative_rows(basis.x, merit[:count], self._encoding, FITTED_POINTS))
        key = b"".join(array.tobytes() for array in basis)
        posterior = Posterior(recipe, data.take(_informative_rows(data.x, merit, self._encoding, limit)))
        if self._kept.get(name, (None,))[0] != key:
            rng = np.random.default_rng([abs(self._problem.seed), count])
            sample = self._problem.model.fit == "mcmc"
            fitted = posterior if len(basis.y) == len(data.y) else Posterior(recipe, basis)
            self._kept[name] = key, fit_hyperparameters(fitted, sample, rng)
        shift = 0 if shaken is None else COARSE_SHAKE * shaken.standard_normal(posterior.size)
        return [robust_fit(posterior, theta + shift) for theta in self._kept[name][1]]


def _scheduled(count: int) -> int:
    """How many of the first readings the hyperparameters are fitted to. It depends on the history alone."""
    scheduled = min(count, ALWAYS_REFIT)
    while (following := int(scheduled * REFIT_GROWTH) + 1) <= count:
        scheduled = following
    return scheduled


def _informative_rows(x: Array, merit: Array, encoding: Encoding, limit: int) -> Array | slice:
    """At most `limit` rows: the best, those around the very best, the latest, and an even spread of the rest."""
    if len(x) <= limit:
        return slice(None)
    chosen = np.zeros(len(x), dtype=bool)
    chosen[-limit // 4 :] = True
    for preference in (merit, encoding.squared_distances(x, x[merit.argmin()])):
        order = np.argsort(preference, kind="stable")
        chosen[order[~chosen[order]][: limit // 4]] = True
    rest = np.flatnonzero(~chosen)
    chosen[rest[np.linspace(0, len(rest) - 1, limit - chosen.sum()).astype(int)]] = True
    return np.flatnonzero(chosen)
