"""Everything that `explain` says."""

import numpy as np

from bayesopt_cli.insight.advice import advise
from bayesopt_cli.insight.analysis import Analysis
from bayesopt_cli.insight.description import describe
from bayesopt_cli.insight.failing_region import failing_region
from bayesopt_cli.insight.findings import Advice, AllEqual, AllFailed, Explanation, TooFew
from bayesopt_cli.model.threads import one_thread

FEWEST_TO_DESCRIBE = 3
FEWEST_TO_TRUST = 10
RESULTS_PER_PARAMETER = 2


def explain(model: Analysis) -> Explanation:
    history, every_point = model.history, model.region.listed
    needed = max(FEWEST_TO_TRUST, RESULTS_PER_PARAMETER * model.encoding.dims)
    can_grow = every_point is None or len(history.tried) < len(every_point)
    advice: list[Advice] = [TooFew(model.results, needed)] if model.results < needed and can_grow else []
    if model.failures and not model.results:
        advice.insert(0, AllFailed(len(model.failures), model.failures[-1].note))
    descriptions = {}
    with one_thread():
        if model.results >= FEWEST_TO_DESCRIBE and model.encoding.dims:
            for index, goal in enumerate(model.problem.goals):
                costs = history.values[history.ok, index]
                if np.ptp(costs):
                    descriptions[goal.name] = describe(model, index)
                else:
                    advice.append(AllEqual(goal.name, goal.value(float(costs[0]))))
        if region := failing_region(model):
            advice.append(region)
        if descriptions and model.results >= needed:
            advice += advise(model, descriptions)
    return Explanation(model.results, descriptions, advice or ([] if descriptions else [TooFew(model.results, needed)]))
