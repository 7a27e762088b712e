"""What to run next: a trial again, a new setting in full or at the low level, or a promotion."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from bayesopt_cli.core import ranking
from bayesopt_cli.core.levels import Levels
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.setting import first_of
from bayesopt_cli.core.trial import UNDER_WAY, Origin, Status, Trial
from bayesopt_cli.core.versions import earlier_searches, spent_earlier, standing
from bayesopt_cli.search.schedule import next_stage

if TYPE_CHECKING:
    from bayesopt_cli.search.propose import Proposer


class Planner:
    """A plan is a pure function of its arguments and the problem; what is kept only saves time."""

    def __init__(self, problem: Problem, without: Collection[str] = ()) -> None:
        """`without` names tactics to switch off, as a benchmark does to see what each brings."""
        self._problem, self._without = problem, without

    def plan(
        self, trials: Sequence[Trial], trial_id: int, budget: float | None, seconds_left: float | None = None
    ) -> Trial | ranking.Reason:
        """The trial to start, which is one of `trials` or has the new id; or why there is none.

        `seconds_left` is the time of all workers together, if that is limited.
        """
        budget = None if budget is None else budget - spent_earlier(self._problem, trials)
        sources, trials = earlier_searches(trials), standing(trials)
        problem, levels = self._problem, Levels(self._problem, trials)
        if reason := ranking.goal_reached(problem, trials):
            return reason
        if budget is not None and _is_spent(levels, budget):
            return "budget"
        if waiting := ranking.waiting(trials):
            return waiting[0]._replace(point=problem.space.complete(waiting[0].point))

        horizon = budget or math.inf
        if seconds_left is not None and levels.low and levels.whole_seconds:
            horizon = min(horizon, levels.cost(ranking.begun(trials)) + seconds_left / levels.whole_seconds)
        if not (proposal := self.proposer.propose(levels, trial_id, next_stage(levels, horizon), sources)):
            return "exhausted"
        trial = Trial(trial_id, Status.QUEUED, proposal.point, origin=proposal.origin)
        if proposal.is_screen:
            return levels.lowered(trial)
        if levels.low and (first := first_of(problem, trials, trial.point)):
            # A checkpoint is good only with the seed that it was made with, which may have split the data.
            seed = next(each.seed for each in trials if each.id == first) if problem.resumes else None
            return trial._replace(first=first, origin=Origin.PROMOTED, seed=seed)
        return trial

    def finished(self, trials: Sequence[Trial]) -> ranking.Reason | None:
        """Why the search is over; None while there is more to do, or a result to wait for."""
        budget, trials = self._problem.budget - spent_earlier(self._problem, trials), standing(trials)
        problem, levels = self._problem, Levels(self._problem, trials)
        if reason := ranking.goal_reached(problem, trials):
            return reason
        if any(trial.status in UNDER_WAY for trial in trials):
            return None
        if problem.has_budget and _is_spent(levels, budget):
            return "budget"
        size = math.prod(parameter.size or math.inf for parameter in problem.whole.space.searched if not parameter.when)
        may_be_exhausted = size <= len(trials) or (problem.parameter_constraints and size < math.inf and trials)
        if may_be_exhausted and not ranking.waiting(trials) and self.proposer.is_exhausted(levels):
            return "exhausted"
        return None

    @cached_property
    def proposer(self) -> "Proposer":
        from bayesopt_cli.search.propose import Proposer  # numpy is slow to import
        from bayesopt_cli.search.tactics import Tactic

        return Proposer(self._problem, {*Tactic} - {*map(Tactic, self._without)})


def _is_spent(levels: Levels, budget: float) -> bool:
    """Whether the trial that waits, or else a whole one, no longer fits. A screen is no use unless one follows."""
    price = levels.cost(ranking.waiting(levels.trials)[:1]) or 1
    return levels.cost(ranking.begun(levels.trials)) + price > budget + 1e-6
