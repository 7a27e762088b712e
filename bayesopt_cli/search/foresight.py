"""How well the low level has foretold the results of whole trials."""

import math
from collections.abc import Hashable, Sequence
from statistics import median
from typing import NamedTuple

from bayesopt_cli.core.goal import Goal
from bayesopt_cli.core.levels import Level, Levels
from bayesopt_cli.core.trial import Status

FEWEST_SCREENS, FIRST_SCREENS = 5, 10  # to tell how far apart settings lie at the low level
MISJUDGED = 0.5  # of the way from the best screen to the median of the first ones
RIVALS = 2  # whole trials that a setting must beat to make up for having got worse
UNSETTLED = 1.5  # times the spread of the final results

Pairs = Sequence[tuple[float, float]]  # the cost at the low level and in full, of each setting that has both


class Foresight(NamedTuple):
    pairs: Pairs
    is_overtaken: bool  # the best whole trial looked far worse at the low level than one that it went on to beat
    is_unsettled: bool  # curves gain more after the low level than they differ by in the end, so it shows only speed
    is_reversed: bool  # the favourite ended far worse than it had been at the low level, and has not held its lead
    has_new_leader: bool  # the best setting at the low level has no whole result

    @property
    def misleads(self) -> bool:
        return self.is_overtaken or self.is_unsettled or self.is_reversed


def foresight(levels: Levels, goal: Goal) -> Foresight:
    low, high = _costs(levels, levels.low, goal), _costs(levels, None, goal)
    pairs, screens = [(low[setting], cost) for setting, cost in high.items() if setting in low], list(low.values())
    is_overtaken = is_unsettled = is_reversed = False
    spread = median(screens[:FIRST_SCREENS]) - min(screens) if len(screens) >= FEWEST_SCREENS else 0
    if pairs and len(levels.problem.goals) == 1:
        early, final = min(pairs)
        # An objective such as time grows with the level for every setting, and then the favourite still wins.
        rivals = [cost for setting, cost in high.items() if (low.get(setting), cost) != (early, final)][:RIVALS]
        is_reversed = final - early > spread > 0 and (len(rivals) < RIVALS or min(rivals) < final)
    if len(pairs) > 1:
        winner, favourite = min(pairs, key=lambda pair: pair[::-1]), min(pairs)
        is_overtaken = winner[0] - favourite[0] > MISJUDGED * spread > 0
        later_gain, worst = median(early - final for early, final in pairs), max(final for _, final in pairs)
        is_unsettled = levels.problem.early_stop and later_gain > UNSETTLED * (worst - winner[1])
    has_new_leader = bool(low) and min(low, key=low.__getitem__) not in high
    return Foresight(pairs, is_overtaken, is_unsettled, is_reversed, has_new_leader)


def _costs(levels: Levels, level: Level, goal: Goal) -> dict[Hashable, float]:
    seen = (levels.seen_at(level, trial) for trial in levels.trials)
    costs = ((trial, goal.cost_of(trial)) for trial in seen if trial and trial.status == Status.OK)
    return {
        levels.problem.space.key(t.point | levels.problem.top): cost
        for t, cost in costs
        if cost is not None and not math.isnan(cost)
    }
