"""12.3 g was weighed where 12.5 was asked for."""

import pytest

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.exchange.words import read_result, read_trial

MASS = {"min": 12.0, "max": 13.0, "step": 0.5}


@pytest.fixture
def asked(lab):
    lab.configure(parameters={"mass": MASS, "flask": ["a"]}, method="grid", start=[{"mass": 13}, {"mass": 12.5}])
    return lab.fill(0.5, None)


@pytest.mark.parametrize("way", ["add", "file", "plan", "ledger", "tell"])
def test_it_answers_the_trial_and_can_be_best(project, lab, asked, way):
    if way == "add":
        project.call("add", "mass=12.3", "loss=0.1")
    elif way == "tell":
        project.call("tell", 2, 0.1, "mass=12.3")
    elif way == "ledger":
        lab.edit(2, {"mass": "12.3", "loss": "0.1"})
    else:
        plan = project.call("ask", "--pending", "--format", "csv").stdout.replace("12.5,a,", "12.3,a,0.1")
        project.write("done.csv", plan if way == "plan" else "mass,loss\n12.3,0.1\n")
        for _ in range(2):
            assert "Outside" not in project.call("add", "--file", "done.csv").stderr
    [best] = project.json("best")
    assert (best["id"], best["parameters"]["mass"]) == (2, 12.3)
    assert [trial.status for trial in lab.study().trials()] == ["ok", "ok"]


def test_a_filled_in_plan_answers_whatever_was_run(project, lab):
    lab.fill(None)
    row = project.rows()[0] | {"lr": "0.05", "loss": "0.1"}
    project.write("plan.csv", f"{','.join(row)}\n{','.join(row.values())}\n")
    project.call("add", "--file", "plan.csv")
    assert (lab.column("trial.status"), lab.column("lr")) == (["ok"], ["0.05"])


def test_another_step_is_another_trial(project, lab, asked):
    assert "Still asked: trial 2" in project.call("add", "mass=12", "loss=0.1").stderr


def test_just_past_the_bound_is_recorded_but_not_best(project, lab, asked):
    assert "not offered as best" in project.call("tell", 2, 0.1, "mass=13.1").stderr
    assert project.json("best")[0]["id"] == 1


def test_what_is_refused(lab, asked):
    config = lab.study().problem
    with pytest.raises(InputError, match=r"in steps of 0\.5"):
        read_trial(config, ["mass=12.3"], queue=True)
    with pytest.raises(InputError, match="mass is '123"):
        read_result(config, ["0.1", "mass=123"])


@pytest.mark.parametrize("word", ["solver=sgd", "momentum=0.5"])
def test_tell_does_not_change_which_parameters_are_active(lab, word):
    momentum = {"min": 0.0, "max": 1.0, "when": {"solver": "sgd"}}
    lab.configure(parameters={"solver": ["adam", "sgd"], "momentum": momentum}, start=[{"solver": "adam"}])
    lab.fill(None)
    study = lab.study()
    with pytest.raises(InputError, match="other parameters active"):
        study.tell(1, read_result(study.problem, ["0.1", word]))
