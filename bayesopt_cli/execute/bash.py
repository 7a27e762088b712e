"""Runs a command's text in bash, and finds out which of its lines failed."""

import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.execute.strict import with_checks
from bayesopt_cli.placeholders.quoting import quote

CHECKS = Path(__file__).with_name("checks.bash")


class Failure(NamedTuple):
    line: int
    code: int


@cache
def find_bash() -> str:
    if bash := shutil.which("bash") or shutil.which("bash", path=os.defpath):
        return os.path.abspath(bash)
    raise InputError(
        "A command given as text runs in bash, which is not on the PATH. Install it, or give the command as a list."
    )


def bash_arguments(script: str, notes: Path, stops: bool) -> list[str]:
    """The script leaves its notes in files whose names begin with `notes`."""
    for kind in ("failed", "cut"):
        Path(f"{notes}.{kind}").unlink(missing_ok=True)
    start = f"_bayesopt_notes={quote(str(notes))}; . {quote(str(CHECKS))}; "
    # Started with --posix, it reads no file of the user's, just as sh reads none.
    return [find_bash(), "--posix", "--norc", "-c", start + with_checks(script, stops), "bash"]


def first_failure(notes: Path) -> Failure | None:
    with suppress(OSError, ValueError), open(f"{notes}.failed", "rb") as file:
        line, code = map(int, file.readline().split())
        return Failure(line, code)
    return None
