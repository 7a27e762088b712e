"""The parent of a trial's processes: a small program that runs one command at a time, and ends all that it started.

It outlives a killed bayesopt for as long as that takes. On Linux it adopts orphans, so no `setsid` or double fork leads
out of its reach, and whatever descends from it is the command's. It copies the output into the logs itself, and so
knows if any was lost. It is run as a script, with the standard library only.
"""

import errno
import marshal
import os
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

NAME = "trial-keeper"  # neither `pkill python` nor `pkill -f bayesopt` should find it
GRACE_SECONDS = 3
FLUSH_SECONDS = 0.1  # for a `tee` that is still writing when its script has exited
POLL_SECONDS = 0.02
PIPE_BYTES = 1 << 16
LARGEST_PIPE_BYTES = 1 << 20
END, KILL = "end", "kill"

PR_SET_NAME, PR_SET_CHILD_SUBREAPER = 15, 36


def send(channel: socket.socket, message: Sequence[object], files: Sequence[int] = ()) -> None:
    """A peer that has gone is noticed by the next `receive`."""
    data = marshal.dumps(message)  # type: ignore[arg-type]
    with suppress(ConnectionError):
        data = len(data).to_bytes(4) + data
        if files:
            data = data[socket.send_fds(channel, [data[:4]], files) :]
        channel.sendall(data)


def receive(channel: socket.socket) -> tuple[Any, list[int]]:
    """A message and the open files that came with it. Raises EOFError if the peer has gone."""
    try:
        header, files, _, _ = socket.recv_fds(channel, 4, 3)
        data, size = b"", int.from_bytes(header)
        while len(data) < size and (more := channel.recv(size - len(data))):
            data += more
    except ConnectionError:
        raise EOFError from None
    return marshal.loads(data), files


