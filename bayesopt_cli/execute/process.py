"""A command and all that it starts, which cannot outlive us. A keeper runs it."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from bayesopt_cli.core.errors import BayesoptError
from bayesopt_cli.execute import keeper


class _Keeper(NamedTuple):
    process: subprocess.Popen[bytes]
    channel: socket.socket  # it ends when we die, so one mechanism serves a timeout, Ctrl-C and SIGKILL

    def dismiss(self) -> None:
        self.channel.close()
        self.process.wait()


_idle: list[_Keeper] = []  # to start one takes far longer than a quick trial


class Process:
    def __init__(
        self, argv: Sequence[str], folder: Path, env: Mapping[str, str], logs: Sequence[BinaryIO], lock: int
    ) -> None:
        """`logs` take stdout and stderr, or one takes both. `lock` stays open while any of the processes live."""
        self._keeper = _free_keeper()
        self._exited = threading.Event()
        self._sending = threading.Lock()
        self._is_closed = False
        self._pid = 0
        self.ended_by_us = False
        self.seconds = 0.0
        self.ended = time.monotonic()
        self.lost_output = ""  # why a log could not take all of it; known after `close`
        variables = {os.fsencode(name): os.fsencode(value) for name, value in env.items()}
        request = [list(map(os.fsencode, argv)), os.fsencode(folder), variables]
        keeper.send(self._keeper.channel, request, [lock, *(log.fileno() for log in logs)])
        [self._pid] = self._receive()

    def wait(self) -> int:
        """The exit code, negative for a signal. What the command has started may live on until `close`."""
        try:
            code, self.seconds = self._receive()
        finally:
            self.ended = time.monotonic()
            self._exited.set()
        return int(code)

    def exits_within(self, seconds: float) -> bool:
        """For other threads than the one in `wait`."""
        return self._exited.wait(seconds)

    def end(self) -> None:
        """Begin to end its processes: politely, then by force."""
        self._order(keeper.END)

    def kill(self) -> None:
        self._order(keeper.KILL)

    def close(self) -> None:
        """End whatever the command has left running, and wait until it is gone."""
        self.end()
        if not self._is_closed and not self._exited.is_set():
            self.wait()
        if self._is_closed:
            return
        write_error, is_clear = self._receive()
        self.lost_output = os.strerror(write_error) if write_error else ""
        self._let_go(is_reusable=is_clear)

    def _order(self, order: str) -> None:
        with self._sending:
            if not self._is_closed:
                self.ended_by_us = self.ended_by_us or not self._exited.is_set()
                keeper.send(self._keeper.channel, [order])

    def _receive(self) -> Any:
        try:
            return keeper.receive(self._keeper.channel)[0]
        except EOFError:
            if self._pid:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._pid, signal.SIGKILL)
            self._let_go(is_reusable=False)
            raise BayesoptError(f"A trial's {keeper.NAME} process was killed. Run again: the search resumes.") from None

    def _let_go(self, is_reusable: bool) -> None:
        with self._sending:
            self._is_closed = True
        if is_reusable:
            _idle.append(self._keeper)
        else:
            self._keeper.dismiss()


def _free_keeper() -> _Keeper:
    with suppress(IndexError):
        while (found := _idle.pop()).process.poll() is not None:
            found.dismiss()
        return found
    ours, theirs = socket.socketpair()
    script = Path(keeper.__file__)
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    env["PYTHONHOME"] = f"{sys.base_prefix}:{sys.base_exec_prefix}"  # under another name, Python would not find it
    with theirs:
        process = subprocess.Popen(
            [keeper.NAME, "-SP", script.name],
            executable=sys.executable,
            stdin=theirs.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=script.parent,
            env=env,
            start_new_session=True,
        )
    return _Keeper(process, ours)
