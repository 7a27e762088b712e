import contextlib
import fcntl
import os
import pty
import struct
import subprocess
import termios

import pytest

PAST = """
    lr,layers,loss,latency
    0.1,1,0.9,5
    0.01,2,0.3,30
    0.001,3,0.5,10
    0.0001,4,0.7,20
"""


@pytest.fixture
def searched(project):
    """Writes a config with these further keys, and a ledger of four results."""

    def write(**keys):
        parameters = {"lr": {"min": 1e-5, "max": 0.1, "log": True}, "layers": {"type": "int", "min": 1, "max": 4}}
        project.config(**{"parameters": parameters, "minimize": "loss", "metrics": {"latency": {}}} | keys)
        project.call("add", "--file", project.write("past.csv", PAST))
        return project

    return write


@pytest.fixture
def on_terminal(project):
    """Runs a command with both streams on a terminal, and returns all that it wrote there."""

    def run(*words, columns=80, env=None):
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        settings = {"TERM": "xterm", "NO_COLOR": "", "COLUMNS": str(columns), "LINES": "24"} | (env or {})
        process = project.start(*words, env=settings, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs)
        os.close(theirs)
        written = b""
        with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(65536):
                written += chunk
        assert process.wait(timeout=180) == 0, written
        return written.decode().replace("\r\n", "\n")

    return run
