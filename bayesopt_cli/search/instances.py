"""From runs on single instances to an estimate, for each setting, of its result over all of them.

    run = level of the instance + spread of the instance * quality of the setting

holds roughly, on a log scale for positive costs. The model of settings takes care of what that leaves over.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.model.arrays import Array
from bayesopt_cli.search.encoding import row_keys
from bayesopt_cli.search.history import History

ROUNDS = 6  # of alternating least squares
QUALITY_SHRINKAGE = 0.5  # in runs
SPREAD_SHRINKAGE = 4
MOST_GAPS = 64  # columns; further instances share them


class _Runs(NamedTuple):
    settings: Array  # (n,), each from 0
    instances: Array
    shape: tuple[int, int]  # how many there are of each

    def take(self, rows: Array) -> "_Runs":
        return _Runs(self.settings[rows], self.instances[rows], self.shape)

    def per_setting(self, values: Array | None = None) -> Array:
        return np.bincount(self.settings, values, self.shape[0])

    def per_instance(self, values: Array | None = None) -> Array:
        return np.bincount(self.instances, values, self.shape[1])


def by_setting(problem: Problem, history: History) -> History:
    """One row for each setting, under the id of its first trial."""
    places: dict[bytes, int] = {}
    settings = np.array([places.setdefault(key, len(places)) for key in row_keys(history.x)], dtype=int)
    firsts = np.unique(settings, return_index=True)[1]
    runs = _Runs(settings, history.instances, (len(firsts), len(problem.instances)))
    merged, ended, missed = history.take(firsts), ~history.pending, history.failed | history.stopped

    columns = np.column_stack([history.values, history.seconds])
    estimates, weights = np.full((len(firsts), columns.shape[1]), np.nan), np.ones(runs.shape[1])
    for column, values in reversed(list(enumerate(columns.T))):  # so that the weights are the first objective's
        if (known := history.ok & ~np.isnan(values)).any():
            values = _with_misses(runs, values, known, missed & (column < history.objectives))
            rule = problem.combine if column < history.objectives else "mean"
            estimates[:, column], weights = _estimates(runs.take(rows := ~np.isnan(values)), values[rows], rule)

    solvable = runs.take(history.ok).per_instance() > 0  # a miss says nothing where every setting has one
    failed = runs.take(history.failed & solvable[runs.instances]).per_setting() > 0
    stopped = (runs.take(history.stopped).per_setting() > 0) & ~failed
    pending = runs.take(ended).per_setting() == 0
    failed |= ~(stopped | pending) & (runs.take(history.ok).per_setting() == 0)
    return replace(
        merged,
        ok=~(failed | stopped | pending),
        stopped=stopped,
        failed=failed,
        pending=pending,
        values=estimates[:, :-1],
        sems=np.zeros_like(merged.sems),
        seconds=estimates[:, -1],
        gaps=_gaps(runs.take(ended), weights),
        runs=history,
    )


def _with_misses(runs: _Runs, values: Array, known: Array, missed: Array) -> Array:
    """A miss counts as the worst result on its instance, or on any. Other runs without a value are NaN."""
    worst = np.full(runs.shape[1], np.nan)
    np.fmax.at(worst, runs.instances[known], values[known])
    worst = np.nan_to_num(worst, nan=values[known].max())
    return np.where(known, values, np.where(missed, np.fmax(values, worst[runs.instances]), np.nan))


def _estimates(runs: _Runs, values: Array, rule: str) -> tuple[Array, Array]:
    """Each setting's combined value, and how much each instance decides about it."""
    sign = 1 if values.min() > 0 else -1 if rule == "geomean" and values.max() < 0 else 0
    scaled = sign * np.log(sign * values) if sign else values
    level, spread = _effects(runs, scaled, np.ones_like(values) if sign else abs(values))

    def expected(quality: Array) -> Array:
        guess = level + spread * quality[:, None]
        return np.asarray(sign * np.exp(np.minimum(sign * guess, 300)) if sign else guess)

    weights = spread * (abs(expected(np.zeros(1))[0]) if sign and rule == "mean" else 1)
    if rule == "worst":
        weights = weights / (1 + np.argsort(np.argsort(-level))) ** 2
    shares = weights[runs.instances]
    with np.errstate(invalid="ignore"):
        qualities = (scaled - level[runs.instances]) / spread[runs.instances]
        quality = runs.per_setting(shares * qualities) / runs.per_setting(shares)
    knots = np.unique(np.nanquantile(quality, np.linspace(0, 1, 17)))
    estimates = np.interp(quality, knots, _combined(expected(knots), rule))
    for setting in np.flatnonzero(runs.per_setting() >= runs.shape[1]):
        own = runs.take(rows := runs.settings == setting)
        if (counts := own.per_instance()).all():
            estimates[setting] = _combined((own.per_instance(values[rows]) / counts)[None], rule)[0]
    return estimates, weights


def _effects(runs: _Runs, values: Array, sizes: Array) -> tuple[Array, Array]:
    """Each instance's level and spread. Until runs show otherwise, its spread is in proportion to `sizes`."""
    counts = runs.per_instance()

    def mean_of(each: Array) -> Array:
        return np.where(counts > 0, runs.per_instance(each) / np.maximum(counts, 1), each.mean())

    usual = mean_of(sizes) + 0.01 * (sizes.mean() or 1)
    level, spread = mean_of(values), usual
    for _ in range(ROUNDS):
        standard = (values - level[runs.instances]) / spread[runs.instances]
        quality = (runs.per_setting(standard) / (runs.per_setting() + QUALITY_SHRINKAGE))[runs.settings]
        level = mean_of(values - spread[runs.instances] * quality)
        squares = ((values - level[runs.instances]) / usual[runs.instances]) ** 2
        if typical := squares.mean():
            spread = usual * np.sqrt(
                (runs.per_instance(squares) / typical + SPREAD_SHRINKAGE) / (counts + SPREAD_SHRINKAGE)
            )
    return level, spread


def _combined(costs: Array, rule: str) -> Array:
    """Of each row."""
    if rule == "geomean" and (np.all(costs > 0) or np.all(costs < 0)):
        return np.asarray(np.sign(costs[:, 0]) * np.exp(np.log(abs(costs)).mean(axis=1)))
    return np.asarray(
        costs.max(axis=1) if rule == "worst" else np.median(costs, axis=1) if rule == "median" else costs.mean(axis=1)
    )


def _gaps(runs: _Runs, weights: Array) -> Array:
    """Each instance's weight in each setting's estimate, less its weight in the whole: 0 once all have run."""
    count, width = runs.shape[0], min(runs.shape[1], MOST_GAPS)
    cells = np.unique(runs.settings * runs.shape[1] + runs.instances)
    settings, instances = np.divmod(cells, runs.shape[1])
    held = np.bincount(settings * width + instances % width, weights[instances], count * width).reshape(count, width)
    whole = np.bincount(np.arange(len(weights)) % width, weights) / weights.sum()
    gaps = held / np.maximum(held.sum(axis=1, keepdims=True), 1e-300) - whole
    gaps[np.bincount(settings, minlength=count) == runs.shape[1]] = 0
    return np.asarray(gaps)
