"""Our search as an Optuna sampler: `optuna.create_study(sampler=Sampler(seed=0))`."""

import random
import threading
import zlib
from collections.abc import Callable, Sequence
from typing import Any, Literal

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.space import Point
from bayesopt_cli.core.trial import Trial
from bayesopt_cli.search.planner import Planner

try:
    from optuna import Study
    from optuna.distributions import BaseDistribution
    from optuna.samplers import BaseSampler
    from optuna.samplers._base import _process_constraints_after_trial
    from optuna.trial import FrozenTrial, TrialState

    from bayesopt_cli.exchange import optuna_study
except ImportError as error:
    raise ImportError(
        "The sampler needs Optuna 5 or later: `pip install '.[optuna]'` in bayesopt's checkout."
    ) from error


class Sampler(BaseSampler):
    """All that it knows comes from the study, so it resumes from any storage."""

    def __init__(
        self, seed: int | None = None, *, constraints_func: Callable[[FrozenTrial], Sequence[float]] | None = None
    ) -> None:
        self._seed = random.SystemRandom().getrandbits(32) if seed is None else abs(int(seed))
        self._constraints_func = constraints_func
        self._lock = threading.Lock()
        self._key: tuple[str, Problem] | None = None  # what the next two were made for
        self._planner: Planner | None = None
        self._finished: dict[int, Trial | None] = {}  # by number
        self._proposed: dict[int, dict[str, Any]] = {}  # a running trial stores its values only as it asks for them

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._seed,), {"_constraints_func": self._constraints_func}

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return optuna_study.distributions(_trials(study))

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        with self._lock:
            others = [other for other in _trials(study) if other.number != trial.number]
            problem = optuna_study.problem_of(study.directions, search_space, others, self._seed)
            if self._planner is None or self._key != (study.study_name, problem):
                self._key, self._planner, self._finished = (study.study_name, problem), Planner(problem), {}
            history = [found for other in others if (found := self._converted(problem, search_space, other))]
            point = _planned(self._planner, history, trial.number + 1)
            values = {name: optuna_study.value(search_space[name], text) for name, text in point.items()}
            self._proposed[trial.number] = values
        return values or {name: self.sample_independent(study, trial, name, d) for name, d in search_space.items()}

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        """For a parameter that no trial has shown yet: the middle in a study's first trial, else any value."""
        seed = zlib.crc32(f"{self._seed} {param_name}".encode())
        method: Literal["bayes", "random"] = "random" if trial.number else "bayes"
        problem = optuna_study.problem_of(study.directions, {param_name: param_distribution}, [], seed, method)
        return optuna_study.value(param_distribution, _planned(Planner(problem), [], trial.number + 1)[param_name])

    def after_trial(self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None) -> None:
        self._proposed.pop(trial.number, None)
        if self._constraints_func is not None:
            _process_constraints_after_trial(self._constraints_func, study, trial, state)

    def _converted(self, problem: Problem, space: dict[str, BaseDistribution], trial: FrozenTrial) -> Trial | None:
        if not trial.state.is_finished():
            return optuna_study.trial_of(problem, space, trial, self._proposed.get(trial.number, {}))
        if trial.number not in self._finished:
            self._finished[trial.number] = optuna_study.trial_of(problem, space, trial, {})
        return self._finished[trial.number]


def _trials(study: Study) -> list[FrozenTrial]:
    return study._get_trials(deepcopy=False)  # under Hyperband, the public method gives only one bracket's


def _planned(planner: Planner, history: list[Trial], trial_id: int) -> Point:
    """Empty once every point has been tried."""
    planned = planner.plan(history, trial_id, budget=None)
    return planned.point if isinstance(planned, Trial) else {}
