"""The two output streams, and text that is safe to put on them."""

import os
import sys
from contextlib import suppress
from typing import IO, Any, TextIO

import click

# Control characters, and those that reorder the text around them, are shown as escapes.
_UNSAFE = [*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_ESCAPES = {code: ascii(chr(code))[1:-1] for code in _UNSAFE}


def printable(text: str) -> str:
    """Someone's text as one line that cannot steer the terminal."""
    return text if text.isprintable() else text.translate(_ESCAPES)


def printable_lines(text: str) -> str:
    """The same, for text whose line breaks are meant."""
    return "\n".join(printable(line.expandtabs()) for line in text.split("\n"))


def output_lines(output: str) -> list[str]:
    """A command's output without its colours, and with only the last state of a line that was redrawn."""
    lines = click.unstyle(output).removesuffix("\n").split("\n") if output else []
    return [line.rstrip("\r").rpartition("\r")[2] for line in lines]


def print_caveat(text: str, output_format: str) -> None:
    """Above a table; a program's input stays clean."""
    if text and output_format == "table":
        print_lines([paint(printable(text), fg="yellow")])
    elif text:
        notify(text)


def notify(message: str) -> None:
    """Print a message on stderr. A search never ends because nobody reads its messages."""
    try:
        sys.stderr.write(printable_lines(message) + "\n")
        sys.stderr.flush()
    except OSError:
        discard(sys.stderr)


def discard(stream: IO[str]) -> None:
    """Send what is left for a broken stream nowhere, so that it does not fail again at exit."""
    with suppress(OSError), open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def can_redraw(stream: TextIO) -> bool:
    """Whether a live display is welcome: a job in the background would draw over the shell's prompt."""
    with suppress(OSError):
        if os.tcgetpgrp(stream.fileno()) != os.getpgrp():
            return False
    return is_terminal(stream)


def width_of(stream: TextIO) -> int | None:
    """The terminal's columns; None in a pipe or a file, where lines may be of any length."""
    return (os.get_terminal_size(stream.fileno()).columns or None) if stream.isatty() else None


def paint(text: str, **style: Any) -> str:
    """Text in one of click's styles. `print_lines` drops the style where it does not belong."""
    return click.style(text, **style) if style else text


def print_lines(lines: list[str]) -> None:
    """Print a result for people on stdout: in colour on a terminal, unless NO_COLOR is set."""
    if lines:
        click.echo("\n".join(lines), color=is_terminal(sys.stdout) and not os.environ.get("NO_COLOR"))
