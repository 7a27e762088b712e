"""Helpers for tests that watch real processes."""

import subprocess
import time

X = {"x": {"min": 0.0, "max": 1.0}}


def configure(project, command, **keys):
    """One cheap trial, unless the keys say otherwise."""
    objective = {} if "maximize" in keys else {"minimize": "loss"}
    basics = {"method": "random", "trials": 1, "parameters": X, "env": {"X": "{x}"}}
    project.config(**{"command": command} | objective | basics | keys)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def lines(project, name):
    path = project.folder / name
    return path.read_text().splitlines() if path.exists() else []


def wait_for_lines(project, name, count=1):
    wait_for(lambda: len(lines(project, name)) >= count)
    return lines(project, name)


def living(pids):
    """Zombies do not count: some containers never reap them."""
    table = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "stat="], capture_output=True, text=True, check=True).stdout
    alive = {row[0] for row in map(str.split, table.splitlines()) if not row[1].startswith("Z")}
    return alive & set(pids)


def column(project, name):
    return [row[name] for row in project.rows()]


def statuses(project):
    return column(project, "trial.status")


def finish(process, code):
    stderr = process.communicate(timeout=90)[1]
    assert "Traceback" not in stderr, stderr
    assert process.returncode == code, stderr
    return stderr