class Keeper:
    """For each command it sends three messages: it has started, it has exited, and nothing of it is left."""

    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        self._adopts_orphans = _adopt_orphans()
        self._wakeup, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:  # a command inherits that, but not a handler
                signal.signal(number, lambda *_: None)
        self._is_orphaned = False
        self._logs: dict[int, int] = {}  # by the pipe that feeds each
        self._order = ""
        self._write_error = 0
        self._command: subprocess.Popen[bytes] | None = None
        self._started = self._flushed = 0.0

    def serve(self) -> None:
        with suppress(EOFError):
            while not self._is_orphaned:
                message, files = receive(self._channel)
                if files:  # else it is an order that came too late for its command
                    argv, folder, env = message
                    self._keep(argv, folder, env, files)

    def _keep(self, argv: list[bytes], folder: bytes, env: dict[bytes, bytes], files: list[int]) -> None:
        """The first of `files` is a lock, to be held while any process lives. The others are the logs."""
        self._order, self._write_error = "", 0
        self._start(argv, folder, env, files[1:])
        while not self._order:
            self._attend(None)
        is_clear = self._end_processes()
        self._drain()
        for file in (*files, *self._logs):
            os.close(file)
        self._logs.clear()
        send(self._channel, [self._write_error, is_clear])

    def _start(self, argv: list[bytes], folder: bytes, env: dict[bytes, bytes], logs: list[int]) -> None:
        pipes = [os.pipe() for _ in logs]
        for (reader, _), log in zip(pipes, logs, strict=True):
            os.set_blocking(reader, False)
            self._logs[reader] = log
        self._started = time.monotonic()
        try:
            self._command = _spawn(argv, folder, env, pipes[0][1], pipes[-1][1])
            send(self._channel, [self._command.pid])
        except OSError as error:
            self._command = None
            self._write(logs[-1], os.fsencode(error.filename or argv[0]) + f": {error.strerror}\n".encode())
            send(self._channel, [0])
            send(self._channel, [127 if error.errno == errno.ENOENT else 126, 0.0])  # as a shell would
        for _, writer in pipes:
            os.close(writer)

    def _attend(self, seconds: float | None) -> None:
        """Wait for output, an order or a child's exit, and deal with it."""
        channel = self._channel.fileno()
        ready, _, _ = select.select([self._wakeup, *self._logs, *[channel] * (not self._is_orphaned)], [], [], seconds)
        self._copy([pipe for pipe in ready if pipe in self._logs])
        if self._wakeup in ready:
            os.read(self._wakeup, PIPE_BYTES)
            self._reap()
        if channel in ready:
            try:
                [order], _ = receive(self._channel)
            except EOFError:
                order, self._is_orphaned = END, True
            self._order = KILL if self._order == KILL else order

    def _drain(self) -> None:
        self._copy(list(self._logs), LARGEST_PIPE_BYTES)

    def _copy(self, pipes: list[int], most: int = PIPE_BYTES) -> None:
        for pipe in pipes:
            with suppress(BlockingIOError):
                if data := os.read(pipe, most):
                    self._write(self._logs[pipe], data)
                else:
                    del self._logs[pipe]
                    os.close(pipe)

    def _write(self, log: int, data: bytes) -> None:
        try:
            while data:
                data = data[os.write(log, data) :]
        except OSError as error:
            self._write_error = error.errno or errno.EIO

    def _reap(self) -> bool:
        """Whether any child is left."""
        with suppress(ChildProcessError):
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if self._command and self._command.returncode is None and child[0] == self._command.pid:
                    now = time.monotonic()
                    self._command.returncode = os.waitstatus_to_exitcode(child[1])
                    self._flushed = now + FLUSH_SECONDS
                    self._drain()
                    send(self._channel, [self._command.returncode, now - self._started])
            return True
        return False

    def _end_processes(self) -> bool:
        """Politely, then by force. False if some cannot be ended, as another user's cannot."""
        if self._ends_by(self._flushed):
            return True
        self._signal(signal.SIGTERM)
        self._signal(signal.SIGCONT)
        self._ends_by(time.monotonic() + GRACE_SECONDS)
        deadline = time.monotonic() + GRACE_SECONDS
        while self._has_processes() and time.monotonic() < deadline:
            self._signal(signal.SIGKILL)
            self._attend(POLL_SECONDS)
        if self._command and self._command.returncode is None:
            self._command.returncode = -signal.SIGKILL
            send(self._channel, [self._command.returncode, time.monotonic() - self._started])
        return not self._has_processes()

    def _ends_by(self, deadline: float) -> bool:
        while self._has_processes():
            if self._order == KILL or time.monotonic() >= deadline:
                return False
            self._attend(POLL_SECONDS)
        return True

    def _has_processes(self) -> bool:
        return self._reap() or (not self._adopts_orphans and self._signal(0))

    def _signal(self, number: int) -> bool:
        """By group, which also reaches a child that is just being forked. Whether it reached any."""
        groups = _groups_below(os.getpid()) if self._adopts_orphans else {self._command.pid} if self._command else set()
        reached = False
        for group in groups:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, number)
                reached = True
        return reached


def _spawn(argv: list[bytes], folder: bytes, env: dict[bytes, bytes], out: int, err: int) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=out, stderr=err, cwd=folder, env=env, start_new_session=True
        )
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
    return _spawn([b"/bin/sh", b"-c", b'exec "$@"', b"sh", *argv], folder, env, out, err)  # a script with no #! line


def _adopt_orphans() -> bool:
    if sys.platform != "linux" or not os.path.exists("/proc/self/stat"):
        return False
    import ctypes

    prctl, zeros = ctypes.CDLL(None).prctl, [ctypes.c_ulong(0)] * 3
    prctl(PR_SET_NAME, NAME.encode(), *zeros)
    return bool(prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1), *zeros) == 0)


def _groups_below(ancestor: int) -> set[int]:
    """The process groups of its descendants. The command has its own session, so no outsider can be in one of them."""
    children: dict[int, list[tuple[int, int]]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError, ValueError), open(f"/proc/{name}/stat", "rb") as file:
            _, parent, group = file.read().rpartition(b")")[2].split()[:3]
            children.setdefault(int(parent), []).append((int(name), int(group)))
    groups, parents = set(), [ancestor]
    while parents:
        for pid, group_id in children.pop(parents.pop(), ()):
            parents.append(pid)
            groups.add(group_id)
    return groups


if __name__ == "__main__":
    Keeper(socket.socket(fileno=0)).serve()
