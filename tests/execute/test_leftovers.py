"""No process outlives its trial, and no file of another trial is taken for its own."""

import resource
import shutil
import signal
import subprocess
import sys

import pytest
from execute.processes import column, configure, finish, lines, living, statuses, wait_for, wait_for_lines

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere only the process group is in reach")

# One child has a session of its own. The other is also an orphan, with no trace in its environment.
ESCAPING = """
setsid sh -c 'echo $$ >> pids; exec sleep 600' &
(env -i setsid sh -c 'echo $$ >> pids; exec sleep 600' &)
until test "$(cat pids | wc -l)" -ge 2; do sleep 0.02; done
"""


@on_linux
@pytest.mark.parametrize("ending", ["exit", "timeout", signal.SIGINT, signal.SIGKILL])
def test_a_child_in_its_own_session_is_ended(project, ending):
    keys = {"trial_timeout": 1} if ending == "timeout" else {}
    configure(project, ESCAPING + ("echo loss: 1" if ending == "exit" else "sleep 600"), **keys)
    project.started.append(bystander := subprocess.Popen(["sleep", "600"]))
    run = project.start("run")
    pids = wait_for_lines(project, "pids", 2)
    if isinstance(ending, signal.Signals):
        run.send_signal(ending)
    finish(run, {"exit": 0, "timeout": 1, signal.SIGINT: 130, signal.SIGKILL: -9}[ending])
    if ending == signal.SIGKILL:
        wait_for(lambda: not living(pids))
    assert not living(pids)
    assert bystander.poll() is None


@on_linux
def test_the_end_of_one_trial_spares_the_daemon_of_another(project):
    setup = "(setsid sleep 600 & echo $! > {trial.dir}/pid)"
    command = """
        test {trial.id} != 1 || until test -e 3; do sleep 0.02; done
        kill -0 $(cat {trial.dir}/pid); ps -o stat= -p $(cat {trial.dir}/pid) | grep -qv Z
        touch {trial.id}; echo loss: 1
    """
    configure(project, command, setup=setup, trials=3, workers=2)
    project.call("run")
    assert statuses(project) == ["ok"] * 3


def test_a_killed_keeper_ends_its_trial_and_fails_none(project):
    configure(project, "echo $$ > pids; sleep 0.2; kill -9 $PPID; sleep 600")
    assert "was killed" in project.call("run", code=1).stderr
    assert statuses(project) == ["interrupted"]
    wait_for(lambda: not living(lines(project, "pids")))


def test_a_listed_script_needs_no_first_line(project):
    project.write("trial", "echo loss: $1").chmod(0o755)
    configure(project, ["./trial", "2"])
    assert project.json("run")[0]["metrics"] == {"loss": 2}


def test_a_log_that_lost_its_end_gives_no_earlier_value(project):
    configure(project, "echo loss: 0.1; yes | head -c 200000; echo; echo loss: 0.9")
    limit = 100_001  # writes fail as on a full disk, though there is room by the time that the trial ends
    done = project.call("run", code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert "could not all be written" in done.stderr
    assert statuses(project) == ["interrupted"]
    assert project.json("run")[0]["metrics"] == {"loss": 0.9}


@pytest.mark.parametrize(("ending", "status"), [("", "ok"), ("; exit 3", "failed")])
def test_sigkill_during_teardown_keeps_the_result(project, ending, status):
    teardown = "echo >> teardowns; test -e resumed || sleep 600"
    configure(project, "echo >> runs; echo loss: 500 ms" + ending, teardown=teardown)
    run = project.start("run")
    wait_for_lines(project, "teardowns")
    run.kill()
    finish(run, -9)
    project.write("resumed", "")
    project.call("run", code=int(status != "ok"))
    assert (statuses(project), len(lines(project, "runs")), len(lines(project, "teardowns"))) == ([status], 1, 2)
    assert column(project, "loss") == ["0.5" * (status == "ok")]
    assert not list(project.folder.rglob(".result"))


def test_a_result_in_doubt_of_a_shutdown_is_not_kept(project):
    teardown = "echo >> teardowns; test -e resumed || sleep 600"
    command = """
        echo $$ >> runs; test -e resumed && { echo loss: 1; exit; }
        trap 'echo loss: 0; exit 0' TERM; sleep 600 & wait $! || true
    """
    configure(project, command, teardown=teardown)
    run = project.start("run")
    [leader] = wait_for_lines(project, "runs")
    subprocess.run(["sh", "-c", f"sleep 0.5; kill -s TERM -- -{leader} {run.pid}"], check=True)
    wait_for(lambda: lines(project, "teardowns") and list(project.folder.rglob(".shutdown")))
    run.kill()
    finish(run, -9)
    project.write("resumed", "")
    assert project.json("run")[0]["metrics"] == {"loss": 1}


def test_a_new_trial_starts_in_an_empty_folder(project):
    configure(project, "echo >> {trial.dir}/checkpoint; echo loss: $(wc -l < {trial.dir}/checkpoint)", trials=2)
    trials = project.ledger.parent / "trials"

    def delete_the_history():
        for path in set(project.ledger.parent.iterdir()) - {trials}:
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    project.call("run")
    delete_the_history()
    assert "kept aside" in project.call("run").stderr
    assert list(map(float, column(project, "loss"))) == [1, 1]
    delete_the_history()
    project.call("ask")
    kept = sorted(path.parent.name for path in trials.glob("*/checkpoint"))
    assert kept == ["1.old", "1.old2", "2", "2.old"]


def test_an_interrupted_trial_keeps_its_folder(project):
    configure(project, "test -e {trial.dir}/saved || { echo | tee {trial.dir}/saved > up; sleep 600; }; echo 1")
    run = project.start("run")
    wait_for_lines(project, "up")
    run.kill()
    finish(run, -9)
    assert project.json("run")[0]["metrics"] == {"loss": 1}
