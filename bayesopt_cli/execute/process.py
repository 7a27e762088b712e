"""A command in a session of its own, which cannot outlive us."""

import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

GRACE_SECONDS = 3
FLUSH_SECONDS = 0.1  # for a `tee` that is still writing when its script has exited

# Each command has a guard: a shell that waits for the end of a pipe, and then ends the command's processes. The pipe
# ends when we close it or die, so one mechanism serves a timeout, Ctrl-C and SIGKILL.
GUARD = f"""
trap '' HUP INT TERM
trap 'hurry=1' USR1
read -r id || exit
read -r nothing
living_groups() {{
    if table=$(ps -A -o pgid= -o sess= -o stat=); then
        echo "$table" | awk -v id="$id" '($1 == id || $2 == id) && $3 !~ /^Z/ && !seen[$1]++ {{ print "-" $1 }}'
    elif kill -s 0 -- "-$id"; then
        echo "-$id"
    fi
}}
sleep {GRACE_SECONDS} >/dev/null &
groups=$(living_groups)
kill -s TERM -- $groups
kill -s CONT -- $groups
while [ "$groups" ] && [ -z "$hurry" ] && kill -s 0 $!; do
    sleep 0.05
    groups=$(living_groups)
done
kill -s KILL -- $groups "-$$"
"""

# The command tells the guard its id before it starts, and holds the pipe open until then: it is never unguarded.
ENLIST = "echo $$ >&0; exec </dev/null; "

# Variables that do not survive a shell: dash drops odd names, and macOS keeps DYLD_ from its own programs.
SURVIVES_SHELL = re.compile(r"(?!DYLD_)[A-Za-z_][A-Za-z0-9_]*")


class Process:
    def __init__(
        self, argv: Sequence[str], folder: Path, env: Mapping[str, str], stdout: BinaryIO, stderr: BinaryIO, lock: int
    ) -> None:
        """The guard keeps the file descriptor `lock` open for as long as any of the command's processes live."""
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", GUARD],
            stdin=subprocess.PIPE,
            stdout=lock,
            stderr=subprocess.DEVNULL,
            env={"PATH": f"{os.defpath}:{os.environ.get('PATH', '')}"},
            start_new_session=True,
        )
        self._exited = threading.Event()
        self.ended_by_us = False
        self.started = self.ended = time.monotonic()
        try:
            self._command = subprocess.Popen(
                _enlisted(argv, env),
                executable="/bin/sh",
                stdin=self._guard.stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=env,
                start_new_session=True,
            )
        except BaseException:
            self._guard.communicate()
            raise

    def wait(self) -> int:
        """The exit code, negative for a signal. What the command has started may live on until `close`."""
        code = self._command.wait()
        self.ended = time.monotonic()
        self._exited.set()
        return code

    def exits_within(self, seconds: float) -> bool:
        """For other threads than the one in `wait`."""
        return self._exited.wait(seconds)

    def end(self) -> None:
        """Begin to end its processes: politely, then by force."""
        assert self._guard.stdin
        self.ended_by_us = self.ended_by_us or not self._exited.is_set()
        self._guard.stdin.close()

    def kill(self) -> None:
        self.end()
        self._signal(signal.SIGKILL)
        self._guard.send_signal(signal.SIGUSR1)

    def close(self) -> None:
        """End whatever the command has left running, and wait until it is gone."""
        while not self.ended_by_us and self._signal(0) and time.monotonic() < self.ended + FLUSH_SECONDS:
            time.sleep(0.005)
        if not self.ended_by_us and not self._signal(0) and not _has_members(self._command.pid):
            self._guard.kill()  # its sweep takes far longer than these checks
        self.end()
        self._guard.wait()

    def _signal(self, number: int) -> bool:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._command.pid, number)
            return True
        return False


def _enlisted(argv: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """A command that is shell text already needs no second shell."""
    if len(argv) == 3 and list(argv[:2]) == ["sh", "-c"]:
        return ["sh", "-c", ENLIST + argv[2]]
    if restored := [f"{name}={value}" for name, value in env.items() if not SURVIVES_SHELL.fullmatch(name)]:
        argv = ["/usr/bin/env", *restored, *argv]
    return ["sh", "-c", ENLIST + 'exec "$@"', "sh", *argv]


def _has_members(session: int) -> bool:
    """`timeout`, for one, moves to a process group of its own. Only Linux lists processes cheaply."""
    for name in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        with suppress(OSError):
            if os.getsid(int(name)) == session:
                return True
    return False
