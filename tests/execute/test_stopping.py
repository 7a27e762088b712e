import pytest
from execute.processes import column, configure, lines, statuses


@pytest.mark.parametrize(
    ("broken", "keys", "failures"),
    [("no-such-program", {}, 1), ("./search.yaml", {"retries": 3}, 1), ("exit 1", {"max_failures": 2}, 2)],
)
def test_the_failures_that_end_a_run_cost_no_budget(project, broken, keys, failures):
    configure(project, f"test {{trial.id}} = 1 || {broken} && echo loss: 1", trials=5, **keys)
    assert "run again" in project.call("run", code=1).stderr
    assert statuses(project) == ["ok"] + ["failed"] * failures
    points = column(project, "x")
    configure(project, "echo loss: 1", trials=5)
    project.call("run")
    assert statuses(project) == ["ok"] * 6  # with the check of the edited command
    assert column(project, "x")[: len(points)] == points


def test_a_run_in_which_nothing_worked_is_repeated(project):
    configure(project, "test -e fixed && echo loss: 1", trials=2)
    project.call("run", code=1)
    project.write("fixed", "")
    project.call("run")
    assert statuses(project) == ["ok", "ok"]


def test_other_failures_are_rerun_only_on_request(project):
    configure(project, "test {trial.id} = 1 -o -e fixed && echo loss: 1", trials=2)
    project.call("run")
    project.write("fixed", "")
    project.call("run")
    assert statuses(project) == ["ok", "failed"]
    project.call("run", "--retry-failed")
    assert statuses(project) == ["ok", "ok"]


@pytest.mark.parametrize(
    ("keys", "count", "reason"),
    [
        ({"maximize": "loss", "target": 3}, 3, "target"),
        ({"patience": 2}, 3, "patience"),
        ({"parameters": {"x": [1, 2], "y": [1, 2]}, "env": {"X": "{x}{y}"}, "workers": 3}, 4, "every point"),
    ],
)
def test_endings(project, keys, count, reason):
    configure(project, "echo loss: {trial.id}", trials=10, **keys)
    assert reason in project.call("run").stderr
    assert statuses(project) == ["ok"] * count


def test_max_time_lets_the_running_trial_finish(project):
    configure(project, "sleep 1; echo loss: 1", trials=10, max_time=1)
    assert "time" in project.call("run").stderr
    assert statuses(project) == ["ok"]


@pytest.mark.parametrize(("key", "limit"), [("target", "20{}"), ("constraints", "loss <= 20{}")])
def test_a_bare_limit_on_a_reading_with_a_unit_loses_no_result(project, key, limit):
    def write(unit):
        text = limit.format(unit)
        value = [text] if key == "constraints" else text if unit else int(text)
        configure(project, "echo run >> runs; echo loss: $((60 / {trial.id}))ms", trials=3, **{key: value})

    write("")
    assert "20ms" in project.call("run", code=1).stderr
    assert "20ms" in project.call("run", code=2).stderr
    write("ms")
    project.call("run")
    assert column(project, "loss") == ["0.06", "0.03", "0.02"]
    assert len(lines(project, "runs")) == 3


def test_a_ratio_of_readings_needs_no_unit(project):
    constraints = ["slowest <= 2 * loss", "slowest / loss <= 2", "loss > 0"]
    configure(project, "echo loss: 2ms slowest: 3ms", metrics={"slowest": {}}, constraints=constraints)
    assert project.json("run")[0]["feasible"]
