"""Everything that `explain` says."""

import numpy as np

from bayesopt_cli.search.guided import one_thread
from bayesopt_cli.search.insight.advice import advise
from bayesopt_cli.search.insight.description import describe
from bayesopt_cli.search.insight.failures import failing_region
from bayesopt_cli.search.insight.findings import Advice, AllEqual, AllFailed, Explanation, TooFew
from bayesopt_cli.search.insight.model import Model

FEWEST_TO_DESCRIBE = 3
FEWEST_TO_TRUST = 10
RESULTS_PER_PARAMETER = 2


def explain(model: Model) -> Explanation:
    history, every_point = model.history, model.region.listed
    needed = max(FEWEST_TO_TRUST, RESULTS_PER_PARAMETER * model.encoding.dims)
    can_grow = every_point is None or len(history.tried) < len(every_point)
    advice: list[Advice] = [TooFew(model.results, needed)] if model.results < needed and can_grow else []
    if model.failures and not model.results:
        advice.insert(0, AllFailed(len(model.failures), model.failures[-1].note))
    descriptions = {}
    with one_thread():
        if model.results >= FEWEST_TO_DESCRIBE and model.encoding.dims:
            for index, (name, sign) in enumerate(model.config.objectives):
                costs = history.values[history.ok, index]
                if np.ptp(costs):
                    descriptions[name] = describe(model, index)
                else:
                    advice.append(AllEqual(name, sign * float(costs[0])))
        if region := failing_region(model):
            advice.append(region)
        if descriptions and model.results >= needed:
            advice += advise(model, descriptions)
    return Explanation(model.results, descriptions, advice or ([] if descriptions else [TooFew(model.results, needed)]))
