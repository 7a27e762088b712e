"""Runs one of a trial's commands: in its environment, into its logs, within its time."""

import errno
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from bayesopt_cli.config.secrets import Secrets
from bayesopt_cli.core.trial import Result, Status
from bayesopt_cli.execute.bash import bash_arguments, first_failure
from bayesopt_cli.execute.control import Control
from bayesopt_cli.execute.environment import trial_environment
from bayesopt_cli.execute.folder import TrialFolder
from bayesopt_cli.execute.job import Job, Outcome
from bayesopt_cli.execute.process import Process
from bayesopt_cli.placeholders.fill import Command, Filling, command_line, fill_arguments
from bayesopt_cli.readings.logs import Follower, tail

FOLLOW_SECONDS = 0.01
DISK_SECONDS = 0.05
LONGEST_LINE = 60  # of a script, in a note

Observer = Callable[[bytes], None]  # takes a log's new lines


class Step(NamedTuple):
    role: str  # setup, command or teardown
    command: Command
    filling: Filling
    seconds_allowed: float | None
    observer: Observer | None = None
    should_end: Callable[[], bool] | None = None  # asked now and then while it runs


class OutputLost(Exception):
    """What a command wrote may be cut short, and can then still hold a number: the wrong one."""


@contextmanager
def run_step(step: Step, job: Job, folder: TrialFolder, control: Control, secrets: Secrets) -> Iterator[Outcome]:
    """Gives an outcome without metrics once the command has exited. What it has started lives until the block ends."""
    is_measured = step.role == "command"
    logs = [folder.stdout, folder.stderr] if is_measured else [folder.path / f"{step.role}.log"]
    notes = folder.path / f".checks.{step.role}"
    if isinstance(step.command, str):
        script = command_line(step.command, step.filling)
        argv = bash_arguments(script, notes, stops=step.role != "teardown")
    else:
        script, argv = "", fill_arguments(step.command, step.filling)
    env = trial_environment(job, step.filling)
    with ExitStack() as stack:
        files = [stack.enter_context(_open_log(log)) for log in logs]
        offsets = {log: file.tell() for log, file in zip(logs, files, strict=True)}
        process = Process(argv, job.config.path.parent, env, files, folder.lock)
        stack.callback(control.release, process)
        stack.callback(process.close)
        control.adopt(process, spared=step.role == "teardown")
        writes_results = is_measured and any(rule.file for rule in job.config.rules.values())
        with (
            _following(process, offsets, step),
            _time_limit(process, step.seconds_allowed) as expired,
            _watching_disk(process, folder, writes_results) as was_full,
        ):
            code = process.wait()
        control.adopt(process, spared=True)
        seconds, place = round(process.seconds, 6), ""
        if script and (failure := first_failure(notes)):
            code, place = failure.code, _place(script, failure.line, secrets)
        if not process.ended_by_us:
            status, note = (Status.FAILED, _describe(code) + place) if code else (Status.OK, "")
        elif expired.is_set():
            status, note = Status.TIMEOUT, f"timed out after {job.config.trial_timeout or step.seconds_allowed:g} s"
        else:
            status, note = Status.INTERRUPTED, ""
        yield Outcome(  # the command comes before its comment, to keep the numbers of its lines
            Result(status, {}, {}, seconds, note, exit_code=None if process.ended_by_us else code),
            "\n".join(reversed(secrets.lines_to_paste([step.command], step.filling, with_env=False))),
            "\n".join(filter(None, (tail(log, offset) for log, offset in offsets.items()))),
            doubt_until=process.ended + _doubt(seconds, code, process.ended_by_us),
        )
    if is_measured and (process.lost_output or was_full.is_set()):
        raise OutputLost(process.lost_output or os.strerror(errno.ENOSPC))


def _place(script: str, line: int, secrets: Secrets) -> str:
    lines = script.split("\n")
    if len(lines) == 1 or line > len(lines):
        return ""
    text = secrets.hide(lines[line - 1].strip())
    return f" on line {line}: {text if len(text) <= LONGEST_LINE else text[: LONGEST_LINE - 3] + '...'}"


@contextmanager
def _open_log(path: Path) -> Iterator[BinaryIO]:
    """Some scripts empty their output folder when they start. The log is then put back from the open file."""
    with path.open("a+b", buffering=0) as file:
        yield file
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            file.seek(0)
            with path.open("wb") as copy:
                shutil.copyfileobj(file, copy)


def _describe(code: int) -> str:
    return f"exit code {code}" if code > 0 else f"killed by signal {-code} ({signal.strsignal(-code)})"


def _doubt(seconds: float, code: int, ended_by_us: bool) -> float:
    """How long to hold a result back, in case a shutdown has reached the command before it reaches us."""
    if ended_by_us:
        return 0.0
    if any(code in (-number, 128 + number) for number in (signal.SIGTERM, signal.SIGHUP)):
        return 1.0
    return min(seconds / 10, 0.05) + min(seconds / 200, 1.0)


@contextmanager
def _time_limit(process: Process, seconds: float | None) -> Iterator[threading.Event]:
    expired = threading.Event()

    def watch(seconds: float) -> None:
        if not process.exits_within(min(seconds, threading.TIMEOUT_MAX)) and not process.ended_by_us:
            expired.set()
            process.end()

    if seconds is not None:
        threading.Thread(target=watch, args=[seconds], daemon=True).start()
    yield expired


@contextmanager
def _watching_disk(process: Process, folder: TrialFolder, is_needed: bool) -> Iterator[threading.Event]:
    """The keeper knows if a log lost anything. Of the command's own files, only the disk can tell."""
    was_full = threading.Event()

    def watch() -> None:
        with suppress(OSError):
            while not folder.is_on_full_disk():
                if process.exits_within(DISK_SECONDS) and not folder.is_on_full_disk():
                    return
            was_full.set()

    thread = threading.Thread(target=watch, daemon=True)
    if is_needed:
        thread.start()
    yield was_full
    if is_needed:
        thread.join()


@contextmanager
def _following(process: Process, offsets: dict[Path, int], step: Step) -> Iterator[None]:
    """Logs are plain files, which no command can block on and no child can hold us with; so this has to poll."""
    if not step.observer and not step.should_end:
        yield
        return
    followers = [Follower(log, offset) for log, offset in offsets.items()]

    def catch_up(final: bool) -> None:
        if step.observer:
            for output in (output for follower in followers for output in follower.news(final)):
                step.observer(output)

    def follow() -> None:
        while not process.exits_within(FOLLOW_SECONDS):
            catch_up(final=False)
            if step.should_end and step.should_end():
                process.end()

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    yield
    thread.join()
    catch_up(final=True)
