"""The experiment is edited between runs, or during one."""

import shutil
import signal
import time
from pathlib import Path

import pytest

from bayesopt_cli import Search

KEYS = {"command": "sh score.sh {x} {trial.seed}", "minimize": "loss", "trials": 4, "method": "random"}
PARAMETERS = {"x": {"type": "int", "min": 1, "max": 999}}


def script(offset=0, before=""):
    """Its noise depends on the seed alone."""
    return f"{before}\necho loss=$(($1 + {offset})).$(($2 % 7))\n"


def configure(project, **keys):
    project.config(**{"parameters": PARAMETERS} | KEYS | keys)


def column(project, name):
    return [row.get(f"trial.{name}") for row in project.rows()]


def best(project):
    [found] = project.json("best")
    return found


@pytest.fixture
def searched(project):
    project.write("score.sh", script())
    configure(project)
    project.call("run")
    return project


def test_a_harmless_edit_costs_one_trial_outside_the_budget(searched):
    before = best(searched)
    assert "version" not in before and "trial.version" not in searched.rows()[0]
    searched.write("score.sh", script(before="# a comment"))
    warned = searched.call("best", "--format", "{trial.id}")
    assert warned.stdout == f"{before['id']}\n" and "older than the command (score.sh changed)" in warned.stderr
    assert "older than the command" in searched.call("status").stdout

    said = searched.call("run", "--trials", 5).stderr
    assert "changed: score.sh" in said and "all history stands" in said and "[5/4]" not in said
    check = searched.rows()[4]
    assert (check["trial.origin"], check["trial.from"]) == ("repeat", str(before["id"]))
    assert check["trial.seed"] == str(before["seed"])
    assert column(searched, "version") == list("111122")
    assert not any(trial["outdated"] for trial in searched.json("trials"))
    assert searched.call("best", "--format", "json").stderr == ""


def test_a_real_edit_retires_the_old_results_and_changing_back_restores_them(searched, tmp_path_factory):
    before = best(searched)
    searched.write("score.sh", script(5000))
    said = searched.call("run").stderr
    assert "only steer" in said and "Raise `trials`" in said
    assert (best(searched)["id"], best(searched)["version"], len(searched.rows())) == (5, 2, 5)
    searched.call("run", "--trials", 6)
    assert column(searched, "version") == list("1111222")
    assert "4 outdated" in searched.call("status").stdout

    bare = tmp_path_factory.mktemp("bare")
    shutil.copy(searched.ledger, bare)
    assert searched.json("best", "--dir", bare)[0]["metrics"]["loss"] > 5000

    searched.write("score.sh", script())
    assert best(searched)["id"] == before["id"]
    assert "version 1 again" in searched.call("run", "--trials", 7).stderr
    assert column(searched, "version") == list("11112221")


def test_same_skips_the_check_and_overrules_only_a_removed_one(searched):
    searched.write("score.sh", script(before="# a comment"))
    assert "all history stands" in searched.call("run", "--same").stderr
    assert len(searched.rows()) == 4 and "older" not in searched.call("best").stdout

    searched.write("score.sh", script(5000))
    searched.call("run")
    assert "--same changes nothing" in searched.call("run", "--same").stderr
    searched.call("remove", 5)
    searched.call("run", "--same")
    assert len(searched.rows()) == 5 and best(searched)["id"] < 5


def test_results_that_cannot_be_checked_only_steer(searched):
    searched.write("score.sh", script(5000))
    configure(searched, parameters={"x": [1000, 1001]}, trials=5)
    assert "No earlier result can be checked" in searched.call("run").stderr
    configure(searched)
    assert "older than the command" in searched.call("best").stdout


def test_a_broken_edit_decides_nothing(searched):
    before = best(searched)["id"]
    searched.write("score.sh", "exit 1")
    searched.call("run", "--trials", 6)
    assert "older than the command" in searched.call("best").stdout
    searched.write("score.sh", script(before="# mended"))
    searched.call("run")
    assert column(searched, "status")[4:] == ["removed"] * 3 + ["ok"] and best(searched)["id"] == before


def test_a_best_setting_that_fails_now_is_not_best(searched):
    searched.write("score.sh", script(before=f"[ $1 != {best(searched)['parameters']['x']} ] || exit 1"))
    searched.call("run", "--trials", 6)
    assert column(searched, "status")[4] == "failed" and best(searched)["id"] > 5


def test_an_interrupted_check_runs_again(searched):
    searched.write("score.sh", script(5000, "touch began; [ -e go ] || sleep 60"))
    run = searched.start("run")
    while not (searched.folder / "began").exists() and run.poll() is None:
        time.sleep(0.01)
    run.send_signal(signal.SIGINT)
    assert "older than the command" in run.communicate()[1]
    searched.write("go", "")
    searched.call("run")
    assert len(searched.rows()) == best(searched)["id"] == 5


@pytest.mark.parametrize(("at", "workers"), [(1, 1), (3, 1), (4, 3)])
def test_an_edit_during_a_run_is_noticed(project, at, workers):
    project.write("next", script(5000))
    project.write("score.sh", script(before=f"[ $3 != {at} ] || mv next score.sh"))
    configure(project, command=KEYS["command"] + " {trial.id}", trials=9, workers=workers)
    assert "changed: score.sh" in project.call("run").stderr
    assert column(project, "origin").count("repeat") == 1 and len(project.rows()) == 10
    standing = [trial for trial in project.json("trials") if not trial["outdated"]]
    assert len(standing) > 1 and all(trial["metrics"]["loss"] > 5000 for trial in standing)


