"""Where jobs run. The local pool is here; the cluster's is in cluster.py."""

import threading
from collections.abc import Callable
from typing import Protocol

from bayesopt_cli.config.config import Config
from bayesopt_cli.execute.bash import find_bash
from bayesopt_cli.execute.control import Control
from bayesopt_cli.execute.environment import INHERITED
from bayesopt_cli.execute.gpus import visible_gpus
from bayesopt_cli.execute.job import Job, OnOutput, Outcome
from bayesopt_cli.execute.runner import run_trial

Report = Callable[[Job, Outcome | Exception], None]  # called once for each job, from any thread


class Pool(Protocol):
    def capacity(self) -> int:
        """How many jobs can run at once. Raises BayesoptError if none ever will."""

    def start(self, job: Job) -> None: ...

    def interrupt(self, force: bool) -> None: ...

    def close(self) -> None: ...


class LocalPool:
    """A thread waits for each trial."""

    def __init__(self, config: Config, report: Report, on_output: OnOutput | None) -> None:
        if any(isinstance(command, str) for command in (config.setup, config.command, config.teardown)):
            find_bash()  # before anything is written
        self._gpus = visible_gpus(config, INHERITED)
        self._workers = config.workers or len(self._gpus) or 1
        self._report = report
        self._on_output = on_output
        self._controls: dict[int, Control] = {}  # by slot

    def capacity(self) -> int:
        return self._workers

    def start(self, job: Job) -> None:
        control = self._controls[job.slot] = Control()
        job = job._replace(gpu=self._gpus[job.slot] if self._gpus else None)
        threading.Thread(target=self._work, args=[job, control], daemon=True).start()

    def interrupt(self, force: bool) -> None:
        for control in self._controls.values():
            control.interrupt(force)

    def close(self) -> None:
        self._controls.clear()

    def _work(self, job: Job, control: Control) -> None:
        try:
            self._report(job, run_trial(job, control, self._on_output))
        except Exception as error:
            self._report(job, error)
