import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

BIN = Path(sys.executable).parent

# Under nohup or in a shell's background these are ignored. The command would inherit that, but not a handler.
for number in (signal.SIGHUP, signal.SIGINT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


class Project:
    """A folder with a search.yaml, in which the real command runs."""

    def __init__(self, folder):
        self.folder = folder
        self.ledger = folder / "search.bayesopt" / "ledger.csv"
        self.env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        self.started = []

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def config(self, text=None, **keys):
        """Write search.yaml from YAML text, or from keys."""
        return self.write("search.yaml", json.dumps(keys) if text is None else text)

    def start(self, command, *arguments, env=None, **options):
        """Start `bayesopt COMMAND search.yaml ARGUMENTS` and return the process."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        words = [BIN / "bayesopt", command, "search.yaml", *map(str, arguments)]
        self.started.append(subprocess.Popen(words, cwd=self.folder, env=self.env | (env or {}), **options))
        return self.started[-1]

    def call(self, command, *arguments, code=0, **options):
        """Run it to the end, and check its exit code."""
        process = self.start(command, *arguments, **options)
        stdout, stderr = process.communicate(timeout=180)
        assert "Traceback" not in stderr, stderr
        assert process.returncode == code, stderr
        return subprocess.CompletedProcess(process.args, code, stdout, stderr)

    def json(self, command, *arguments, **options):
        """The objects that it prints with `--format json`."""
        output = self.call(command, *arguments, "--format", "json", **options).stdout
        return [json.loads(line) for line in output.splitlines()]

    def rows(self):
        with self.ledger.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    yield project
    for process in project.started:
        process.kill()
        process.wait()


@pytest.fixture
def program():
    """Finds an outside program, or skips the test."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")
