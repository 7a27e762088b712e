import math
import pickle

import optuna
import pytest
from optuna.testing import pytest_samplers

from bayesopt_cli import Search
from bayesopt_cli.optuna import Sampler

optuna.logging.set_verbosity(optuna.logging.ERROR)


class TestOptunasOwnCases(
    pytest_samplers.BasicSamplerTestCase,
    pytest_samplers.RelativeSamplerTestCase,
    pytest_samplers.MultiObjectiveSamplerTestCase,
):
    @pytest.fixture
    def sampler(self):
        return lambda: Sampler(seed=0)


def optimized(objective, trials, n_jobs=1, sampler=None, **options):
    study = optuna.create_study(sampler=sampler or Sampler(seed=0), **options)
    study.optimize(objective, n_trials=trials, n_jobs=n_jobs, catch=ZeroDivisionError)
    return study


def bowl(trial):
    return (trial.suggest_float("x", 0, 1) - 0.3) ** 2 + math.log10(trial.suggest_float("y", 1e-3, 10, log=True)) ** 2


def test_it_proposes_what_the_search_does():
    search = Search(
        {
            "maximize": "z",
            "trials": 12,
            "parameters": {"x": {"min": 0.0, "max": 1.0}, "y": {"min": 1e-3, "max": 10.0, "log": True}},
        }
    )
    search.optimize(lambda x, y: -((x - 0.3) ** 2 + math.log10(y) ** 2))
    study = optimized(lambda trial: -bowl(trial), 12, direction="maximize")
    assert [trial.params for trial in study.trials] == [{"x": row["x"], "y": row["y"]} for row in search.trials()]


def test_a_study_from_storage_or_a_pickle_goes_on_as_if_unbroken(tmp_path):
    storage = {"storage": f"sqlite:///{tmp_path}/study.db", "study_name": "s", "load_if_exists": True}
    copy = pickle.loads(pickle.dumps(optimized(bowl, 5)))
    copy.optimize(bowl, n_trials=4)
    optimized(bowl, 5, **storage)
    unbroken, *resumed = (
        [t.params for t in s.trials] for s in (optimized(bowl, 9), copy, optimized(bowl, 4, **storage))
    )
    assert resumed == [unbroken, unbroken]


def test_branches_are_searched_with_their_own_parameters():
    def objective(trial):
        if trial.suggest_categorical("model", ["linear", "network", None]) != "network":
            return 0.5 + trial.suggest_float("alpha", 0, 1)
        layers = trial.suggest_int("layers", 1, 2)
        return sum((trial.suggest_float(f"rate{i}", 0, 1) - 0.8) ** 2 for i in range(layers)) + 0.1 / layers

    assert optimized(objective, 40).best_value < 0.051


def test_a_range_may_depend_on_another_value_or_change():
    def objective(trial):
        low = trial.suggest_float("low", 0, 1)
        return (low - 0.2) ** 2 + (trial.suggest_float("high", low, 2) - 1.5) ** 2

    assert optimized(objective, 25).best_value < 1e-3
    study = optimized(lambda trial: (trial.suggest_float("x", 0, 1) - 7) ** 2, 6)
    study.optimize(lambda trial: (trial.suggest_float("x", 5, 9) - 7.3) ** 2, n_trials=12)
    assert study.best_value < 1e-3


@pytest.mark.parametrize("by_function", [False, True])
def test_constraints_are_kept(by_function):
    def objective(trial):
        x, y = trial.suggest_float("x", 0, 1), trial.suggest_float("y", 0, 1)
        if not by_function:
            trial.set_constraint("product", 0.25 - x * y)
        return x + y

    limit = (lambda trial: [0.25 - trial.params["x"] * trial.params["y"]]) if by_function else None
    study = optimized(
        lambda trial: objective(trial) + trial.params["x"], 25, sampler=Sampler(0, constraints_func=limit)
    )
    assert study.best_value == pytest.approx(2**0.5, abs=0.01)


def test_a_front_is_found():
    def objective(trial):
        x, y = trial.suggest_float("x", 0, 1), trial.suggest_float("y", 0, 1)
        return x + y, math.sqrt(x) - y

    study = optimized(objective, 25, directions=["minimize", "maximize"])
    assert sum(trial.params["y"] < 0.01 for trial in study.best_trials) >= 10


@pytest.mark.parametrize("ending", [optuna.TrialPruned, ZeroDivisionError, math.inf, math.nan])
def test_a_region_without_results_is_left(ending):
    def objective(trial):
        value = bowl(trial)
        if trial.params["x"] < 0.45:
            return value
        if isinstance(ending, float):
            return ending
        raise ending

    study = optimized(objective, 30)
    assert study.best_value < 0.01
    assert sum(trial.params["x"] >= 0.45 for trial in study.trials) < 12


def test_running_trials_are_not_proposed_again():
    study = optimized(bowl, 6)
    batch = [study.ask() for _ in range(4)]
    firsts = [trial.suggest_float("x", 0, 1) for trial in batch]
    assert len({(x, trial.suggest_float("y", 1e-3, 10, log=True)) for x, trial in zip(firsts, batch, strict=True)}) == 4
    assert optimized(bowl, 30, n_jobs=4).best_value < 0.02


def test_it_goes_on_when_every_point_has_been_tried():
    study = optimized(lambda trial: trial.suggest_int("n", 0, 4, step=2) + trial.suggest_categorical("c", [8, 4]), 9)
    assert len({tuple(trial.params.values()) for trial in study.trials[:6]}) == 6
    assert study.best_value == 4
