"""A real Dask scheduler and real workers, on the loopback address."""

import json
import signal
import socket
import subprocess
import sys

import pytest
from distributed import LocalCluster, Status
from execute.processes import column, configure, finish, lines, living, statuses, wait_for, wait_for_lines

# Hangs until a file named after the trial, or `go`, exists. Its keeper's parent is the worker.
WAITING = """
echo {trial.id} $$ $(ps -o ppid= -p $PPID) >> started
until test -e go -o -e go{trial.id}; do sleep 0.05; done
echo {trial.id} >> done; echo loss: {x}
"""


class Cluster:
    def __init__(self, folder):
        self.file = folder / "scheduler.json"
        self.processes = []
        self.scheduler = self._start(
            "distributed.cli.dask_scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0"
        )
        self.address = wait_for(self._address)

    def add_worker(self, *options, before=""):
        options = ["--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0", *options]
        return self._start("distributed.cli.dask_worker", *options, before=before)

    def _address(self):
        text = self.file.read_text() if self.file.exists() else ""
        return text.rstrip().endswith("}") and json.loads(text)["address"]

    def _start(self, module, *options, before=""):
        code = f"import sys; {before}\nfrom {module} import main; main()"
        options = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", self.file, *options]
        with (self.file.parent / "log").open("a") as log:
            process = subprocess.Popen([sys.executable, "-c", code, *options], stderr=log, cwd=self.file.parent)
        self.processes.append(process)
        return process


@pytest.fixture
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def started(project, count):
    """The trial's id, its process and its worker's, for each start so far."""
    return [line.split() for line in wait_for_lines(project, "started", count)]


def test_a_killed_workers_trial_is_rerun_once_and_fails_at_a_second_loss(project, cluster):
    workers = {str(worker.pid): worker for worker in (cluster.add_worker(), cluster.add_worker())}
    configure(project, WAITING, trials=6, scheduler=str(cluster.file), teardown="echo {trial.id} >> teardowns")
    run = project.start("run")
    (spared, _, _), (lost, pid, worker) = started(project, 2)
    workers[worker].kill()
    wait_for(lambda: not living([pid]) and "interrupted" in statuses(project))
    project.write(f"go{spared}", "")
    assert started(project, 3)[2][0] == lost
    project.write(f"go{lost}", "")

    unlucky, _, worker = started(project, 4)[3]
    workers[worker].kill()
    newcomer = cluster.add_worker()
    assert started(project, 5)[4][0] == unlucky
    newcomer.terminate()
    wait_for(lambda: "failed" in statuses(project) and not living([started(project, 5)[4][1]]))
    project.write("go", "")
    cluster.add_worker()
    finish(run, 0)
    assert statuses(project) == ["ok", "ok", "failed", "ok", "ok", "ok"]
    assert "lost" in column(project, "trial.note")[2]
    assert sorted(lines(project, "done")) == ["1", "2", "4", "5", "6"]
    assert lines(project, "teardowns").count(lost) == 2


def test_remote_processes_end_with_the_run_a_timeout_or_the_scheduler(project, cluster):
    cluster.add_worker()
    configure(project, WAITING, scheduler=cluster.address, early_stop=True)
    for count, (number, code) in enumerate([(signal.SIGINT, 130), (signal.SIGKILL, -9)], start=1):
        run = project.start("run")
        pid = started(project, count)[-1][1]
        run.send_signal(number)
        finish(run, code)
        wait_for(lambda: not living([pid]))  # noqa: B023
        assert project.json("trials")[0]["status"] == "interrupted"

    configure(project, f"echo from afar; {WAITING}", scheduler=cluster.address, trial_timeout=1)
    assert "from afar" in project.call("run", "--verbose", code=1).stderr.partition("timeout")[0]
    assert statuses(project) == ["timeout"]
    assert not living([started(project, 3)[-1][1]])

    configure(project, WAITING, scheduler=cluster.address)
    run = project.start("run")
    pid = started(project, 4)[-1][1]
    cluster.scheduler.kill()
    assert "Lost the Dask scheduler" in finish(run, 1)
    wait_for(lambda: not living([pid]))
    assert statuses(project) == ["interrupted"]


@pytest.mark.parametrize(
    ("before", "message"),
    [
        ("sys.modules['bayesopt_cli'] = None", "lacks the package"),
        ("import os; d = os.path.isdir; os.path.isdir = lambda p: d(p) and 'search.bayesopt' not in str(p)", "not see"),
    ],
)
def test_an_unfit_worker_is_an_error_and_fails_no_trial(project, cluster, before, message):
    cluster.add_worker(before=before)
    configure(project, "echo loss: 1", scheduler=cluster.address)
    assert message in project.call("run", code=1).stderr
    assert project.json("trials") == []


def test_a_paused_worker_gets_no_trial_and_an_adaptive_cluster_grows_from_nothing(project):
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "memory_limit": None}
    with LocalCluster(n_workers=0, threads_per_worker=1, processes=False, **options) as cluster:
        adaptive = cluster.adapt(minimum=0, maximum=1, interval="50ms", wait_count=1000)
        configure(project, WAITING, trials=3, scheduler=cluster.scheduler_address)
        run = project.start("run")
        started(project, 1)
        adaptive.stop()
        [worker] = cluster.workers.values()
        worker.loop.add_callback(setattr, worker, "status", Status.paused)  # as its memory monitor does
        project.write("go", "")
        wait_for(lambda: "ok" in statuses(project))
        cluster.scale(2)
        finish(run, 0)
        assert worker.state.executed_count == 1
    assert (statuses(project), lines(project, "done")) == (["ok"] * 3, ["1", "2", "3"])


def test_an_unreachable_scheduler(project):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        configure(project, "echo loss: 1", scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
        assert "Cannot reach the Dask scheduler" in project.call("run", code=1).stderr


def test_without_the_extra(project):
    project.write("hidden/distributed.py", "raise ImportError")
    configure(project, "echo loss: 1", scheduler="tcp://127.0.0.1:1")
    assert "[dask]" in project.call("run", code=2, env={"PYTHONPATH": "hidden"}).stderr
