import csv

import numpy as np
import pytest
from insight.histories import bowl, explained, ishigami, noisy, searched, table
from searching import UNIT, Search, box

pytestmark = pytest.mark.filterwarnings("error")

ISHIGAMI = dict(zip(box(3), np.array([0.5576, 0.4424, 0.2437]) / 1.2437, strict=True))
COUNT = {"type": "int", "min": 0, "max": 10}


def shares(parameters, constraints, function, count=40):
    return explained(Search(parameters, method="random", constraints=constraints).run(function, count)).importance


def test_importance_is_the_total_effect_and_every_format_has_its_interval(project, load):
    load(box(3), table(ishigami, 150, 3))
    [found] = project.json("explain")
    assert found["importance"] == pytest.approx(ISHIGAMI, abs=0.1)
    assert sum(found["importance"].values()) == pytest.approx(1)
    assert found["objectives"]["y"]["leave_one_out"]["r2"] > 0.9
    assert not found["objectives"]["y"]["too_few_trials"]

    rows = {
        row["parameter"]: row for row in csv.DictReader(project.call("explain", "--format", "csv").stdout.splitlines())
    }
    printed = project.call("explain").stdout
    project.call("report", "--to", "report.html")
    page = (project.folder / "report.html").read_text(encoding="utf-8")
    for name, truth in ISHIGAMI.items():
        low, high = found["importance_interval"][name].values()
        assert low <= truth <= high < low + 0.3
        assert (float(rows[name]["importance_low"]), float(rows[name]["importance_high"])) == (low, high)
        assert all(f"{100 * low:.0f} to {high:.0%}" in text for text in (printed, page))


def test_importance_holds_after_a_search_has_converged():
    found = [explained(searched(ishigami, 100, 3, "bayes", seed)).importance for seed in range(3)]
    medians = {name: np.median([each[name].estimate for each in found]) for name in ISHIGAMI}
    assert medians == pytest.approx(ISHIGAMI, abs=0.1)
    assert sum(each[name].low <= truth <= each[name].high for each in found for name, truth in ISHIGAMI.items()) >= 7


def test_intervals_narrow_as_trials_come_in():
    few, many = (explained(searched(noisy(bowl, 0.03), count, 4)).importance["x0"] for count in (12, 120))
    assert many.high - many.low < (few.high - few.low) / 2


def test_pure_noise_has_too_few_trials_to_tell(project, load):
    load(box(3), table(noisy(lambda **_: 0, 1), 30, 3))
    assert "from 30 results: too few trials to tell" in project.call("explain").stdout


def test_parameters_that_are_surely_alike_are_not_undecided():
    assert not explained(searched(lambda x0, x1: x0 + x1, 40, 2)).descriptions["y"].is_undecided


def test_an_exploding_corner_does_not_hide_the_rest():
    search = searched(lambda x0, x1, x2: 1e6 if x2 > 0.93 else bowl(x0, x1), 80, 3)
    assert explained(search).importance["x0"].estimate > 0.1


def test_two_among_many():
    found = explained(searched(bowl, 120, 30)).importance
    assert list(found)[:2] == ["x0", "x1"]
    assert found["x0"].low <= 0.8 <= found["x0"].high
    assert found["x0"].low > max(share.high for name, share in found.items() if name != "x0")


@pytest.mark.parametrize(
    ("each", "constraints"),
    [
        (COUNT, ["a + b + c == 10"]),
        (UNIT | {"step": 0.01}, ["a + b + c == 1"]),
        (UNIT, ["a + b + c >= 0.999", "a + b + c <= 1.001"]),
        (COUNT, ["a + b + c == 10", "a <= d + 8"]),
    ],
    ids=["integers", "steps", "a narrow band", "with an inequality"],
)
def test_a_parameter_that_decides_everything_under_an_equality(each, constraints):
    found = shares(dict.fromkeys("abcd", each), constraints, lambda a, b, c, d: a + 1e-3 * d)
    assert found["a"].estimate > 0.85
    assert found["a"].low > 3 * max(found[name].high for name in "bcd")


def test_two_that_only_move_together_share_alike():
    found = shares({"a": COUNT, "b": COUNT, "x": UNIT}, ["a + b == 10"], lambda a, b, x: a + x)
    assert [found[name].estimate for name in "ab"] == pytest.approx([0.5, 0.5], abs=0.03)


def test_what_happens_at_forbidden_points_does_not_count():
    search = Search(box(2), constraints=["x0 <= 0.5"])
    for row in table(lambda x0, x1: 20 * max(x0 - 0.6, 0) ** 2 + x1, 80, 2):
        search.add({"x0": row["x0"], "x1": row["x1"]}, row["y"])
    assert explained(search).importance["x0"].estimate < 0.02
