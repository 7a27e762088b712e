import random

import pytest
from scipy import stats

from bayesopt_cli import Search
from bayesopt_cli.core.student import critical

X = {"x": {"min": 0.0, "max": 1.0, "default": 0.9}}


def noisy(loss, sd):
    """Nearly normal noise, from the trial's seed and the setting."""
    noise = "for (i = 0; i < 12; i++) e += rand()"
    program = f'BEGIN {{ srand(seed % 100000 + x * 100000); {noise}; print "y:", {loss} + {sd} * (e - 6) }}'
    return f"awk -v x={{x}} -v seed={{trial.seed}} '{program}'"


def origins(project):
    return [row["trial.origin"] for row in project.rows()]


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 30, 200])
@pytest.mark.parametrize("risk", [0.5, 0.05, 1e-4])
def test_students_t_agrees_with_scipy(freedom, risk):
    assert critical(freedom, risk) == pytest.approx(stats.t.isf(risk / 2, freedom), rel=1e-6)


def test_run_repeats_its_leaders_and_claims_no_gain_in_pure_noise(project):
    project.config(command=noisy(10, 1), minimize="y", parameters=X, trials=20)
    output = project.call("run").stdout
    assert origins(project).count("repeat") == 3 and len(project.rows()) == 20
    assert len({row["trial.seed"] for row in project.rows()}) == 20
    project.call("report")
    for text in (output, project.call("status").stdout, (project.ledger.parent / "report.html").read_text()):
        assert "better than the defaults" not in text and "the defaults" in text
    [best] = project.json("best")
    values = [float(row["y"]) for row in project.rows() if float(row["x"]) == best["parameters"]["x"]]
    assert best["runs"] == len(values) > 1
    assert best["interval"] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), rel=1e-4)


@pytest.mark.parametrize(
    ("loss", "keys", "repeats"),
    [("(x - 0.3) ^ 2", {}, 0), ("sin(99991 * x)", {}, 1), ("sin(99991 * x)", {"repeats": 1}, 0)],
)
def test_without_noise_repeats_cost_one_trial_at_most(project, loss, keys, repeats):
    project.config(command=noisy(loss, 0), minimize="y", parameters=X, trials=20, workers=1 + repeats, **keys)
    assert ("in one run of each" in project.call("run").stdout) == (not repeats)
    assert origins(project).count("repeat") == repeats


@pytest.mark.parametrize(("keys", "repeats"), [({}, 0), ({"repeats": "auto"}, 3)])
def test_python_repeats_only_where_it_is_written_down(keys, repeats):
    search, rng = Search({"minimize": "y", "parameters": X, "trials": 20} | keys), random.Random(0)
    search.optimize(lambda x: rng.gauss(x, 1))
    assert sum(row["trial.origin"] == "repeat" for row in search.trials()) == repeats


def test_added_replicates_are_one_setting(project):
    project.config(minimize="y", parameters=X)
    project.write("past.csv", "x,y\n0.1,1\n0.1,5\n0.2,2\n0.2,2.2\n")
    project.call("add", "--file", "past.csv")
    first, second = project.json("best", "--top", 5)
    assert (first["id"], first["runs"], first["metrics"], second["id"]) == (3, 2, {"y": 2.1}, 1)
    assert "Trial 3 is level with trial 1" in project.call("best").stdout


def test_confirm_settles_a_clear_order_early_and_outside_the_budget(project):
    project.config(
        command=noisy("x", 0.0002), maximize="y", parameters={"x": {"values": [1, 2, 3, 4], "default": 1}}, trials=4
    )
    project.call("run")
    [found] = project.json("confirm", "--runs", 40)
    assert found["settled"] and found["winner"] == project.json("best")[0] and found["winner"]["parameters"] == {"x": 4}
    assert found["gain"]["low"] < 3 < found["gain"]["high"] and found["gain"]["estimate"] == pytest.approx(3, abs=0.01)
    assert len(rows := project.rows()) == 4 + 4 * found["rounds"] < 20
    assert {row["x"] for row in rows[4:8]} == {"1", "2", "3", "4"} and len(
        {row["trial.seed"] for row in rows[4:8]}
    ) == 1
    assert " 4/4 " in project.call("status").stdout


def test_confirm_says_when_no_difference_shows(project):
    project.config(command=noisy(10, 1), minimize="y", parameters={"x": [1, 2, 3]}, workers=2)
    project.call("run")
    output = project.call("confirm", "--top", 2, "--runs", 9).stdout
    assert "No difference from trial" in output and "not settled" in output and len(project.rows()) == 3 + 8


def test_confirm_puts_out_a_leader_that_fails(project):
    command = "test {x} != 1 -o {trial.id} -le 3 && echo y: $(({x} + {trial.instance} * 0))"
    project.config(command=command, minimize="y", parameters={"x": [1, 2, 3]}, instances=1)
    project.call("run")
    [found] = project.json("confirm")
    assert found["winner"]["parameters"] == {"x": 2} and found["gain"] == {"estimate": 1, "low": 1, "high": 1}
    assert project.json("best") == [found["winner"]]


def test_confirm_says_what_it_lacks(project):
    project.config(command="echo y: {x}", minimize="y", parameters={"x": [1, 2, 3]})
    assert "no trials yet" in project.call("confirm", code=1).stderr
    project.call("run")
    assert "raise --top" in project.call("confirm", "--top", 1, code=1).stderr
    assert "--runs 6" in project.call("confirm", "--runs", 5, code=2).stderr
    project.config(command="echo y: 1{x}", minimize="y", parameters={"x": [1, 2, 3]})
    assert "older than the command" in project.call("confirm", code=1).stderr


def test_confirm_leaves_out_defaults_that_break_a_constraint_and_an_instance_that_none_solves(project):
    command = "test {trial.instance} != 1 && echo y: {x} && echo size: {x}"
    parameters = {"x": {"values": [1, 2, 3], "default": 3}}
    project.config(
        command=command, maximize="y", parameters=parameters, instances=3, metrics=["size"], constraints=["size <= 2"]
    )
    assert "the defaults break a constraint" in project.call("run").stdout
    project.call("add", "--queue", "x=1")
    project.call("run")
    [found] = project.json("confirm")
    assert (
        found["winner"]["parameters"] == {"x": 2} and found["rounds"] == 2 and found["gain"]["low"] == pytest.approx(1)
    )
    assert project.json("best") == [found["winner"]]


def test_a_broken_script_in_confirm_demotes_nobody(project):
    project.config(command="test -z $BROKEN && echo y: {x}", minimize="y", parameters={"x": [1, 2, 3, 4]})
    project.call("run")
    assert "count for nothing" in project.call("confirm", env={"BROKEN": "1"}, code=1).stderr
    assert project.json("best")[0]["parameters"] == {"x": 1}
