import fcntl
import os
import resource
import shlex
import shutil
import stat
import subprocess
import sys

import pytest

from bayesopt_cli.core import ranking
from bayesopt_cli.core.errors import BayesoptError, InputError
from bayesopt_cli.core.trial import Result, Status
from bayesopt_cli.exchange.words import result_words
from bayesopt_cli.study.transitions import ABANDONED

LOOP = """
for i in 1 2 3; do
  id=$(bayesopt ask search.yaml --format '{trial.id}') && bayesopt tell search.yaml "$id" "$id" && echo "$id" || exit 1
done
"""
HOLDER = """
import os, pathlib, sys
from bayesopt_cli.config.load import load_config
from bayesopt_cli.study import open_study
from bayesopt_cli.core.trial import Status
study = open_study(load_config(pathlib.Path("search.yaml")), print)
with study.hold():
    study.ask(1, Status.RUNNING)
    if os.fork():
        print("holding", flush=True)
    sys.stdin.read()
"""


def files_of_at_most(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("room", [50, 400], ids=["for neither file", "for the ledger only"])
def test_a_full_disk_leaves_the_ledger_and_prints_the_result(project, lab, room):
    lab.fill(0.5, None)
    before = lab.files()
    no_cache = {"PYTHONDONTWRITEBYTECODE": "1"}  # Python would leave cut-off bytecode for the other tests
    done = project.call("tell", 2, "-0.25", "--sem", 0.5, code=1, env=no_cache, preexec_fn=files_of_at_most(room))
    assert lab.files() == before
    _, command, _, *words = shlex.split(done.stderr.splitlines()[-1])
    project.call(command, *words)
    assert lab.study().trials()[1][3:5] == ({"loss": -0.25}, {"loss": 0.5})


def test_readers_create_and_change_nothing(project, lab):
    project.call("trials")
    assert not project.ledger.parent.exists()
    lab.fill(0.5, 0.4)
    project.ledger.write_text("".join(project.ledger.read_text().splitlines(keepends=True)[:2]))
    project.ledger.with_name(".write.lock").unlink()
    before = lab.files()
    project.ledger.parent.chmod(0o555)
    assert len(project.json("trials")) == 2
    project.ledger.parent.chmod(0o755)
    assert lab.files() == before


def test_a_symlink_and_a_mode_survive(project, lab):
    lab.fill(0.5)
    target = project.ledger.rename(project.folder / "shared.csv")
    project.ledger.symlink_to(target)
    target.chmod(0o660)
    lab.fill(0.4)
    assert project.ledger.is_symlink()
    assert len(target.read_text().splitlines()) == 3
    assert stat.S_IMODE(target.stat().st_mode) == 0o660


def test_the_ledger_is_synced_before_it_takes_the_old_ones_place(project, lab, monkeypatch):
    lab.fill(None)
    seen = []
    monkeypatch.setattr(os, "fsync", lambda fd: seen.append((stat.S_ISDIR(os.fstat(fd).st_mode), lab.column("loss"))))
    lab.study().tell(1, lab.ok(0.5))
    assert seen == [(False, [""]), (True, ["0.5"])]


@pytest.mark.parametrize("is_supported", [True, False])
def test_macos_syncs_past_the_drives_cache(lab, monkeypatch, is_supported):
    def full_sync(descriptor, command):
        calls.append(command)
        if not is_supported:
            raise OSError

    lab.fill(None)
    calls = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", full_sync)
    monkeypatch.setattr(os, "fsync", lambda _: calls.append("fsync"))
    lab.study().tell(1, lab.ok(0.5))
    assert calls == ([51] if is_supported else [51, "fsync"]) * 2


@pytest.mark.parametrize("command", ["best", "status", "trials", "explain", "predict", "report"])
def test_a_mistyped_dir_is_an_error_to_a_reader(project, lab, command):
    assert "'tpyo' does not exist" in project.call(command, "--dir", "tpyo", code=2).stderr
    assert not (project.folder / "tpyo").exists()


def test_one_run_at_a_time_and_a_killed_one_leaves_no_lock(project, lab):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER], cwd=project.folder, **pipes) as holder:
        assert holder.stdout.readline() == b"holding\n"
        with pytest.raises(BayesoptError, match="Another `bayesopt run`"), lab.study().hold():
            pass
        with pytest.raises(InputError, match="is being run"):
            lab.study().tell(1, lab.ok(0.5))
        running, _ = lab.fill(0.5)
        assert running.status == Status.RUNNING

        holder.kill()
        holder.wait()  # its forked child lives on
        study = lab.study()
        assert (study.trials()[0].status, study.trials()[0].note) == (Status.INTERRUPTED, ABANDONED)
        with study.hold():
            [again] = study.ask(1, Status.RUNNING)
        assert (again.id, again.point, again.seed) == (1, running.point, running.seed)


