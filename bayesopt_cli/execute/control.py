"""Stops a trial from another thread."""

import threading

from bayesopt_cli.execute.process import Process


class Control:
    def __init__(self) -> None:
        self.interrupted = threading.Event()
        self.forced = False
        self._lock = threading.Lock()
        self._processes: dict[Process, bool] = {}  # whether an interrupt spares it

    def interrupt(self, force: bool = False) -> None:
        """End the running command. Force also ends teardown, and gives no grace."""
        with self._lock:
            self.forced = self.forced or force
            self.interrupted.set()
            self._apply()

    def adopt(self, process: Process, spared: bool) -> None:
        with self._lock:
            self._processes[process] = spared
            self._apply()

    def release(self, process: Process) -> None:
        with self._lock:
            del self._processes[process]

    def _apply(self) -> None:
        for process, spared in self._processes.items():
            if self.forced:
                process.kill()
            elif self.interrupted.is_set() and not spared:
                process.end()
