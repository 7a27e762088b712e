"""A parameter that a `when` names can be narrowed like any other."""

import pytest


def write(project, optimizers, **keys):
    parameters = {
        "opt": optimizers,
        "lr": {"min": 0.0, "max": 1.0},
        "decay": {"values": [0, 1], "when": {"opt": ["adamw", "sgd"]}},
        "warm": {"type": "bool", "when": {"decay": 1}},
    }
    project.config(command=": {trial.pairs}; echo loss: {lr}", minimize="loss", parameters=parameters, **keys)


def test_narrowing_to_a_constant_and_widening_again(project):
    write(project, ["adam", "adamw", "sgd"], method="random", start=[{"opt": "adamw", "lr": 0.0, "decay": 1}])
    project.call("run", "--trials", 5)
    before = project.rows()

    write(project, "adam")
    done = project.call("run", "--trials", 10, "--format", "{opt}")
    assert done.stdout == "adam\n"
    assert "decay is never active" in done.stderr
    assert "warm is never active" in done.stderr
    assert project.rows()[:5] == before
    assert {(row["opt"], row["decay"], row["warm"]) for row in project.rows()[5:]} == {("adam", "", "")}
    assert "decay is never active" in project.call("check").stdout
    project.call("report")

    write(project, ["adam", "adamw"])
    assert project.json("best")[0]["id"] == 1


@pytest.mark.parametrize(
    ("parent", "values", "count"),
    [
        ("[adam, sgd]", "[sgd, rmsprop]", 3),
        ("[adam, lion]", "sgd", 2),
        ("{type: int, min: 1, max: 2}", "[2, 3]", 3),
        ("[64, 128]", "[96, 1280]", 2),
        ("false", "true", 1),
    ],
)
def test_a_dropped_value_needs_no_history(project, parent, values, count):
    child = f"{{type: bool, when: {{p: {values}}}}}"
    project.config(f"minimize: y\nparameters:\n  p: {parent}\n  child: {child}")
    assert len(project.json("ask", "--count", 9)) == count


@pytest.mark.parametrize(
    ("parent", "value"),
    [
        ("[adam, sgd]", "adamw"),
        ("sgd", "sdg"),
        ("[adam, sgd_momentum]", "momentum"),
        ("{type: bool}", "yes"),
        ("{min: 0.0, max: 1.0, step: 0.25}", "0.3"),
    ],
)
def test_a_slip_is_refused(refusal, parent, value):
    message = refusal(f"parameters:\n  p: {parent}\n  child: {{type: bool, when: {{p: {value}}}}}")
    assert "line 3: the condition's value" in message
