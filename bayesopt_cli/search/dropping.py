"""With instances: when a setting has lost to the best, so that no more work goes into it."""

from functools import lru_cache
from statistics import fmean, median
from weakref import WeakKeyDictionary

from bayesopt_cli.core import ranking
from bayesopt_cli.core.goal import Goal
from bayesopt_cli.core.noise import lead
from bayesopt_cli.core.setting import Setting, Settings
from bayesopt_cli.core.student import mean_interval
from bayesopt_cli.core.trial import SECONDS_METRIC, Trial

FEWEST_TO_DROP = 3  # instances
DROPPING_RISK = 0.1
UNEVEN = 3  # times the median instance's size; below that, size says little about weight
CUTOFF = 4  # times the best setting's seconds on the instance
CUTOFF_MARGIN = 1.0  # seconds

_VERDICTS: WeakKeyDictionary[Setting, tuple[Setting | None, bool]] = WeakKeyDictionary()  # and against which best


def cutoff(settings: Settings, trial: Trial) -> float | None:
    """Where time is the objective: the seconds after which a run on an instance has put its setting out of the race."""
    if not trial.instance or trial.extra or settings.problem.goals != (Goal(SECONDS_METRIC, "minimize"),):
        return None
    for summary in ranking.best_of(settings):
        best = settings.at(summary.point)
        is_rival = all(trial.point != each.point for each in (best, settings.defaults) if each)
        if best and is_rival and (run := best.solved.get(trial.instance)):
            return CUTOFF * (run.seconds or 0) + (summary.seconds or 0) + CUTOFF_MARGIN
    return None


def is_beaten(setting: Setting, best: Setting | None) -> bool:
    """By the best, on the instances that both have run."""
    if setting not in _VERDICTS or _VERDICTS[setting][0] is not best:
        _VERDICTS[setting] = None if best is setting else best, _is_beaten(setting, best)
    return _VERDICTS[setting][1]


def _is_beaten(setting: Setting, best: Setting | None) -> bool:
    if best is None:
        return len(setting.missed) > len(setting.solved)
    if len(setting.missed) > len(best.missed) or setting.missed.keys() - best.missed.keys():
        return True
    if best.missed and (not setting.missed or setting.solved.keys() & best.missed.keys()):
        return False  # it may yet have fewer failures
    if len(best.problem.goals) > 1 or not (setting.summary and best.summary):
        return False
    if best.problem.combine == "worst":
        cost = best.problem.goals[0].cost_of
        return (cost(setting.summary) or 0) > (cost(best.summary) or 0) and len(setting.solved) > 1
    leads, weights = leads_over(setting, best), weights_of(best)
    shares = [weights.get(name, 1.0) for name in setting.solved]
    is_fair = len(leads) >= FEWEST_TO_DROP and fmean(shares) > 0.5  # not only instances that hardly count
    return is_fair and fmean(leads, shares) < 0 and mean_interval(leads, DROPPING_RISK).high < 0


@lru_cache(maxsize=4)
def weights_of(best: Setting) -> dict[str | None, float]:
    """Roughly how much each instance decides about the combined result; 1 on average."""
    costs = {name: best.problem.goals[0].cost_of(run) or 0.0 for name, run in best.solved.items()}
    sizes = {name: abs(cost) for name, cost in costs.items()}
    if best.problem.combine == "worst":
        sizes = {name: 1 / rank**2 for rank, name in enumerate(sorted(costs, key=costs.__getitem__, reverse=True), 1)}
    elif best.problem.combine != "mean" or max(sizes.values()) <= UNEVEN * median(sizes.values()):
        return dict.fromkeys(costs, 1.0)
    typical = fmean(sizes.values())
    return {name: 0.1 + 0.9 * size / typical for name, size in sizes.items()}


def leads_over(setting: Setting, best: Setting) -> list[float]:
    cost, theirs = setting.problem.goals[0].cost_of, best.solved
    return [lead(cost(run), cost(theirs[name]) if name in theirs else None) for name, run in setting.solved.items()]
