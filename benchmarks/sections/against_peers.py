"""Conditions, constraints and several objectives, beside the tuners that offer them."""

from benchmarks.comparison import Contest, contest, standings
from benchmarks.options import Options
from benchmarks.problems import conditional, constrained, fronts
from benchmarks.table import Table
from benchmarks.tuners import GP, NSGA, RANDOM, TPE


def conditions(options: Options) -> Table:
    families = [conditional.four_functions, conditional.regressors]
    return standings([contest(family, [TPE, RANDOM], options) for family in families])


def boundary(options: Options) -> Table:
    families = [constrained.shared_budget, constrained.ball, constrained.model_size]
    return standings([contest(family, [GP, TPE, RANDOM], options) for family in families])


def constraints(options: Options) -> Table:
    families = [constrained.gramacy, constrained.gardner, constrained.spring]
    return standings([contest(family, [GP, TPE, RANDOM], options) for family in families])


def objectives(options: Options) -> Table:
    def gaps(front: fronts.Front) -> Contest:
        return contest(
            front.family, [GP, NSGA, RANDOM], options, lambda _, found: [front.gap([o.metrics for o in found])]
        )

    return standings([gaps(f) for f in (fronts.BRANIN_CURRIN, fronts.ZDT1, fronts.dtlz2(3, 35), fronts.dtlz2(4, 30))])
