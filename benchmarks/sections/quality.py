"""How good a result the default search finds in a given number of trials."""

from statistics import median

from benchmarks.comparison import contest, standings
from benchmarks.options import ROOT, Options
from benchmarks.problems.digits import digits
from benchmarks.problems.functions import BRANIN, HARTMANN3, HARTMANN6, ackley, levy, rosenbrock
from benchmarks.problems.plain import borehole, moved
from benchmarks.table import Table
from benchmarks.tuners import GP, RANDOM, TPE

PLOT = ROOT / "docs" / "images" / "regret.svg"
FAMILIES = [
    moved(BRANIN, 30),
    moved(rosenbrock(4), 50),
    moved(ackley(5), 50),
    moved(HARTMANN6, 50),
    moved(levy(10), 60),
    borehole,
    moved(HARTMANN3, 40, among=100),
    digits,
]


def quality(options: Options) -> Table:
    contests = [contest(family, [GP, TPE, RANDOM], options) for family in FAMILIES]
    if options.write:
        from benchmarks.plot import draw  # only this needs matplotlib

        draw(contests, PLOT)
    return standings(contests)


def long_searches(options: Options) -> Table:
    marks = options.size([100, 200, 400, 800], [2, 4])
    few = options._replace(seeds=options.seeds[:3])
    result = contest(moved(rosenbrock(10), marks[-1]), [RANDOM], few)
    rows = [
        [f"{tuner}, {result.name}", *(median(curve[mark - 1] for curve in curves) for mark in marks)]
        for tuner, curves in result.curves.items()
    ]
    return Table(["Regret after", *(f"{mark} trials" for mark in marks)], rows)
