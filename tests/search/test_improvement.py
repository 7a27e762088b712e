import mpmath
import numpy as np
import pytest
from searching import finite_differences

from bayesopt_cli.search.improvement import Frontier, log_expected_improvement, log_probability_below, undominated

GAPS = [-1e4, -300, -40, -25, -8, -1, -1e-3, 0, 0.5, 6, 19.9, 20.1, 40, 1e4]


@pytest.mark.parametrize("z", GAPS)
def test_log_ei_far_into_both_tails(z):
    with mpmath.workdps(80):
        expected = mpmath.log(0.5 * (mpmath.npdf(z) + z * mpmath.ncdf(z)))
    value, _, _ = log_expected_improvement(np.array([1 - 0.5 * z]), np.array([0.5]), 1.0)
    assert value[0] == pytest.approx(float(expected), rel=1e-12, abs=1e-11)


@pytest.mark.parametrize("rule", [log_expected_improvement, log_probability_below])
def test_slopes_by_mean_and_sd(rule):
    x = np.column_stack([-0.5 * np.array(GAPS[2:-1]), np.full(len(GAPS) - 3, 0.5)])
    _, by_mean, by_sd = rule(*x.T, 0.0)
    assert np.column_stack([by_mean, by_sd]) == finite_differences(lambda x: rule(*x.T, 0.0)[0], x)


@pytest.mark.parametrize("objectives", [2, 3, 4])
def test_expected_hypervolume_gain_matches_monte_carlo(objectives):
    rng = np.random.default_rng(objectives)
    points, mean, sd = rng.random((12, objectives)), rng.uniform(0.2, 0.5, objectives), np.full(objectives, 0.15)
    # The gain is the volume of the places that the new point dominates and no old point does.
    places = rng.uniform(-0.6, 1, (400_000, objectives))
    free = ~(points[:, None] <= places).all(axis=2).any(axis=0)
    expected = 1.6**objectives * (free & (rng.normal(mean, sd, places.shape) <= places).all(axis=1)).mean()
    value, _ = Frontier(points, np.ones(objectives)).log_expected_gain(mean[:, None], sd[:, None], False)
    assert np.exp(value[0]) == pytest.approx(expected, rel=0.08)


def test_undominated_matches_comparing_every_pair():
    values = np.random.default_rng(0).random((200, 3))
    beaten = (values[:, None] < values).all(axis=2).any(axis=0)
    assert sorted(undominated(values)) == list(np.flatnonzero(~beaten))
