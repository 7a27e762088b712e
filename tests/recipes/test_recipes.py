"""Runs each recipe of docs/recipes.md, and checks that it does what the page says."""

import csv
import re
import signal
import time
from pathlib import Path

import pytest
from pages import follow

PAGE = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")
INTRODUCTION, *SECTIONS = PAGE.split("\n## ")
RECIPES = {section.partition("\n")[0]: section for section in SECTIONS}


@pytest.fixture
def cook(project):
    def cook(title):
        follow(project, INTRODUCTION + RECIPES[title])
        trials = project.json("trials")
        assert {trial["status"] for trial in trials} <= {"ok", "stopped"}
        assert project.rows()[-1]["trial.origin"] == "model"
        return trials

    return cook


def size(trial):
    return trial["parameters"]["layers"] * trial["parameters"]["width"]


def test_every_recipe_is_run():
    assert re.findall(r'cook\("([A-Z].*?)"\)', Path(__file__).read_text(encoding="utf-8")) == list(RECIPES)


def test_conditions(cook):
    points = [trial["parameters"] for trial in cook("Parameters that apply only sometimes")]
    assert {(point["optimizer"], "momentum" in point) for point in points} == {("adam", False), ("sgd", True)}


def test_a_constraint_on_parameters(cook):
    assert 1000 <= max(map(size, cook("A limit on the parameters"))) <= 1024


def test_a_constraint_on_a_metric(cook, project):
    trials = cook("A limit on another metric")
    assert [trial["feasible"] for trial in trials] == [size(trial) <= 800 for trial in trials]
    assert not all(trial["feasible"] for trial in trials)
    assert 600 < size(project.json("best")[0]) <= 800


def test_several_objectives(cook, project):
    costs = {trial["id"]: list(trial["metrics"].values()) for trial in cook("Several objectives")}
    front = {
        id for id, (a, b) in costs.items() if not any(c <= a and d <= b and (c, d) != (a, b) for c, d in costs.values())
    }
    with (project.folder / "front.csv").open() as file:
        assert {int(row["trial.id"]) for row in csv.DictReader(file)} == front
    assert len(front) > 2


def test_noise(cook, project):
    cook("Noisy results")
    assert all(0 < float(row["val_loss.sem"]) < 0.05 for row in project.rows())


def test_speed(cook, project, program):
    program("gzip")
    assert all(trial["metrics"]["trial.seconds"] > 0 for trial in cook("A program's speed"))
    assert not list(project.folder.rglob("data.gz"))


def test_cost(cook):
    losses = [trial["metrics"]["val_loss"] for trial in cook("Trials that differ in cost")]
    assert min(losses) < losses[0]


def test_a_prior(cook):
    assert cook("A belief about the best value")[0]["parameters"]["lr"] == pytest.approx(3e-3, rel=0.01)


def test_early_stopping(cook, project):
    assert "stopped" in {trial["status"] for trial in cook("Ending poor trials early")}
    assert project.json("best")[0]["status"] == "ok"


def test_all_at_once(cook, project):
    check_all_at_once(project, cook("All at once"))
    assert project.rows()[8]["val_loss"] == "0.4"


def test_all_at_once_is_resumed_after_an_interruption(project):
    follow(project, INTRODUCTION + RECIPES["All at once"].partition("```sh")[0])
    config = project.folder / "search.yaml"
    whole = config.read_text()
    config.write_text(whole.replace("command: ", "command: if [ {trial.id} -gt 7 ]; then touch held; sleep 600; fi; "))
    run = project.start("run")
    deadline = time.monotonic() + 120
    while not (project.folder / "held").exists():
        assert run.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)
    run.send_signal(signal.SIGTERM)
    run.communicate(timeout=120)
    before = project.json("trials")
    assert before[7]["status"] == "interrupted"

    config.write_text(whole)
    project.call("run", "--same")
    after = project.json("trials")
    assert [trial["parameters"] for trial in after[: len(before)]] == [trial["parameters"] for trial in before]
    check_all_at_once(project, after)


def check_all_at_once(project, trials):
    assert [trial["status"] for trial in trials] == ["ok"] * 16
    assert len({str(trial["parameters"]) for trial in trials}) == 16
    for trial in trials:
        assert size(trial) <= 1024
        assert ("momentum" in trial["parameters"]) == (trial["parameters"]["optimizer"] == "sgd")
    assert all(trial["metrics"]["latency"] <= 0.02 for trial in project.json("best"))
    assert not list(project.folder.rglob("scratch"))
