"""What to run next: a trial again, or a new setting."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from bayesopt_cli.core import ranking
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.trial import UNDER_WAY, Status, Trial

if TYPE_CHECKING:
    from bayesopt_cli.search.propose import Proposer


class Planner:
    """A plan is a pure function of the problem, the history and the next id; what is kept only saves time."""

    def __init__(self, problem: Problem, without: Collection[str] = ()) -> None:
        """`without` names tactics to switch off, as a benchmark does to see what each brings."""
        self._problem, self._without = problem, without

    def plan(self, trials: Sequence[Trial], trial_id: int, budget: int | None) -> Trial | ranking.Reason:
        """The trial to start, which is one of `trials` or has the new id; or why there is none."""
        if reason := ranking.goal_reached(self._problem, trials):
            return reason
        if budget is not None and ranking.begun(trials) >= budget:
            return "budget"
        if waiting := ranking.waiting(trials):
            return waiting[0]._replace(point=self._problem.space.complete(waiting[0].point))
        if proposal := self.proposer.propose(trials, trial_id):
            return Trial(trial_id, Status.QUEUED, proposal.point, origin=proposal.origin)
        return "exhausted"

    def finished(self, trials: Sequence[Trial]) -> ranking.Reason | None:
        """Why the search is over; None while there is more to do, or a result to wait for."""
        problem = self._problem
        if reason := ranking.goal_reached(problem, trials):
            return reason
        if any(trial.status in UNDER_WAY for trial in trials):
            return None
        if problem.has_budget and ranking.begun(trials) >= problem.budget:
            return "budget"
        size = math.prod(parameter.size or math.inf for parameter in problem.space.searched if not parameter.when)
        may_be_exhausted = size <= len(trials) or (problem.parameter_constraints and size < math.inf and trials)
        if may_be_exhausted and not ranking.waiting(trials) and self.proposer.is_exhausted(trials):
            return "exhausted"
        return None

    @cached_property
    def proposer(self) -> "Proposer":
        from bayesopt_cli.search.propose import Proposer  # numpy is slow to import
        from bayesopt_cli.search.tactics import Tactic

        return Proposer(self._problem, {*Tactic} - {*map(Tactic, self._without)})
