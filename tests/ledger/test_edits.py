"""What a user does to the ledger on purpose stands, and what was measured is kept."""

import shutil
import time

import pytest

from bayesopt_cli.core import ranking
from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.trial import Result, Status, Trial
from bayesopt_cli.ledger.store import Ledger

WAIT = "until test -e go; do sleep 0.05; done; : {trial.args}; echo loss: {trial.id}"


def fail(lab, count, excused):
    study = lab.study()
    for trial in study.ask(count):
        study.tell(trial.id, Result(Status.FAILED, {}, {}, note="exit code 127"))
    study.excuse(excused)


def waiting(lab):
    return [trial.id for trial in ranking.waiting(lab.study().trials())]


def until_running(lab, count):
    while not lab.project.ledger.exists() or lab.column("trial.status").count("running") < count:
        assert lab.project.started[-1].poll() is None
        time.sleep(0.05)


@pytest.mark.parametrize("with_backup", [True, False])
def test_a_note_does_not_decide_what_is_rerun(lab, with_backup):
    fail(lab, 2, excused=[2])
    lab.edit(1, {"trial.note": "mine (to be rerun)"})
    lab.edit(2, {"trial.note": "exit code 127"})
    if not with_backup:
        lab.backup.unlink()
    assert waiting(lab) == [2]
    lab.study().add([])
    assert lab.column("trial.note") == ["mine (to be rerun)", "exit code 127"]


def test_nor_in_a_search_that_has_never_rerun_anything(project, lab):
    fail(lab, 1, excused=[])
    assert "trial.rerun" not in project.rows()[0]
    lab.edit(1, {"trial.note": "mine (to be rerun)"})
    assert waiting(lab) == []
    lab.fill(None)
    project.call("tell", 2, "--failed", "told (to be rerun)")
    lab.backup.unlink()
    assert waiting(lab) == []


@pytest.mark.parametrize("note", ["rerun: with fresh reagent", "its run died", "its worker was lost"])
def test_a_note_that_sounds_like_ours_is_kept(lab, note):
    lab.fill(None)
    lab.edit(1, {"trial.note": note})
    assert lab.study().tell(1, lab.ok(0.5)).note == note


@pytest.mark.parametrize("lost", [None, "ledger.csv", "backup.jsonl"])
def test_version_1_marked_reruns_in_the_note(project, lab, lost):
    shutil.copytree(lab.data / "version_1_reruns", project.ledger.parent)
    shutil.move(project.ledger.with_name("search.yaml"), project.folder / "search.yaml")
    if lost:
        project.ledger.with_name(lost).unlink()
    assert waiting(lab) == [3]
    lab.study().add([])
    assert lab.column("trial.rerun") == ["", "", "yes"]
    assert [trial.id for trial in lab.study().ask(5)] == [3]
    assert lab.messages == [] or lost == "ledger.csv"


def test_an_optional_column_appears_when_a_trial_uses_it(project, lab):
    [first] = lab.fill(0.5)
    lab.edit(1, {"who": "me"})
    config = lab.study().problem
    ledger = Ledger(config, config.dir, print)
    with ledger.writing():
        ledger.save([Trial(2, Status.OK, first.point, {"loss": 0.6}, first=1)])
    assert list(project.rows()[0])[-3:] == ["trial.note", "trial.from", "who"]
    assert [trial.first for trial in lab.study().trials()] == [None, 1]
    lab.backup.unlink()
    assert [trial.first for trial in lab.study().trials()] == [None, 1]
    project.call("add", "--file", project.ledger, "--dir", "new")
    assert "trial.from" not in (project.folder / "new" / "ledger.csv").read_text()


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ({"seed": 1}, 1),
        ({"seed": 1}, 5),
        ({"parameters": {"lr": {"min": 0.01, "max": 0.1}}}, 3),
        ({"parameters": {"x": {"min": 0.0, "max": 1.0}}}, 3),
    ],
)
def test_another_searchs_ledger_copied_over_this_one(project, lab, keys, count):
    lab.configure(**keys)
    lab.fill(*range(10, 10 + count))
    theirs = project.ledger.read_bytes()
    shutil.rmtree(project.ledger.parent)
    lab.configure()
    ours = lab.fill(0.5, 0.4, 0.3)
    project.ledger.write_bytes(theirs)
    before = lab.files()
    assert "add --file" in project.call("ask", code=2).stderr
    assert lab.files() == before
    project.ledger.unlink()
    assert lab.study().trials() == ours


