"""A fitted model for each quantity that the search cares about. Only here is the kind of model named."""

from collections.abc import Sequence

import numpy as np

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.model.arrays import Array, Observations
from bayesopt_cli.model.fitting import ProcessLearner
from bayesopt_cli.model.hyperparameters import LARGE_OFFSET, TREND, Recipe, typical_log_lengths
from bayesopt_cli.model.kernels import SHAPES
from bayesopt_cli.model.surrogate import Guide, Learner, Mixture, Surrogate
from bayesopt_cli.search.encoding import Encoding
from bayesopt_cli.search.history import History

ALWAYS_REFIT = 60  # readings; beyond that, only after they have grown by a share
REFIT_GROWTH = 1.06
FITTED_POINTS = 200
MODELLED_POINTS = 400
ROUGHLY_FITTED, ROUGHLY_MODELLED = 60, 200


class Modeller:
    """Chooses the readings that each quantity's learner gets."""

    def __init__(self, problem: Problem, encoding: Encoding, scheduled: bool = True, warped: bool = True) -> None:
        """Not `scheduled`: the histories that it gets do not grow one from another, so each is fitted whole.

        Not `warped`: differences among an objective's poor results count as much as those among its good ones.
        """
        self._problem, self._encoding, self._scheduled = problem, encoding, scheduled
        self._learners = _learners(problem, encoding, warped)

    def objective(
        self, history: History, index: int, limit: int = MODELLED_POINTS, perturbed: bool = False, draw: int = 0
    ) -> Mixture:
        """A failed trial counts as the worst result, and a stopped one as no better than the median.

        Each `draw` is `perturbed` in another way.
        """
        y = history.values[:, index].copy()
        good = y[history.ok]
        if history.stopped.any():
            y[history.stopped] = np.fmax(y[history.stopped], np.median(good))
        y[history.failed] = good.max()
        data = Observations(history.x, y, history.sems[:, index])
        rows = history.ok if self._problem.model.plain else ~history.pending
        perturb = [self._problem.seed, history.ids.max() + draw, index] if perturbed else None
        return self._fit(self._learners[index], data, rows, history, limit, perturb, history.guides.get(index, ()))

    def constraints(self, history: History) -> list[Mixture]:
        """Of the excess of each constraint on metrics that a trial has measured."""
        guides, history, mixtures = history.guides, history.constrained or history, []
        for column in range(history.objectives, history.values.shape[1]):
            data = Observations(history.x, history.values[:, column], history.sems[:, column])
            if (rows := history.ok & ~np.isnan(data.y)).any():
                mixtures.append(self._fit(self._learners[column], data, rows, history, guides=guides.get(column, ())))
        return mixtures

    def log_seconds(self, history: History) -> Mixture | None:
        rows = history.ok & (history.seconds > 0)
        data = Observations(history.x, np.log(np.where(rows, history.seconds, 1)), np.zeros(len(rows)))
        return self._fit(self._learners[-1], data, rows, history) if rows.any() else None

    def _fit(
        self,
        learner: Learner,
        data: Observations,
        rows: Array,
        history: History,
        limit: int = MODELLED_POINTS,
        perturb: list[int] | None = None,
        guides: Sequence[Guide] = (),
    ) -> Mixture:
        data = data.take(rows)
        merit = history.merit[rows] if len(data.y) > FITTED_POINTS else data.y
        count = _scheduled(len(data.y)) if self._scheduled else len(data.y)
        basis = data.take(slice(count))
        basis = basis.take(_informative_rows(basis.x, merit[:count], self._encoding, FITTED_POINTS))
        data = data.take(_informative_rows(data.x, merit, self._encoding, limit))
        return learner.fit(data, basis, guides, [self._problem.seed, count], perturb)


def rough_model(problem: Problem, x: Array, scores: Array, ordered: int) -> Surrogate:
    """Of an earlier search's normal scores. There may be many such, so it gets fewer points."""
    data, dims = Observations(x, scores, np.zeros(len(x))), x.shape[1]
    lengths = typical_log_lengths(ordered, np.zeros(dims), dims)
    recipe = Recipe(SHAPES[problem.model.kernel], ordered, np.full(dims, np.nan), lengths, offset=None)
    data, basis = (data.take(_spread_rows(scores, limit)) for limit in (ROUGHLY_MODELLED, ROUGHLY_FITTED))
    return ProcessLearner(recipe, sample=False).fit(data, basis, (), [problem.seed], None)[0]


def _spread_rows(merit: Array, limit: int) -> Array:
    """At most `limit` rows: the best, and others from every rank."""
    order = np.argsort(merit, kind="stable")
    if len(order) <= limit:
        return order
    best, rest = order[: limit // 4], order[limit // 4 :]
    return np.concatenate([best, rest[np.linspace(0, len(rest) - 1, limit - len(best)).astype(int)]])


def _learners(problem: Problem, encoding: Encoding, warped: bool) -> list[Learner]:
    """For each objective, each constraint on metrics, and the log duration."""
    options, given = problem.model, problem.model.length_scale or {}
    sample = encoding.from_unit(np.random.default_rng(0).random((100, encoding.dims)))
    side = Recipe(
        SHAPES[options.kernel],
        encoding.ordered,
        np.array([given.get(axis.parameter.name, np.nan) / axis.span for axis in encoding.axes]),
        typical_log_lengths(encoding.ordered, encoding.is_parent, encoding.active(sample).sum(axis=1).mean()),
        plain=options.plain,
        trend=0.0,
    )
    main = side._replace(signal_variance=options.signal_variance, noise_variance=options.noise_variance, trend=TREND)
    if len(problem.goals) > 1:
        main = main._replace(offset=LARGE_OFFSET, trend=TREND / 2)  # the ends of a trade-off often lie on the edges
    if not warped:
        main = main._replace(offset=None)
    recipes = [main] * len(problem.goals) + [side] * len(problem.metric_constraints)
    return [ProcessLearner(each, options.fit == "mcmc") for each in (*recipes, side._replace(offset=None, plain=False))]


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
