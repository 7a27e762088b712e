"""With instances: which setting runs next, and on which of them."""

import math
import random
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate

from bayesopt_cli.core import ranking
from bayesopt_cli.core.setting import Setting, Settings
from bayesopt_cli.core.space import Point
from bayesopt_cli.core.trial import Origin, Status, Trial
from bayesopt_cli.search.dropping import is_beaten, leads_over, weights_of

ROUND = 5  # whole trials' worth of work, of which the last goes to the leaders
LAST_SHARE = 0.25  # of the budget, which goes to them too
LAST_PATIENCE = 1.6  # whole trials: enough to finish a leader after a false start
STEP_GROWTH = 1.25  # of a setting's instances, from one look at the model to the next
GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread evenly


class Race:
    """One moment of it."""

    def __init__(self, settings: Settings, spent: float, horizon: float, patience_left: float) -> None:
        """The numbers are in whole trials."""
        self._settings, self._problem, self._spent, self._horizon = settings, settings.problem, spent, horizon
        self._patience_left = patience_left
        self._size = len(settings.problem.instances)
        self._runs_left = (horizon - spent) * self._size + 1e-3

    @cached_property
    def pacemaker(self) -> Setting | None:
        """The setting that must go on until one has run every instance; others are measured against it."""
        sound = [s for s in self._settings.all if s.begun and len(s.missed) <= len(s.solved) + 1 and s.is_inside]
        most = max((len(setting.begun) for setting in sound), default=self._size)
        furthest = [setting for setting in sound if len(setting.begun) == most < self._size]
        if furthest:
            return self._best if self._best in furthest else furthest[0]
        defaults = self._settings.defaults  # the gain is measured against them, also after instances were added
        return defaults if defaults in sound and defaults and len(defaults.begun) < self._size else None

    @cached_property
    def hopefuls(self) -> list[Setting]:
        """Those that may yet be best, and that the budget can finish."""
        best, fewest = self._best, self._size - self._runs_left
        unfinished = (s for s in self._settings.all if fewest <= len(s.begun) < self._size and s.is_inside)
        return [setting for setting in unfinished if not is_beaten(setting, best)]

    @property
    def is_for_leaders(self) -> bool:
        is_late = self._horizon - self._spent <= max(LAST_SHARE * self._horizon, 1) + 1e-6
        is_last_chance = self._patience_left < LAST_PATIENCE
        return (is_late and self._horizon < math.inf) or is_last_chance or self._spent % ROUND >= ROUND - 1 - 1e-6

    def under_way(self, trials: Sequence[Trial]) -> Setting | None:
        """The setting that goes on without asking the model: it is between two looks, or there is no model."""
        if self.pacemaker:
            return self.pacemaker
        if self._problem.method != "bayes":
            return next(iter(self.hopefuls), None)
        setting = self._settings.at(trials[-1].point) if trials else None
        if not setting or setting not in self.hopefuls:
            return None
        look = max(round(math.sqrt(self._size) / 4), 1)
        while look < len(setting.begun):
            look = max(int(look * STEP_GROWTH), look + 1)
        is_nearly_best = len(setting.begun) > self._size / 2 and self._best and sum(leads_over(setting, self._best)) > 0
        return setting if look > len(setting.begun) or is_nearly_best else None

    def favourite(self, gains: Callable[[Sequence[Point]], Sequence[float]]) -> Setting | None:
        """The hopeful with most log EI for each run that it lacks; but the one with most of all, at its last chance."""
        if not (hopefuls := self.hopefuls):
            return None
        rated = list(zip(gains([setting.point for setting in hopefuls]), hopefuls, strict=True))
        _, highest = max(rated, key=lambda pair: pair[0])
        if self._runs_left < (self._size - len(highest.begun)) * STEP_GROWTH + 1:
            return highest
        return max(rated, key=lambda pair: pair[0] - math.log(self._size - len(pair[1].begun)))[1]

    def on_next_instance(self, trial: Trial) -> Trial:
        """Settings start on different instances, or the first few would decide alone; more often on weighty ones."""
        setting = self._settings.at(trial.point)
        first, begun = (setting.id, setting.begun) if setting else (trial.id, set())
        weights = dict(weights_of(self._best)) if self._best else {}
        for name in (name for each in self._settings.all for name in each.missed if name in weights):
            weights[name] = min(weights[name] + 1, self._size)  # where others failed, a failure shows soonest
        order = _shuffled(tuple(self._problem.instances), self._problem.seed)
        left = [name for name in order if name not in begun] or order
        ends = list(accumulate(weights.get(name, 1.0) for name in left))
        instance = left[bisect_left(ends, (first + len(begun)) * GOLDEN_RATIO % 1 * ends[-1])]
        return trial._replace(instance=instance, first=first if first != trial.id else None)

    def continued(self, setting: Setting, trial_id: int) -> Trial:
        return self.on_next_instance(Trial(trial_id, Status.QUEUED, setting.point, origin=Origin.PROMOTED))

    @cached_property
    def _best(self) -> Setting | None:
        best = ranking.best_of(self._settings)
        return self._settings.at(best[0].point) if best else None


@lru_cache(maxsize=4)
def _shuffled(instances: tuple[str, ...], seed: int) -> list[str]:
    return random.Random(seed).sample(instances, len(instances))
