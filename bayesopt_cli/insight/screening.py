"""How well the low level has predicted whole trials, in words."""

from collections.abc import Iterator
from itertools import combinations

from bayesopt_cli.core.figures import figure
from bayesopt_cli.core.levels import Levels
from bayesopt_cli.insight.findings import Advice
from bayesopt_cli.search.foresight import foresight
from bayesopt_cli.search.schedule import DEAREST

FEWEST_PAIRS = 3  # one pair keeps its order by chance half the time


def how_levels_predict(levels: Levels) -> Iterator[Advice]:
    if levels.low is None:
        return
    problem, name = levels.problem, levels.problem.space.fidelity
    where = f"{name} = {figure(levels.low)}" if name else f"step {levels.low:g}"
    if (price := levels.price(levels.low)) > DEAREST:
        text = f"A trial at {where} costs {price:.0%} of a whole one, which saves too little, so settings run in full."
        yield Advice("screening", text, [name] if name else [])
    for goal in problem.goals:
        found = foresight(levels, goal)
        signs = [(a[0] - b[0]) * (a[1] - b[1]) for a, b in combinations(found.pairs, 2)]
        if (pairs := sum(sign != 0 for sign in signs)) >= FEWEST_PAIRS:
            text = (
                f"Of the {len(found.pairs)} settings that ran both at {where} and in full, {goal.name} kept its order "
                f"in {sum(sign > 0 for sign in signs)} of {pairs} pairs."
            )
        else:
            text = f"Too few settings have run both at {where} and in full to tell how well it predicts {goal.name}."
        if found.is_overtaken:
            text += " The best one had looked poor there, so the search has gone over to whole trials."
        elif found.is_unsettled:
            text += " Curves gain more after it than they differ by in the end, so the search runs whole trials."
        elif found.is_reversed:
            text += " The leader there got much worse in full, so the search has gone over to whole trials."
        elif pairs >= FEWEST_PAIRS:
            text += " The best one had looked good there too, so the search relies on screening."
        yield Advice("screening", text, [name] if name else [])
