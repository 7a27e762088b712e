"""What `run` shows."""

import os
import pty
import re
import signal
import subprocess

import click

SEARCH = {
    "command": "echo loss: {x}",
    "minimize": "loss",
    "method": "grid",
    "parameters": {"x": {"values": [1, 2, 4, 8], "default": 4}},
}
COLOUR = re.compile(r"\x1b\[(?:\d+;)*3[0-8][;m]")


def test_a_log_gets_one_plain_line_a_trial(project):
    project.config(**SEARCH)
    done = project.call("run", "--trials", 10)
    *lines, last = done.stderr.splitlines()
    assert [line.split()[0] for line in lines] == ["[1/10]", "[2/10]", "[3/10]", "[4/10]"]
    assert lines[0].startswith("[1/10] trial 1 ok  loss=4  (best so far)  x=4  ")
    assert "every point tried" in last
    assert "loss  1  (75% better than the defaults, in one run of each)" in done.stdout
    assert "The defaults (trial 1) gave loss 4." in done.stdout
    assert done.stdout.endswith("\necho loss: 1\n")
    assert "\x1b" not in done.stdout + done.stderr


def test_a_log_needs_no_rich(project):
    project.config(**SEARCH)
    assert " rich" not in project.call("run", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr


def test_quiet_and_verbose(project):
    project.config(**SEARCH | {"command": r"printf '10%%\r\033[1mdone\033[0m\007\nloss: {x}\n'"})
    done = project.call("run", "--quiet", "--trials", 1, "--format", "{x}")
    assert (done.stdout, done.stderr) == ("4\n", "")
    shown = project.call("run", "--verbose", "--trials", 2).stderr
    assert shown.startswith("Resuming after 1 trial.\n2 | done\\x07\n2 | loss: 1\n")


def test_the_best_command_can_be_pasted_from_another_folder(project):
    project.write("my work/loss.sh", 'echo "loss: $X $1"')
    config = project.config(**SEARCH | {"command": "sh loss.sh", "env": {"X": "{x} it's"}})
    config.rename(project.folder / "my work" / "inner.yaml")
    script = "bayesopt run 'my work/inner.yaml' | tail -n 3 | sh"
    pasted = subprocess.run(script, shell=True, cwd=project.folder, env=project.env, capture_output=True, text=True)
    assert pasted.stdout == "loss: 1 it's \n"


def test_no_feasible_trial_is_exit_1(project):
    project.config(**SEARCH, constraints=["loss < 0"])
    assert "loss < 0" in project.call("run", code=1).stderr


def test_the_first_failure_shows_the_command_and_its_output(project):
    project.config(**SEARCH | {"command": "echo loss: {x}; test {x} -lt 3"})
    shown = project.call("run", "--quiet").stderr
    assert "  $ echo loss: 4; test 4 -lt 3\n  | loss: 4\n" in shown
    assert "loss: 8" not in shown


def test_a_search_goes_on_when_nobody_reads_its_progress(project):
    project.config(**SEARCH)
    reader, writer = os.pipe()
    os.close(reader)
    assert project.start("run", stdout=writer, stderr=writer).wait(timeout=180) == 0
    os.close(writer)
    assert [row["trial.status"] for row in project.rows()] == ["ok"] * 4


def test_status_beside_a_run_and_the_best_so_far_after_ctrl_c(project):
    project.config(**SEARCH | {"command": "test {x} = 4 || { echo > begun; sleep 600; }; echo {x}"})
    os.mkfifo(project.folder / "begun")
    process = project.start("run")
    (project.folder / "begun").read_text()
    assert re.search(r"^ +2 +running", project.call("status").stdout, re.MULTILINE)
    process.send_signal(signal.SIGINT)
    stdout, stderr = process.communicate(timeout=60)
    assert process.returncode == 130
    assert stdout.startswith("Best: trial 1\n")
    assert "resumes" in stderr


def test_the_live_display(project, on_terminal):
    parameters = {"x": [1, 2], "tag": ["[bold]a", ":smile:"]} | {f"constant{n}": n for n in range(3)}
    project.config(**SEARCH | {"command": "echo {tag}; echo loss: {x}", "parameters": parameters, "trials": 4})
    written = on_terminal("run", "--verbose")
    shown = click.unstyle(written)
    assert COLOUR.search(written)
    assert re.search(r"━+  4/4  \d+s elapsed", shown)
    assert re.search(r"loss  [▁-█]{4} +1  trial \d", shown)
    assert re.search(r"\d +(ok|best) +\d +\S+s  \d  \[bold\]a", shown)
    assert "| [bold]a" in shown
    assert "| :smile:" in shown
    assert written.rfind("\x1b[?25h") > written.rfind("\x1b[?25l")  # the cursor is back


def test_no_color(project, on_terminal):
    project.config(**SEARCH)
    written = on_terminal("run", env={"NO_COLOR": "1"})
    assert "4/50" in written
    assert not COLOUR.search(written)


def test_closed_streams(project):
    project.config(**SEARCH)
    subprocess.run("bayesopt run search.yaml >&- 2>&-", shell=True, cwd=project.folder, env=project.env, check=True)
    assert [row["trial.status"] for row in project.rows()] == ["ok"] * 4


def test_a_terminal_that_hangs_up(project):
    project.config(**SEARCH | {"command": "test {x} = 4 || { echo > begun; sleep 600; }; echo {x}"})
    os.mkfifo(project.folder / "begun")
    ours, theirs = pty.openpty()
    process = project.start("run", env={"TERM": "xterm"}, stdout=theirs, stderr=theirs)
    (project.folder / "begun").read_text()
    os.close(ours)
    os.close(theirs)
    process.send_signal(signal.SIGHUP)
    assert process.wait(timeout=60) == 129
    assert [row["trial.status"] for row in project.rows()] == ["ok", "interrupted"]
