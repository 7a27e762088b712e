"""`best`, `trials` and `status`, and their formats."""

import csv
import io
import re

import click
import pytest


def ids(project, *words):
    return [trial["id"] for trial in project.json(*words)]


def test_best_as_json(searched):
    project = searched()
    assert project.json("best") == [
        {
            "id": 2,
            "status": "ok",
            "parameters": {"lr": 0.01, "layers": 2},
            "metrics": {"loss": 0.3, "latency": 30},
            "feasible": True,
            "seconds": None,
            "seed": None,
            "dir": str(project.ledger.parent / "trials" / "2"),
            "note": "",
            "runs": 1,
            "interval": None,
        }
    ]
    assert ids(project, "best", "--top", 3) == [2, 3, 4]


def test_best_in_a_template(searched):
    done = searched().call("best", "--format", "{trial.id} {trial.status} {loss} {trial.args}")
    assert done.stdout == "2 ok 0.3 --lr=0.01 --layers=2\n"


@pytest.mark.parametrize(("wrong", "advice"), [("jsno", "'json'"), ("{trial.id} {los}", "'loss'")])
def test_a_wrong_format_is_refused_before_anything_is_written(project, wrong, advice):
    project.config(parameters={"x": [1, 2]}, minimize="loss")
    assert f"Did you mean {advice}?" in project.call("ask", "--format", wrong, code=2).stderr
    assert not project.ledger.parent.exists()


def test_best_respects_constraints_and_says_when_none_meets_them(searched):
    project = searched(constraints=["latency <= 20"])
    assert ids(project, "best") == [3]
    assert re.search(r"^ +2 +infeasible", project.call("trials").stdout, re.MULTILINE)
    searched(constraints=["latency <= 1"])
    done = project.call("best", code=1)
    assert done.stdout == ""
    assert "latency <= 1" in done.stderr


def test_the_pareto_set(searched):
    project = searched(minimize=["loss", "latency"])
    assert ids(project, "best") == [2, 3, 1]
    assert project.call("best").stdout.startswith("Pareto set: 3 trials\n")
    assert [trial["id"] for trial in project.json("status")[0]["best"]] == [2, 3, 1]


def test_best_shows_a_dropped_parameter(searched):
    project = searched()
    project.config(parameters={"lr": {"min": 1e-5, "max": 0.1}}, minimize="loss", metrics={"latency": {}})
    assert re.search(r"layers +2 +\(no longer in the config\)", project.call("best").stdout)
    assert "layers" in project.json("best")[0]["parameters"]


def test_before_the_first_trial(project):
    project.config(parameters={"x": [1, 2]}, minimize="loss")
    assert "no trials yet" in project.call("best", code=1).stderr
    assert project.call("trials").stdout == ""
    assert "no trials yet" in project.call("status").stdout
    assert [path.name for path in project.folder.iterdir()] == ["search.yaml"]


def test_trials_are_sorted_and_chosen_by_status(searched):
    project = searched(minimize=[], maximize="loss", method="random")
    project.call("ask")
    project.call("remove", 4)
    assert ids(project, "trials", "--sort", "loss") == [1, 3, 2, 4, 5]
    assert ids(project, "trials", "--sort", "-latency") == [2, 4, 3, 1, 5]
    assert ids(project, "trials", "--sort", "lr", "--status", "ok,removed") == [4, 3, 2, 1]
    assert "Did you mean 'latency'?" in project.call("trials", "--sort", "latncy", code=2).stderr
    assert "Did you mean 'failed'?" in project.call("trials", "--status", "fail", code=2).stderr


def test_status(searched):
    project = searched(trials=2, method="random")
    project.call("ask", "--count", 2)
    project.call("tell", 5, "--failed")
    [status] = project.json("status")
    assert {name: count for name, count in status["counts"].items() if count} == {"ok": 4, "failed": 1, "asked": 1}
    assert (status["budget"], status["best"]["id"], status["finished"]) == (2, 2, None)
    shown = project.call("status").stdout
    assert "1/2  1 asked, 4 ok, 1 failed" in shown
    assert re.search(r"█▁▁▁▁ +0.3  trial 2", shown)
    assert re.search(r"^ +6 +asked", shown, re.MULTILINE)
    project.call("tell", 6, "--failed")
    assert project.json("status")[0]["finished"] == "budget"


def test_text_stays_text(project, on_terminal):
    values = ["=1+1", "[red]x[/red]", "a\x1b[2Jb"]
    project.config(parameters={"v": values}, minimize="y", method="grid")
    project.call("ask", "--count", 3)
    shown = on_terminal("trials")
    assert "[red]x[/red]" in shown
    assert "a\\x1b[2Jb" in shown
    assert "\x1b[2J" not in shown + on_terminal("trials", "--format", "{v}")
    assert sorted(project.call("trials", "--format", "{v}").stdout.splitlines()) == values
    assert "'=1+1" in [
        row["v"] for row in csv.DictReader(io.StringIO(project.call("trials", "--format", "csv").stdout))
    ]


def test_a_wide_table_fits_a_terminal_and_stays_whole_in_a_pipe(project, on_terminal):
    names = [f"parameter_{number:02}" for number in range(20)]
    project.config(parameters={name: [1, 2] for name in names}, minimize="y", method="random")
    project.call("ask")
    assert project.call("trials").stdout.splitlines()[0].split() == ["trial", "status", *names]
    shown = click.unstyle(on_terminal("trials"))
    assert max(map(len, shown.splitlines())) <= 80
    assert all(name in shown for name in names)
