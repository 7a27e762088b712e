"""The search never falls over. `Search.ask` checks that every proposal is allowed and new."""

import math

import numpy as np
import pytest
from searching import UNIT, Search, box

from bayesopt_cli.core.trial import Origin, Status
from bayesopt_cli.search.planner import Planner

pytestmark = pytest.mark.filterwarnings("error")


def bowl(x0, x1):
    return (x0 - 0.7) ** 2 + (x1 - 0.2) ** 2


def distance_of_best(search):
    return bowl(**search.values(min(search.trials, key=lambda trial: trial.metrics["y"]))) ** 0.5


def least_gap(search):
    x = np.array([list(search.values(trial).values()) for trial in search.trials])
    return min(np.linalg.norm(a - b) for i, a in enumerate(x) for b in x[:i])


def test_with_no_result_the_centre_comes_first_and_the_rest_spread_out():
    search = Search(box(2))
    assert [search.ask().origin for _ in range(8)] == [Origin.INITIAL] * 8
    assert search.trials[0].point == {"x0": "0.5", "x1": "0.5"}
    assert least_gap(search) > 0.1


def test_one_result_is_enough_for_the_model():
    search = Search(box(2), acquisition={"initial_trials": 1}).run(bowl, 2)
    assert search.trials[1].origin == Origin.MODEL
    assert least_gap(search) > 0.1


@pytest.mark.parametrize("result", [0.0, 7.5, None])
def test_equal_results_or_only_failures_keep_it_exploring(result):
    assert least_gap(Search(box(2)).run(lambda **_: result, 12)) > 0.05


def test_points_a_hair_apart_with_different_results():
    search = Search(box(2))
    for i in range(6):
        search.add({"x0": 0.4 + i * 1e-12, "x1": 0.4}, bowl(0.4, 0.4) + 1e-3 * i)
    assert distance_of_best(search.run(bowl, 18)) < 0.05


@pytest.mark.parametrize(("factor", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e6), (1e-200, 0), (1e200, -1e200)])
def test_shifting_or_scaling_the_objective_changes_nothing(factor, offset):
    plain = Search(box(2)).run(bowl, 8)
    changed = Search(box(2)).run(lambda **x: factor * bowl(**x) + offset, 8)
    for ours, theirs in zip(plain.trials, changed.trials, strict=True):
        assert changed.values(theirs) == pytest.approx(plain.values(ours), abs=1e-3)


def test_maximizing_is_minimizing_the_opposite():
    low = Search(box(2)).run(bowl, 8)
    high = Search(box(2), minimize=[], maximize="y").run(lambda **x: -bowl(**x), 8)
    assert [trial.point for trial in low.trials] == [trial.point for trial in high.trials]


@pytest.mark.parametrize("huge", [1e9, 1e300])
def test_a_few_terrible_values_do_not_drown_the_rest(huge):
    search = Search(box(2))
    for x0, x1 in [(0.05, 0.9), (0.1, 0.7)]:
        search.add({"x0": x0, "x1": x1}, huge)
    assert distance_of_best(search.run(lambda x0, x1: huge if x0 < 0.15 else bowl(x0, x1), 30)) < 0.08


def test_a_staircase():
    assert Search(box(2)).run(lambda **x: math.floor(12 * bowl(**x) ** 0.5), 25).best == 0


def test_a_single_parameter():
    assert (
        Search({"lr": {"min": 1e-6, "max": 1.0, "log": True}}).run(lambda lr: math.log(lr / 3e-5) ** 2, 12).best < 0.01
    )


def test_only_choices():
    parameters = {name: list("abcde") for name in "pqrstu"}
    assert Search(parameters).run(lambda **x: sum(map("abcde".index, x.values())), 50).best <= 1


@pytest.mark.parametrize("values", [list(range(500)), [f"v{i}" for i in range(500)]])
def test_a_choice_of_500_values(values):
    assert Search({"x": UNIT, "c": values}).run(lambda x, c: (x - 0.8) ** 2, 15).best < 1e-3


@pytest.mark.parametrize("method", ["bayes", "random", "grid"])
@pytest.mark.parametrize("side", [6, 70])
def test_the_last_points_of_a_space_are_found(side, method):
    search = Search({name: {"type": "int", "min": 1, "max": side} for name in "ab"}, method=method)
    for a in range(1, side + 1):
        for b in range(1, side + 1):
            if (a, b) not in [(1, side), (5, 2)]:
                search.add({"a": a, "b": b}, a + b)
    assert len(search.run(lambda a, b: a + b, 2).trials) == side**2
    assert search.ask() is None


def test_only_constants():
    search = Search({"a": 5}).run(lambda a: 1, 3)
    assert [trial.point for trial in search.trials] == [{"a": "5"}]


def test_extreme_ranges():
    parameters = {
        "narrow": {"min": 1000.0, "max": 1000.0001},
        "wide": {"min": 1e-30, "max": 1e30, "log": True},
        "seed": {"type": "int", "min": 0, "max": 2**52},
        "fine": {"min": -1.0, "max": 1.0, "step": 1e-9},
    }
    search = Search(parameters).run(lambda narrow, **_: abs(narrow - 1000.00008), 15)
    assert search.best < 1e-5


@pytest.mark.parametrize(
    "keys",
    [{}, {"model": {"fit": "mcmc"}}, {"minimize": ["y", "z"]}, {"constraints": ["z <= 0.5"], "metrics": {"z": {}}}],
)
@pytest.mark.parametrize("known", [0, 450])
def test_a_fresh_proposer_proposes_the_same(keys, known):
    def metrics(x0, x1, kind):
        return None if x1 > 0.9 else {"y": bowl(x0, x1) + (kind == "a"), "z": x0}

    search = Search(box(2) | {"kind": ["a", "b"]}, **keys)
    for x0, x1 in np.random.default_rng(0).random((known, 2)):
        search.add({"x0": x0, "x1": x1, "kind": "a"}, metrics(x0, x1, "a"))
    search.run(metrics, 1 if known else 6)
    search.trials[0] = search.trials[0]._replace(status=Status.REMOVED)
    search.ask()
    assert Planner(search.config).plan(search.trials, len(search.trials) + 1, None).point == search.ask().point


def test_rows_outside_a_narrowed_space_inform_the_model_but_are_not_the_bar():
    search = Search({"x": {"min": 0.4, "max": 0.6}, "kind": ["a", "b"]})
    for x in [0.0, 0.32, 0.38, 0.62, 0.68]:
        search.add({"x": x, "kind": "a"}, -x)
    search.add({"x": 0.4, "kind": "gone"}, -9)
    assert search.run(lambda x, kind: -x, 3).trials[-3].origin == Origin.MODEL
    assert min(trial.metrics["y"] for trial in search.trials[-3:]) < -0.58