def test_files_that_trials_write_are_no_change_but_small_inputs_are(project):
    for name in ("made.sh", "history.txt", "offset.txt"):
        project.write(name, "0")
    project.write("make.sh", 'echo "echo loss=$(($1 + $(cat $2)))" > made.sh; echo $1 >> $3; echo $1 > $4')
    configure(project, setup="sh make.sh {x} offset.txt history.txt fresh.py", command="sh made.sh")
    project.call("run")
    project.write("history.txt", "emptied")
    project.call("run", "--trials", 6)
    assert len(project.rows()) == 6 and "trial.version" not in project.rows()[0]
    project.write("offset.txt", "5000")
    assert "changed: offset.txt" in project.call("run").stderr


def test_a_script_that_starts_to_rewrite_itself_is_not_checked_for_ever(searched):
    searched.write("score.sh", script(before="echo '#' >> score.sh"))
    searched.call("run", "--trials", 8)
    assert column(searched, "origin").count("repeat") <= 2


def test_no_secret_is_written_or_shown(searched):
    configure(searched, env={"API_TOKEN": "hunter2-sesame"})
    said = searched.call("run").stderr
    files = [path.read_bytes() for path in searched.ledger.parent.rglob("*") if path.is_file()]
    assert "changed: `env`" in said and "sesame" not in said and not any(b"sesame" in each for each in files)


def test_a_ledger_without_a_record_takes_the_present_command(project):
    shutil.copytree(Path(__file__).parents[1] / "ledger" / "data" / "version_1", project.ledger.parent)
    text = (project.ledger.parent / "search.yaml").read_text()
    project.config(text + "\nenv: {EDITED: since}\n")
    assert "older" not in project.call("best").stdout
    project.call("ask")
    assert "trial.version" not in project.rows()[0]


def test_ask_add_and_python_follow_the_change(searched):
    before = best(searched)
    searched.write("score.sh", script(5000))
    [check] = searched.json("ask")
    assert (check["parameters"], check["seed"], check["version"]) == (before["parameters"], before["seed"], 2)
    assert "only steer" in searched.call("tell", check["id"], 6000).stderr
    searched.call("add", "x=7", "loss=5007")
    search = Search(searched.folder / "search.yaml")
    assert search.best().id == 6 and [row["trial.version"] for row in search.trials()] == [1, 1, 1, 1, 2, 2]
    assert Search({"minimize": "loss", "parameters": PARAMETERS, "dir": searched.ledger.parent}).best().id == 6
    assert "this is version 2" in search.report().read_text(encoding="utf-8")
    searched.write("score.sh", script(7000))
    assert "older than the command" in search.report().read_text(encoding="utf-8")


def test_another_search_does_not_mix_the_versions(searched):
    searched.write("score.sh", script(before="# a comment"))
    searched.call("run", "--trials", 5)
    searched.write("score.sh", script(5000))
    searched.call("run", "--trials", 6)
    other = Search({"minimize": "loss", "parameters": PARAMETERS})
    assert len(other.add(searched.ledger)) == 2 and other.best().metrics["loss"] > 5000
    configure(searched, dir="next", learn_from=["search.bayesopt"], method="bayes")
    assert searched.json("check")[0]["sources"][0]["trials"] == 6


def test_no_checkpoint_of_another_version_is_resumed(project):
    body = "[ -e $3/made ] || echo {0} > $3/made; echo loss=$(($1 + $(cat $3/made)))"
    epochs = {"epochs": {"values": [1, 9], "fidelity": True}}
    configure(project, command="sh score.sh {x} {epochs} {trial.checkpoint}", parameters=PARAMETERS | epochs, trials=2)
    project.write("score.sh", body.format(0))
    project.call("run")
    old = len(project.rows())
    project.write("score.sh", body.format(5000))
    project.call("run", "--trials", 5, "--workers", 2)
    new = project.rows()[old:]
    assert new[0]["epochs"] == "9" and "promoted" in [row["trial.origin"] for row in new]
    assert all(float(row["loss"]) > 5000 for row in new)


def test_an_interrupted_trial_does_not_find_its_old_work(searched):
    configure(searched, command=KEYS["command"] + " {trial.dir}")
    searched.write("score.sh", script(before="touch $3/old; kill -INT $BOSS; sleep 60").replace("$BOSS", "$(cat boss)"))
    run = searched.start("run", "--same", "--trials", 5)
    searched.write("boss", str(run.pid))
    run.communicate()
    searched.write("score.sh", script(5000, "[ ! -e $3/old ] || exit 1"))
    assert "kept aside" in searched.call("run", "--trials", 5).stderr
    assert (column(searched, "status")[4], column(searched, "version")[4]) == ("ok", "2")


def test_early_stop_forgets_the_old_curves(project):
    configure(project, early_stop=True, trials=3)
    project.write("score.sh", "for i in $(seq 9); do echo loss=$(($1 + 9 - i)); done")
    project.call("run")
    old = len(project.rows())
    project.write("score.sh", "for i in $(seq 36); do echo loss=$(($1 + 5036 - i)); done")
    project.call("run", "--trials", 6)
    assert [row["trial.steps"] for row in project.rows()[old : old + 2]] == ["36", "36"]
    assert best(project)["metrics"]["loss"] > 5000
