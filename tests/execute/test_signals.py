import os
import signal
import time

import pytest
from execute.processes import column, configure, finish, lines, living, statuses, wait_for, wait_for_lines

# Hangs until `resumed` exists, and answers SIGTERM as if it had finished.
POLITE = """
test -e resumed && { echo loss: 1; exit; }
trap 'echo loss: 0; exit 0' TERM
sleep 600 &
echo $! >> pids
echo $$ >> leaders
wait
"""
STUBBORN = "trap 'echo >> terms' TERM; echo $$ >> pids; while :; do sleep 0.1; done"


@pytest.mark.parametrize(
    ("number", "workers"), [(signal.SIGINT, 1), (signal.SIGTERM, 1), (signal.SIGHUP, 8), (signal.SIGINT, 8)]
)
def test_a_signal_interrupts_and_the_next_run_repeats(project, number, workers):
    configure(project, POLITE, trials=workers, workers=workers, teardown="echo {trial.id} >> teardowns")
    run = project.start("run")
    leaders = wait_for_lines(project, "leaders", workers)
    run.send_signal(number)
    finish(run, 128 + number)
    assert not living(leaders + lines(project, "pids"))
    assert statuses(project) == ["interrupted"] * workers
    assert len(lines(project, "teardowns")) == workers
    points = column(project, "x")
    project.write("resumed", "")
    project.call("run")
    assert (column(project, "x"), statuses(project)) == (points, ["ok"] * workers)
    assert len(lines(project, "teardowns")) == 2 * workers


def test_a_second_ctrl_c_does_not_wait_and_leaves_teardown_to_the_next_run(project):
    configure(project, STUBBORN, teardown="test -e resumed || sleep 600; echo >> teardowns")
    run = project.start("run")
    pids = wait_for_lines(project, "pids")
    run.send_signal(signal.SIGINT)
    wait_for_lines(project, "terms")
    wait_for(lambda: run.send_signal(signal.SIGINT) or not living(pids))
    wait_for(lambda: run.poll() is not None or run.send_signal(signal.SIGINT))
    assert statuses(project) == ["interrupted"]
    project.write("resumed", "")
    configure(project, "echo loss: 1", teardown="echo >> teardowns")
    project.call("run")
    assert len(lines(project, "teardowns")) == 2


def test_nohup(project):
    configure(project, "echo >> started; until test -e go; do sleep 0.02; done; echo loss: 1", trials=2)
    run = project.start("run", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    wait_for_lines(project, "started")
    run.send_signal(signal.SIGHUP)
    project.write("go", "")
    finish(run, 0)
    assert statuses(project) == ["ok", "ok"]


@pytest.mark.parametrize("script", [POLITE, "echo $$ >> leaders; exec sleep 600"])
def test_a_shutdown_that_reaches_the_trial_first(project, script):
    configure(project, script)
    run = project.start("run")
    [leader] = wait_for_lines(project, "leaders")
    time.sleep(0.5)  # a result is held back for longer, the longer its trial ran
    os.killpg(int(leader), signal.SIGTERM)
    time.sleep(0.005)
    run.terminate()
    finish(run, 143)
    assert statuses(project) == ["interrupted"]


@pytest.mark.parametrize("workers", [1, 8])
def test_after_sigkill_a_new_run_waits_for_the_old_trials_and_tears_them_down(project, workers):
    teardown = "echo {trial.id} {trial.slot} $(ps -o stat= -p $(cat {trial.dir}/pid) | grep -v Z) >> teardowns"
    keys = {"trials": workers, "setup": "sleep 600 & echo $! >> servers", "teardown": teardown}
    configure(project, f"echo $$ > {{trial.dir}}/pid; {STUBBORN}", workers=workers, **keys)
    run = project.start("run", start_new_session=True)
    pids = wait_for_lines(project, "pids", workers)
    os.killpg(run.pid, signal.SIGKILL)
    finish(run, -signal.SIGKILL)
    configure(project, "echo loss: $(wc -l < teardowns)", **keys)
    project.call("run")
    assert not living(pids + lines(project, "servers"))
    assert len(lines(project, "terms")) == workers
    assert set(lines(project, "teardowns")[:workers]) == {f"{slot + 1} {slot}" for slot in range(workers)}
    assert float(column(project, "loss")[0]) == workers
