"""A trial is ok only if all of it succeeded, and ordinary shell lines mean what they always did."""

import os
import shutil
import subprocess
import sys

import pytest
from execute.processes import column, configure, lines, statuses

from bayesopt_cli.execute.bash import bash_arguments, first_failure

PYTHON = f"{sys.executable} -S"
ENDLESS = f"{PYTHON} -c 'while True: print(\"x\")'"
CRASHES = f"{PYTHON} -c 'print(\"loss: 0.1\"); raise SystemExit(3)'"

# Each stands on line 2, and must fail there with exit code 3. `bad` gives that.
FAILING = [
    "bad",
    "bad; true",
    "bad && true",
    "true && bad && true",
    "[ a ] && bad",
    "[ ] || bad",
    "bad | cat",
    "echo | bad | cat",
    "bad |& cat",
    "bad | cat && true",
    "bad | grep -q x && true",
    "bad | cat || exit",
    "yes | bad",
    f"{CRASHES} | tee log",
    f"{CRASHES} | head -1",
    f"{CRASHES} | grep -q loss",
    "{ echo a; sleep 0.05; echo b; bad; } | head -1",
    "{ bad; echo a; } | cat",
    "echo a | while read -r line; do bad; true; done",
    "x=$(bad)",
    "x=$(exit 3)",
    "x=$(bad; true)",
    "export x=$(bad)",
    'echo "loss: $(bad)"',
    "echo `bad`",
    "echo $(echo $(bad | cat))",
    "echo $(bad) | cat",
    "echo $((1 + 0$(bad)))",
    "(bad; true)",
    "(bad; true) && true",
    "{ bad; true; } > log",
    "if true; then bad; true; fi",
    "if false; then :; elif false; then :; else bad; fi",
    "for i in 1 2; do [ $i = 2 ] || bad; done",
    "for ((i = 0; i < 2; i++)); do bad; true; done",
    "case a in b | a) bad; true;; esac",
    "f() { bad; true; }; f",
    "function f { echo $(bad); }; f",
    "f() { bad; true; }; f | cat",
    "bad & true & wait",
    "bad; echo code $?",
    "time bad",
    "A=1 bad > log 2>&1 # it's | a comment",
    "bad <<EOF | cat\n' ; ) \nEOF",
    "bad \\\n  | cat",
    "x=$(bad <<EOF | cat\nEOF\n)",
    "set +e; bad; set -e; bad",
]
# Each stands on line 2, and must print `yes`.
ORDINARY = [
    "yes yes | head -1",
    "yes yes | cat | head -1 | cat",
    "echo $(yes yes | head -1)",
    "set -eu; yes | grep -q y && echo yes",
    "if yes | grep -q y; then echo yes; fi",
    "while :; do echo yes; done | head -1",
    "for i in 1 2; do yes | head -1 > log; done; echo yes",
    "head -c 99999 /dev/zero | head -c 1 > log; echo yes",
    f"{ENDLESS} | grep -q x; echo yes",
    f"{ENDLESS} 2>&1 | head -1 > log && echo yes",
    f"{ENDLESS.replace('-S', '-Su')} 2>/dev/null | grep -q x; echo yes",
    "echo yes > log; { sleep 0.1; echo more >> log; } & tail -f log | grep -m1 yes",
    "bad || echo yes",
    "bad && echo no || echo yes",
    "bad | cat || echo yes",
    "(bad; echo yes) || true",
    "[ -e absent ] && echo no; echo yes",
    "test -e absent && echo no && echo no; echo yes",
    "[[ a == b || (a < a) ]] && echo no; echo yes",
    "echo a | grep -q b && echo no; echo yes",
    "command -v absent && echo no; echo yes",
    "for i in 1 2; do [ $i = 1 ] && echo yes; done",
    "if bad; then echo no; else echo yes; fi",
    "if bad | cat; then echo no; else echo yes; fi",
    "until true; do :; done; while bad; do :; done; echo yes",
    "! bad; ! bad | cat; echo yes",
    "ready() { bad; }; if ready; then echo no; fi; ready || echo yes",
    "echo a | grep b | cat; n=$(echo a | grep -c b); echo yes",
    "i=0; ((i++)); let i--; echo yes",
    "bad; code=$?; [ $code = 3 ] && echo yes",
    "bad; if [ $? = 3 ]; then echo yes; fi",
    "set +e; bad; echo yes",
    "bad & echo yes",
    "clean() { bad; echo yes; }; (trap clean EXIT)",
    "echo $( (cat <<EOF | cat\nyes\nEOF\n))",
    "echo $(true &&(cat <<EOF | cat\nyes\nEOF\n) )",
    "sleep 600 & kill $!; wait $!; echo yes",
    "printf 'false\\necho yes\\n' > sourced; . ./sourced",
    "cat <<EOF | cat\nyes\nEOF",
    'echo "$(cat <<EOF\nyes\nEOF\n)"',
    "echo $(cat <<EOF | cat\nyes\nEOF\n)",
    "echo yes |\n  # why\n  cat",
    "a=(no yes); cat <(echo ${a[1]})",
    "case yes in (no|never) ;; *) echo yes; esac",
    "[ {a,b} = '{a,b}' ] && echo yes",
    "x=a; x=b | cat; [ $x = a ] && echo yes",
    "exec 3>&1; exec echo yes >&3",
]


