import re

SEARCH = """
    command: 'echo "epoch 9, loss: {layers}.5" {lr:flag} {momentum:flag} {optimizer}'
    minimize: loss
    parameters:
      lr: {min: 1e-3, max: 1.0, log: true, default: 0.01}
      layers: {type: int, min: 1, max: 4, default: 2}
      optimizer: [adam, sgd]
      momentum: {min: 0.0, max: 0.9, step: 0.1, when: {optimizer: [sgd]}}
"""


def test_shows_the_space_and_the_first_command_and_writes_nothing(project):
    project.config(SEARCH)
    shown = project.call("check", "--run").stdout
    assert re.search(r"lr +float +0.001 to 1.0, log scale +0.01", shown)
    assert re.search(r"momentum +float +0.0 to 0.9, step 0.1 +optimizer is sgd", shown)
    assert 'echo "epoch 9, loss: 2.5" --lr=0.01  adam' in shown
    assert re.search(r"loss +2.5 +from: .*loss: 2.5", shown)
    assert [path.name for path in project.folder.iterdir()] == ["search.yaml"]


def test_as_json(project):
    project.config(SEARCH)
    [checked] = project.json("check", "--run")
    assert checked["parameters"]["layers"] == {
        "type": "int",
        "min": 1,
        "max": 4,
        "log": False,
        "step": None,
        "default": 2,
    }
    assert checked["first"] == {"lr": 0.01, "layers": 2, "optimizer": "adam"}
    assert checked["result"]["metrics"] == {"loss": 2.5}


def test_the_first_command_is_the_one_that_run_starts_with(project):
    project.config(
        command="echo {trial.seed} {x}; echo 1",
        parameters={"x": {"min": 0.0, "max": 1.0}},
        minimize="y",
        method="random",
    )
    [trial] = project.json("run", "--trials", 1)
    assert f"echo {trial['seed']} {trial['parameters']['x']};" in project.call("check").stdout


def test_a_failing_command_shows_its_output(project):
    project.config(command="echo no GPU for {x} >&2; exit 3", parameters={"x": [1, 2]}, minimize="y")
    done = project.call("check", "--run", code=1)
    assert "  | no GPU for " in done.stdout
    assert "exit code 3" in done.stderr


def test_constraints_that_leave_no_point(project):
    project.config(parameters={"x": {"min": 0.0, "max": 1.0}}, minimize="y", constraints=["x > 2"])
    assert "x > 2" in project.call("check", code=2).stderr


def test_run_needs_a_command(project):
    project.config(parameters={"x": [1, 2]}, minimize="y")
    assert "no `command`" in project.call("check", "--run", code=2).stderr
