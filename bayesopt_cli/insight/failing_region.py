"""Whether the failed trials gather in a region that one or two conditions describe."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from bayesopt_cli.insight.analysis import Analysis
from bayesopt_cli.insight.findings import Advice
from bayesopt_cli.model.arrays import Array

FEWEST_FAILURES = 3
CHANCE = 0.02  # that failures at random would gather as much anywhere
MOST_CUTS = 64  # for each parameter

Condition = tuple[str, str, str]  # a parameter, a relation and a value


class _Cut(NamedTuple):
    log_chance: float
    inside: Array  # (n,)
    condition: Condition


def failing_region(model: Analysis) -> Advice | None:
    failed = model.history.failed
    if failed.sum() < FEWEST_FAILURES or failed.all() or not model.encoding.dims:
        return None
    # Each condition is the best of this many, and must be that much less likely to be chance.
    price = math.log(2 * model.encoding.dims * min(failed.sum(), MOST_CUTS))
    cuts = [_best_cut(model, np.ones(len(failed), dtype=bool))]
    second = _best_cut(model, cuts[0].inside)
    if second.log_chance + price < cuts[0].log_chance:
        cuts.append(second)
    log_chance, inside, _ = cuts[-1]
    if log_chance + price * len(cuts) > math.log(CHANCE) or failed[inside].mean() < 0.5:
        return None
    where = " and ".join(" ".join(cut.condition) for cut in cuts)
    there, elsewhere = (f"{failed[mask].sum()} of {mask.sum()}" for mask in (inside, ~inside))
    text = f"Trials fail where {where}: {there} there, and {elsewhere} elsewhere."
    fix = "Fix the cause, or keep the search out with a narrower range or a constraint."
    return Advice("failing_region", f"{text} {fix}", list(dict.fromkeys(cut.condition[0] for cut in cuts)))


def _best_cut(model: Analysis, within: Array) -> _Cut:
    failed = model.history.failed
    best = _Cut(math.inf, within, ("", "=", ""))
    for conditions, masks in _candidates(model, within & failed):
        masks &= within
        chances = _log_chance(len(failed), failed.sum(), masks.sum(axis=1), masks[:, failed].sum(axis=1))
        if chances.min() < best.log_chance:
            best = _Cut(float(chances.min()), masks[chances.argmin()], conditions[chances.argmin()])
    return best


def _candidates(model: Analysis, failed: Array) -> Iterator[tuple[list[Condition], Array]]:
    """Conditions at the values of the `failed` trials, and the trials that meet each, (conditions, n)."""
    for column, axis in enumerate(model.encoding.axes):
        positions, active, name = model.history.x[:, column], model.active[:, column], axis.parameter.name
        rows = np.flatnonzero(failed & active)
        _, firsts, counts = np.unique(positions[rows], return_index=True, return_counts=True)
        spread = np.linspace(0, len(firsts) - 1, min(len(firsts), MOST_CUTS)).astype(int)
        rows = rows[firsts[np.argsort(-counts, kind="stable")[:MOST_CUTS] if axis.is_label else spread]]
        if len(rows):
            values, edges = [model.trials[row].point[name] for row in rows], positions[rows, None]
            if axis.size is not None:
                yield [(name, "=", value) for value in values], active & (positions == edges)
            if not axis.is_label:
                yield [(name, ">=", value) for value in values], active & (positions >= edges)
                yield [(name, "<=", value) for value in values], active & (positions <= edges)


def _log_chance(trials: int, failures: int, inside: Array, failed_inside: Array) -> Array:
    """Of so many failures inside, if they fell at random: the first term of Fisher's exact test."""
    ways = _log_choose(inside, failed_inside) + _log_choose(trials - inside, failures - failed_inside)
    return np.where(failed_inside * trials > failures * inside, ways - _log_choose(trials, failures), 0.0)


def _log_choose(count: Array | int, chosen: Array | int) -> Array:
    return np.asarray(gammaln(count + 1) - gammaln(chosen + 1) - gammaln(count - chosen + 1))