def test_a_copy_that_went_its_own_way_is_another_search(lab):
    lab.fill(0.5, 0.4, 0.3, 0.2)
    lab.edit(4, {"lr": "0.01", "loss": "0.9", "trial.started": "2020-01-01T00:00:00Z"})
    with pytest.raises(InputError, match="other rows for trial 4"):
        lab.study().trials()


def test_corrections_to_a_row_or_a_column_are_not(lab):
    lab.fill(0.5, 0.4, 0.3)
    lab.edit(1, {"lr": "0.01", "layers": "1"})
    for trial_id in (1, 2, 3):
        lab.edit(trial_id, {"loss": f"{trial_id}0"})
    assert [trial.metrics["loss"] for trial in lab.study().trials()] == [10, 20, 30]


@pytest.mark.parametrize("with_backup", [True, False])
@pytest.mark.parametrize(
    ("cell", "separator", "value"),
    [("1.200", ";", "1200"), ("1,200", ",", "1200"), ("1.200.000", ";", "1200000"), ("1.000", ";", None)],
)
def test_grouped_digits_in_a_column_of_integers(project, lab, with_backup, cell, separator, value):
    lab.configure(parameters={"batch": {"type": "int", "min": 2, "max": 2_000_000}})
    lab.fill(None)
    lab.save([project.rows()[0] | {"batch": cell}], delimiter=separator)
    if not with_backup:
        lab.backup.unlink()
    if value:
        assert lab.study().trials()[0].point == {"batch": value}
    else:
        with pytest.raises(InputError, match="could mean 1000"):
            lab.study().trials()


@pytest.mark.parametrize(("column", "separator"), [("layers", ","), ("loss", ";")])
def test_elsewhere_they_are_refused(project, lab, column, separator):
    lab.fill(0.5)
    lab.save([project.rows()[0] | {column: "1.200"}], delimiter=separator)
    with pytest.raises(InputError, match=f"{column} is '1.200'"):
        lab.study().trials()


@pytest.mark.parametrize("corrected_in_time", [False, True])
def test_a_status_mistyped_during_a_run_kills_nothing(project, lab, corrected_in_time):
    lab.configure(command=WAIT.replace("go", "go{trial.id}"), workers=2, trials=4)
    lab.fill(0.5)
    run = project.start("run", "--quiet")
    until_running(lab, 2)
    lab.edit(1, {"trial.status": "remvoed"})
    project.write("go2", "")
    assert "ledger.csv:2: trial.status is 'remvoed'" in run.stderr.readline()
    if corrected_in_time:
        lab.edit(1, {"trial.status": "ok"})
    project.write("go3", "")
    project.write("go4", "")
    run.communicate(timeout=180)
    assert run.returncode == (0 if corrected_in_time else 2)
    lab.edit(1, {"trial.status": "ok"})
    assert [trial.metrics["loss"] for trial in lab.study().trials()] == [0.5, 2, 3, 4][: 3 + corrected_in_time]


def test_a_parameter_added_during_a_run(project, lab):
    lab.configure(command=WAIT, trials=3)
    run = project.start("run", "--quiet")
    until_running(lab, 1)
    decay = {"min": 0.0, "max": 1.0, "default": 0.25}
    lab.configure(command=WAIT, trials=3, parameters=lab.parameters | {"decay": decay})
    project.call("add", "lr=0.01", "layers=1", "activation=relu", "decay=0.5", "loss=9")
    project.write("go", "")
    assert "no longer a parameter" not in run.communicate(timeout=180)[1]
    assert [trial["parameters"]["decay"] for trial in project.json("trials")] == [0.25, 0.5, 0.25, 0.25]
    lab.study().add([])
    assert lab.column("decay") == ["0.25", "0.5", "0.25", "0.25"]
