"""The part of a cluster's pool that runs on a Dask worker."""

import threading
from collections import defaultdict
from contextlib import suppress

from distributed import Worker, get_worker
from distributed.core import Status as WorkerStatus

from bayesopt_cli.core.trial import Status
from bayesopt_cli.execute.control import Control
from bayesopt_cli.execute.job import LOST, Job, Outcome, without_metrics
from bayesopt_cli.execute.runner import run_trial

WATCH_SECONDS = 0.1
LEAVING = (WorkerStatus.closing, WorkerStatus.closed, WorkerStatus.failed)
WORKER_LOST = Outcome(without_metrics(Status.INTERRUPTED, LOST))

_controls: defaultdict[str, Control] = defaultdict(Control)  # by task; an interrupt may come before its task


def run_job(job: Job, key: str, output_topic: str | None) -> Outcome:
    if not claim(job, key):  # it was withdrawn; or Dask runs it again, as a lost worker is back at the same address
        return WORKER_LOST
    worker, control, done = get_worker(), _controls[key], threading.Event()

    def send_output(trial_id: int, text: str) -> None:
        worker.log_event(str(output_topic), [trial_id, text])

    threading.Thread(target=_watch, args=[worker, key, control, done], daemon=True).start()
    try:
        outcome = run_trial(job, control, send_output if output_topic else None)
    finally:
        done.set()
        del _controls[key]
    if worker.status in LEAVING:
        return WORKER_LOST  # what is ending the worker may have ended the command
    return outcome._replace(doubt_until=0.0)  # this machine's clock and shutdowns mean nothing to the run's


def interrupt(keys: list[str], force: bool) -> None:
    for key in keys:
        _controls[key].interrupt(force)


def claim(job: Job, key: str) -> bool:
    """True for the first who asks: the worker, to begin the task, or the run, to withdraw it."""
    folder = job.config.trial_dir(job.trial.id)
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (folder / f".{key}").touch(exist_ok=False)
        return True
    return False


def _watch(worker: Worker, key: str, control: Control, done: threading.Event) -> None:
    """Dask cannot stop a task's thread. When the task's client has gone, it only marks the task as cancelled."""
    while not done.wait(WATCH_SECONDS):
        task = worker.state.tasks.get(key)
        if task is None or task.state == "cancelled" or worker.status in LEAVING:
            control.interrupt()
            return