def test_a_folder_deleted_under_a_run_is_written_again(project, lab):
    lab.fill(0.5)
    study = lab.study()
    with study.hold():
        study.ask(1, Status.RUNNING)
        shutil.rmtree(project.ledger.parent)
        study.finish(2, lab.ok(0.4))
        assert project.ledger.with_name(".run.lock").exists()
    project.ledger.unlink()
    assert [trial.metrics["loss"] for trial in lab.study().trials()] == [0.5, 0.4]


def test_a_result_outlives_a_typo_saved_during_its_trial(lab):
    lab.fill(0.5)
    study = lab.study()
    with study.hold():
        study.ask(1, Status.RUNNING)
        lab.edit(1, {"loss": "o.5"})
        with pytest.raises(InputError, match=r"bayesopt tell .* 2 loss=0\.4"):
            study.finish(2, lab.ok(0.4))
    lab.edit(1, {"loss": "0.5"})
    assert lab.study().trials()[1].metrics == {"loss": 0.4}


def test_what_others_settle_during_a_run_stands(project, lab):
    study = lab.study()
    with study.hold():
        first, *_ = study.ask(3, Status.RUNNING)
        project.call("remove", 2)
        project.call("tell", 3, 0.1, "--replace")
        assert study.trials()[0] is first
        assert study.finish(2, lab.ok(0.2))[1:4:2] == (Status.REMOVED, {"loss": 0.2})
        assert study.finish(3, lab.ok(0.3)).metrics == {"loss": 0.1}
    assert "loss=0.3 --replace" in lab.messages[0]


def test_excused_failures_cost_no_budget_and_come_first_from_the_ledger_alone(lab):
    lab.configure(trials=2)
    study = lab.study()
    for trial in study.ask(2):
        study.tell(trial.id, Result(Status.FAILED, {}, {}, 0.1, "exit code 127"))
    study.excuse([2])
    lab.backup.unlink()
    trials = lab.study().trials()
    assert (trials[1].status, trials[1].note) == (Status.FAILED, "exit code 127 (to be rerun)")
    assert len(ranking.charged(trials)) == 1
    assert [(t.id, t.seconds, t.note) for t in study.ask(5)] == [(2, None, "")]
    study.requeue([1])
    assert [trial.id for trial in study.ask(5)] == [1]


def test_loops_beside_a_run_lose_nothing(project, lab):
    wait = "until test -e done; do sleep 0.05; done"
    lab.configure(trials=20, command=f"test {{trial.id}} -lt 8 || {wait}; : {{trial.args}}; echo loss: {{trial.id}}")
    run = project.start("run", "--quiet")
    options = {"cwd": project.folder, "env": project.env, "stdout": subprocess.PIPE, "text": True}
    loops = [subprocess.Popen(["sh", "-c", LOOP], **options) for _ in range(4)]
    told = [word for loop in loops for word in loop.communicate(timeout=180)[0].split()]
    project.write("done", "")
    assert run.wait(timeout=180) == 0
    assert len(set(told)) == 12
    assert lab.column("loss") == [f"{number}.0" for number in range(1, 21)]
    assert len(set(lab.column("lr"))) == 20


def test_run_and_ask_tell_propose_the_same(project, lab):
    lab.configure(method="bayes", trials=7, command=": {trial.args}; echo loss: {layers}{trial.id}.1")
    project.call("run", "--trials", 5, "--quiet")
    project.call("run", "--quiet")
    by_run = [(trial.point, trial.seed) for trial in lab.study().trials()]
    shutil.rmtree(project.ledger.parent)
    for _ in range(7):
        [trial] = lab.study().ask()
        lab.study().tell(trial.id, lab.ok(float(f"{trial.point['layers']}{trial.id}.1")))
    assert [(trial.point, trial.seed) for trial in lab.study().trials()] == by_run


def test_a_result_can_share_a_write_with_the_next_start(lab, monkeypatch):
    study = lab.study()
    with study.hold():
        study.ask(1, Status.RUNNING)
        seen = []
        monkeypatch.setattr(os, "fsync", lambda _: seen.append(lab.column("trial.status")))
        study.ask(1, Status.RUNNING, told=(1, lab.ok(0.5)))
        assert study.finish(1, lab.ok(0.5)).metrics == {"loss": 0.5}
    assert seen == [["running"], ["ok", "running"]]
    assert lab.messages == []


@pytest.mark.parametrize("status", [Status.FAILED, Status.TIMEOUT, Status.STOPPED])
def test_the_line_to_paste_records_the_very_result(project, lab, status):
    lab.fill(None)
    project.call("tell", 1, *result_words(Result(status, {"loss": 0.5}, {}, 2.0, "why")))
    [trial] = lab.study().trials()
    assert (trial.status, trial.metrics, trial.seconds, trial.note) == (status, {"loss": 0.5}, 2.0, "why")
    assert "none of" in project.call("tell", 1, "trial.status=running", code=2).stderr
