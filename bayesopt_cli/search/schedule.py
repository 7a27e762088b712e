"""Whether the next trial screens a setting at the low level, or runs one in full.

In a search that is improving, most settings lead for a while, so finishing each leader at once would waste the budget.
"""

import math
from enum import Enum, auto

from bayesopt_cli.core import ranking
from bayesopt_cli.core.levels import SHORTEST_TIMED, Levels
from bayesopt_cli.core.trial import Status
from bayesopt_cli.search.foresight import foresight

SCREENS = 6  # for each parameter, in a round
ROUND = 15  # whole trials' worth of work
MOST_SCREENING = 0.6  # of the budget
LAST_SCREENING = 0.8  # of the budget: the rest is for finishing the leaders
PROMOTED_SHARE = 0.3  # of the work while screening, so that a search can be stopped at any time
SHORT_SCREEN = 60  # seconds; it may be mostly start-up, which only a whole trial shows, so the first one comes early
FIRST_CURVES = 2  # run to their end before any is cut short
DEAREST = 0.6  # a level that costs more than this saves too little


class Stage(Enum):
    WHOLE = auto()  # a whole trial, chosen from whole trials alone
    SCREEN = auto()  # a new setting at the low level
    PROMOTE = auto()  # a screened setting in full
    GUIDED = auto()  # a whole trial, chosen with the low level's help


def next_stage(levels: Levels, horizon: float = math.inf) -> Stage:
    """`horizon` is the work, in whole trials, at which the search is expected to end."""
    problem = levels.problem
    if levels.low is None or any(foresight(levels, goal).misleads for goal in problem.goals):
        return Stage.WHOLE
    begun = ranking.begun(levels.trials)
    screens, whole = ([t for t in begun if (levels.of(t) is None) == is_whole] for is_whole in (False, True))
    if problem.early_stop and sum(trial.status != Status.OK or bool(trial.steps) for trial in whole) < FIRST_CURVES:
        return Stage.WHOLE

    spent, screening, price = levels.cost(begun), levels.cost(screens), levels.price(levels.low)
    has_model = problem.method == "bayes"
    quota = SCREENS * len(problem.whole.space.searched) * max(spent / ROUND, 1) if has_model else math.inf
    has_room = screening < MOST_SCREENING * horizon and spent + price <= min(LAST_SCREENING * horizon, horizon - 1)
    if len(screens) < quota and has_room and price <= DEAREST:
        promoted = sum(trial.first is not None for trial in whole) + 1
        is_due = promoted <= PROMOTED_SHARE * (screening + promoted)
        if not whole and SHORTEST_TIMED <= price * (levels.whole_seconds or 0) <= SHORT_SCREEN:
            is_due = screening > 1 - 1e-6
        return Stage.PROMOTE if is_due else Stage.SCREEN
    if not has_model or (screens and begun[-1] is screens[-1] and foresight(levels, problem.goals[0]).has_new_leader):
        return Stage.PROMOTE
    # Every other whole trial ignores the low level, or nothing would show that it misleads.
    return Stage.GUIDED if len(whole) % 2 == 0 or spent + 2 > horizon else Stage.WHOLE
