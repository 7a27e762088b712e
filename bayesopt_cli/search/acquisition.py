"""How much a trial at a point is worth, as a logarithm.

Expected Improvement (of the hypervolume, with several objectives)
times the probability of meeting each constraint on metrics
times the user's prior, to a fading power
divided by the expected duration, with `per_second`
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.model.arrays import Array, Score
from bayesopt_cli.model.gp import GaussianProcess
from bayesopt_cli.model.hyperparameters import Fit
from bayesopt_cli.search.design import prior_beliefs
from bayesopt_cli.search.encoding import Encoding, row_keys
from bayesopt_cli.search.history import History
from bayesopt_cli.search.improvement import Frontier, log_expected_improvement, log_probability_below, undominated
from bayesopt_cli.search.modeller import Modeller, Surrogate

MOST_PENDING = 256
PRIOR_STRENGTH = 5.0  # the prior's power is this over the number of results
FRONT_POINTS = {2: 400, 3: 150, 4: 60}  # by number of objectives; the boxes grow faster than the front
REFERENCE_MARGIN = 0.1


def build_acquisition(
    problem: Problem, encoding: Encoding, modeller: Modeller, history: History, with_priors: bool = True
) -> tuple[Score, Array]:
    """The score to maximize, and the observed points (best first) around which its peaks are likely to be."""
    pending = history.x[history.pending][-MOST_PENDING:]
    objectives = [modeller.doubtful_objective(history, index) for index in range(history.objectives)]
    constraints = [modeller.constraint(history, index) for index in range(len(problem.metric_constraints))]
    terms = [_averaged([_feasibility(fit, pending) for fit in fits]) for fits in constraints if fits]

    contenders = history.feasible
    if problem.metric_constraints and not contenders.any():
        # Nothing to improve on yet: look for any feasible point, starting from the nearest misses.
        misses = np.where(history.ok[:, None], history.values[:, history.objectives :], np.nan)
        leaders = history.x[np.argsort(misses.argsort(axis=0).argsort(axis=0).max(axis=1), kind="stable")]
    else:
        hopeful = np.ones(len(pending), dtype=bool)
        for term in terms if len(pending) else ():
            hopeful &= term(pending, False)[0] > np.log(0.5)
        gain, leaders = _improvement(objectives, history.x[contenders], pending, hopeful, turn=int(history.ids.max()))
        terms.append(gain)

    if problem.acquisition.per_second and (seconds := modeller.log_seconds(history)):
        terms.append(_averaged([_cheapness(fit) for fit in seconds]))
    if with_priors and any(parameter.prior for parameter in problem.space.searched):
        terms.append(_belief(encoding, PRIOR_STRENGTH / (~history.pending).sum()))
    return _product(terms), leaders


def _improvement(
    objectives: Sequence[Surrogate], contenders: Array, pending: Array, hopeful: Array, turn: int
) -> tuple[Score, Array]:
    """Log EI over the `contenders` and the `hopeful` ones of the pending points; and the contenders, best first."""
    modelled = objectives[0][0].process.x
    if len(contenders) > len(modelled):
        keys = set(row_keys(modelled))
        contenders = contenders[[key in keys for key in row_keys(contenders)]]
    rivals = np.concatenate([contenders, pending[hopeful]])
    scores = []
    for draw in range(max(map(len, objectives))):
        processes = [_believing(fits[draw % len(fits)], pending) for fits in objectives]
        if len(rivals):
            # The posterior mean, not the reading: a lucky trial must not raise the bar.
            values = np.column_stack([process.mean(rivals) for process in processes])
        else:
            values = np.array([[process.y.max() for process in processes]])
        scores.append(
            _single_gain(processes[0], values.min())
            if len(processes) == 1
            else _joint_gain(processes, values, fill_in=turn % 2 == 1)
        )
    values = values[: len(contenders)]
    order = np.argsort(values[:, 0], kind="stable") if len(objectives) == 1 else undominated(values)
    return _averaged(scores), contenders[order]


def _believing(fit: Fit, pending: Array) -> GaussianProcess:
    """The process as if each pending trial had returned what is expected of it: the kriging believer."""
    if not len(pending):
        return fit.process
    return fit.process.condition(pending, fit.process.mean(pending), np.full(len(pending), 1e-8))


def _through(process: GaussianProcess, rule: Callable[[Array, Array], tuple[Array, Array, Array]]) -> Score:
    """A score from a rule that gives a value and its two slopes for a mean and an sd."""

    def score(x: Array, with_gradient: bool) -> tuple[Array, Any]:
        prediction = process.predict(x, with_gradient)
        value, by_mean, by_sd = rule(prediction.mean, prediction.sd)
        return value, prediction.gradient(by_mean, by_sd) if with_gradient else None

    return score


def _single_gain(process: GaussianProcess, best: float) -> Score:
    return _through(process, lambda mean, sd: log_expected_improvement(mean, sd, best))


def _joint_gain(processes: Sequence[GaussianProcess], values: Array, fill_in: bool) -> Score:
    front = values[undominated(values)]
    best, worst = front.min(axis=0), front.max(axis=0)
    front = front[np.linspace(0, len(front) - 1, min(len(front), FRONT_POINTS[len(processes)])).astype(int)]
    if fill_in and len(front) > 1:
        # Fill in between the front's ends. Otherwise a hair's gain at an end, times a vast area, nearly always wins.
        frontier = Frontier(front, worst + REFERENCE_MARGIN * np.maximum(worst - best, 1), floor=best - 1e-9)
    else:
        # Reach beyond the worst result: the front found so far may be a local one.
        frontier = Frontier(front, np.maximum(worst, [process.y.max() for process in processes]) + 2 * REFERENCE_MARGIN)

    def score(x: Array, with_gradient: bool) -> tuple[Array, Any]:
        predictions = [process.predict(x, with_gradient) for process in processes]
        means, sds, gradients = zip(*predictions, strict=True)
        value, slopes = frontier.log_expected_gain(means, sds, with_gradient)
        return value, sum(gradient(*pair) for gradient, pair in zip(gradients, slopes, strict=False))

    return score


def _feasibility(fit: Fit, pending: Array) -> Score:
    limit = float(fit.warp.apply(np.zeros(1))[0])
    return _through(_believing(fit, pending), lambda mean, sd: log_probability_below(mean, sd, limit))


def _cheapness(fit: Fit) -> Score:
    scale = fit.warp.scale
    return _through(fit.process, lambda mean, sd: (-scale * mean, np.full(len(mean), -scale), np.zeros(len(mean))))


def _belief(encoding: Encoding, power: float) -> Score:
    """Hvarfner and others (2022), with Cauchy's heavy tails, so that evidence soon outweighs a wrong prior."""
    means, sds = prior_beliefs(encoding)

    def score(x: Array, with_gradient: bool) -> tuple[Array, Any]:
        z = (x[:, : encoding.ordered] - means) / sds * encoding.active(x)[:, : encoding.ordered]
        return -power * np.log1p(z**2).sum(axis=1), -2 * power * z / (sds * (1 + z**2))

    return score


def _product(terms: Sequence[Score]) -> Score:
    if len(terms) == 1:
        return terms[0]

    def score(x: Array, with_gradient: bool) -> tuple[Array, Any]:
        parts = [term(x, with_gradient) for term in terms]
        total = sum((value for value, _ in parts), np.zeros(len(x)))
        return total, sum(gradient for _, gradient in parts) if with_gradient else None

    return score


def _averaged(draws: Sequence[Score]) -> Score:
    """The logarithm of the mean, over draws of the hyperparameters."""
    if len(draws) == 1:
        return draws[0]

    def score(x: Array, with_gradient: bool) -> tuple[Array, Any]:
        values, gradients = zip(*(draw(x, with_gradient) for draw in draws), strict=True)
        total = np.logaddexp.reduce(values)
        gradient = np.einsum("sm,smd->md", np.exp(values - total), gradients) if with_gradient else None
        return total - np.log(len(draws)), gradient

    return score
