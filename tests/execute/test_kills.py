"""SIGKILL at random moments. KILLS=200 asks for the full number."""

import os
import random
import shutil
import signal
import time

import pytest
from execute.processes import configure, lines, living, wait_for

KILLS = int(os.environ.get("KILLS", 12))
COLUMNS = ("trial.id", "trial.status", "x", "y", "loss", "trial.seed", "trial.origin")
COMMAND = """
sleep 600 & echo $! >> pids; echo $$ >> pids
echo {trial.id} >> runs
sleep 0.01
awk 'BEGIN { print "loss:", ({x} - 0.3) ^ 2 + ({y} - 0.6) ^ 2 }'
"""


def history(project):
    return [[row[name] for name in COLUMNS] for row in project.rows()] if project.ledger.exists() else []


@pytest.mark.parametrize(("method", "workers", "share"), [("bayes", 1, 0.25), ("random", 1, 0.5), ("random", 8, 0.25)])
def test_a_killed_search_ends_like_an_unbroken_one(project, method, workers, share):
    parameters = {name: {"min": 0.0, "max": 1.0} for name in "xy"}
    trials = 12 if workers == 1 else 40
    configure(project, COMMAND, method=method, workers=workers, trials=trials, parameters=parameters)
    project.call("run")
    unbroken = history(project)
    rng = random.Random(0)
    kills = 0
    while kills < KILLS * share:
        shutil.rmtree(project.ledger.parent)
        project.write("runs", "")
        runs_when_done = {}
        while kills < KILLS * share and len(runs_when_done) < trials:
            kills += kill_at_a_random_moment(project, rng)
            wait_for(lambda: not living(lines(project, "pids")), seconds=20)
            project.write("pids", "")
            for row in history(project):
                if row[1] == "ok":
                    runs_when_done.setdefault(row[0], lines(project, "runs").count(row[0]))
        project.call("run")
        assert history(project) == unbroken
        assert runs_when_done == {trial: lines(project, "runs").count(trial) for trial in runs_when_done}


def kill_at_a_random_moment(project, rng):
    """Mostly among the trials, sometimes during start-up. False if the run ended first."""
    started = len(lines(project, "runs"))
    run = project.start("run", start_new_session=True)
    if rng.random() < 0.8:
        wait_for(lambda: len(lines(project, "runs")) > started or run.poll() is not None)
    time.sleep(rng.expovariate(10))
    if run.poll() is None:
        rng.choice([os.kill, os.killpg])(run.pid, signal.SIGKILL)
    stderr = run.communicate()[1]
    assert run.returncode in (0, -signal.SIGKILL), stderr
    return run.returncode != 0
