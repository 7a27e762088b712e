"""What an earlier search has to say about today's space."""

from dataclasses import replace

from scipy.special import ndtri

from bayesopt_cli.core.earlier import Source
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.model.surrogate import Surrogate
from bayesopt_cli.search.history import HistoryReader
from bayesopt_cli.search.modeller import Modeller
from bayesopt_cli.search.region import Region


class Precedent:
    """Only the order of its results is used, so their scale does not matter."""

    def __init__(self, problem: Problem, region: Region, source: Source) -> None:
        self.source = source
        history = HistoryReader(problem, region).read(source.trials)
        history = history.take(history.ok)
        ranks = history.values.argsort(axis=0).argsort(axis=0)
        history = replace(history, values=ndtri((ranks + 0.5) / max(len(ranks), 1)), sems=0 * history.sems)
        modeller, objectives = Modeller(problem, region.encoding), range(history.objectives * (len(ranks) > 2))
        self.guides: dict[int, Surrogate] = {index: modeller.objective(history, index)[0] for index in objectives}