def run(line, folder, stops=True):
    script = f"bad() {{ return 3; }}\n{line}\n: > reached"
    arguments = bash_arguments(script, folder / ".checks", stops)
    arguments[0] = os.environ.get("TEST_BASH", arguments[0])
    return subprocess.run(arguments, cwd=folder, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("line", FAILING)
def test_a_failure_anywhere_ends_the_script(line, tmp_path):
    done = run(line, tmp_path)
    assert done.returncode, done.stderr
    assert (first_failure(tmp_path / ".checks") or (2, done.returncode)) == (2, 3)
    assert not (tmp_path / "reached").exists()


@pytest.mark.parametrize("stops", [True, False])
@pytest.mark.parametrize("line", ORDINARY)
def test_ordinary_lines_work(line, stops, tmp_path):
    done = run(line, tmp_path, stops)
    assert (done.returncode, done.stdout, first_failure(tmp_path / ".checks")) == (0, "yes\n", None), done.stderr


@pytest.mark.parametrize(
    "line", ["false | cat", "false && true", "[ -e absent ]", "! true", "echo a | grep -q b", "{ :; } < absent", "if"]
)
def test_assertions_and_mistakes_fail(line, tmp_path):
    assert run(line, tmp_path).returncode in (1, 2)
    assert not (tmp_path / "reached").exists()


@pytest.mark.parametrize(
    ("script", "code", "output"),
    [("true; [ -e absent ] && true", 1, ""), ("true; ([ -e absent ] && true)", 1, ""), ("true; echo a\\", 0, "a\\\n")],
)
def test_the_last_line_means_what_it_does_to_the_shell(script, code, output, tmp_path):
    done = subprocess.run(bash_arguments(script, tmp_path / ".checks", True), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (code, output)


def test_a_crash_behind_tee_does_not_win(project):
    configure(project, f"{CRASHES} | tee log")
    project.call("run", code=1)
    assert statuses(project) == ["failed"]
    assert column(project, "trial.note")[0].startswith("exit code 3")


@pytest.mark.parametrize("key", ["command", "setup"])
def test_a_failed_build_is_named_and_nothing_stale_is_measured(project, key):
    script = "echo building\nsh -c 'exit 2'\ntouch measured; echo loss: 1\n"
    configure(project, **{"command": "touch measured; echo loss: 1", key: script})
    project.call("run", code=1)
    assert "exit code 2 on line 2: sh -c 'exit 2'" in column(project, "trial.note")[0]
    assert not (project.folder / "measured").exists()


def test_teardown_does_all_its_lines(project):
    configure(project, "echo loss: 1", teardown="cd absent && touch wrong\nrm absent\necho done > cleaned\n")
    assert "exit code 1 on line 1: cd absent" in project.call("run").stderr
    assert (statuses(project), lines(project, "cleaned")) == (["ok"], ["done"])
    assert not (project.folder / "wrong").exists()


def test_no_startup_file_is_read_and_time_with_options_is_the_program(project):
    project.write("startup", "exit 9")
    project.write("bin/time", '#!/bin/sh\necho "loss: $2"').chmod(0o755)
    configure(project, "time -f 7 true")
    project.call("run", env={"BASH_ENV": "startup", "PATH": f"{project.folder}/bin:{project.env['PATH']}"})
    assert float(column(project, "loss")[0]) == 7


def test_without_bash(project):
    project.write("hidden/sitecustomize.py", "import os; os.defpath = '/absent'")
    env = {"PATH": "/absent", "PYTHONPATH": "hidden"}
    configure(project, "echo loss: 1")
    assert "runs in bash, which is not on the PATH" in project.call("run", code=2, env=env).stderr
    configure(project, [shutil.which("echo"), "loss: 1"])
    project.call("run", env=env)


def test_a_variable_arrives_under_any_name_or_is_refused(project):
    configure(project, "echo loss: $(printenv model.lr)", env={"model.lr": "{x}"})
    project.call("run")
    assert float(column(project, "loss")[0]) == float(column(project, "x")[0])
    pasted = project.call("best").stdout.splitlines()[-1]
    assert subprocess.check_output(pasted, shell=True, text=True) == f"loss: {column(project, 'x')[0]}\n"
    configure(project, "echo loss: 1", env={"RANDOM": "{x}"})
    assert "bash sets RANDOM itself" in project.call("check", code=2).stderr
