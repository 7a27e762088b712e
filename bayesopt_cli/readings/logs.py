"""A command's output as clean text, a block at a time, so that its size does not matter."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

BLOCK_BYTES = 1 << 16
MARGIN_BYTES = 1 << 12
LONGEST_DOCUMENT = 1 << 24
TAIL_LINES = 15

ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")  # the commonest by far
_BACK_TO_THE_LINE = re.compile(r"\x1b\[[0-9]*[AFG]")
_KEY = re.compile(rb"""["'] ?:""")
_OUTSIDE_JSON = re.compile(rb"[^,{\[:\s][ \t]*+[\r\n]++(?=\s*+[^,}\]:])")  # inside, punctuation is at every break


class Span(NamedTuple):
    start: int
    end: int
    is_torn: bool = False  # it begins or ends inside a document


class Block(NamedTuple):
    """A match belongs to the block if it starts in `text[start:end]`; the rest is context."""

    text: str  # each redraw of a line is a line of its own
    start: int
    end: int
    drawn: str  # the same, with \r after what was drawn over
    is_torn: bool = False

    def line_at(self, position: int) -> tuple[int, int]:
        """Where the line begins and ends, or the stretch of it that is near."""
        first, last = max(0, position - MARGIN_BYTES), min(len(self.text), position + MARGIN_BYTES)
        end = self.text.find("\n", position, last)
        return max(first, self.text.rfind("\n", first, position) + 1), last if end < 0 else end


def clean(raw: bytes) -> str:
    """Text without colour codes, in which each redraw of a line is a line of its own."""
    return _drawn(raw).replace("\r", "\n")


def _drawn(raw: bytes) -> str:
    text = raw.decode("utf-8-sig", errors="replace")
    if "\r" in text and "\r\n" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n")
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "\x1b" in text:
        text = ESCAPE.sub("", _BACK_TO_THE_LINE.sub("\r", text))
    return text.replace("\b", "\r")


def spans(path: Path, start: int, end: int, longest: int = LONGEST_DOCUMENT) -> Iterator[Span]:
    """Stretches of about a block each, which split no line and no JSON that is shorter than `longest`."""
    with path.open("rb") as file:
        was_torn = False
        while start < end:
            cut, is_torn = _next_cut(file, start, end, longest)
            yield Span(start, cut, was_torn or is_torn)
            start, was_torn = cut, is_torn


def _next_cut(file: BinaryIO, start: int, end: int, longest: int) -> tuple[int, bool]:
    position = start + BLOCK_BYTES
    if position >= end:
        return end, False
    first = position - MARGIN_BYTES
    near = _read(file, first, position + MARGIN_BYTES)
    if (b"\n" in near or b"\r" in near) and (found := _OUTSIDE_JSON.search(near)):
        return first + found.end(), False
    own = _read(file, start, position) + near
    if not (b":" in own and _KEY.search(own)):
        return first + _cut(near, MARGIN_BYTES), False
    for ahead in range(position, min(end, start + longest), BLOCK_BYTES):
        raw = _read(file, ahead, min(end, ahead + BLOCK_BYTES + MARGIN_BYTES))
        if found := _OUTSIDE_JSON.search(raw):
            return ahead + found.end(), False
    if end <= start + longest:
        return end, False
    first = start + longest - MARGIN_BYTES
    return first + _cut(_read(file, first, start + longest), MARGIN_BYTES), True


def read_block(path: Path, span: Span, floor: int, ceiling: int) -> Block:
    """The span, with margins that stay between `floor` and `ceiling`."""
    first = max(floor, span.start - MARGIN_BYTES)
    with path.open("rb") as file:
        raw = _read(file, first, min(ceiling, span.end + MARGIN_BYTES))
    left, right = span.start - first, span.end - first
    before, own = _drawn(raw[:left]), _drawn(raw[left:right])
    drawn = before + own + _drawn(raw[right:])
    return Block(drawn.replace("\r", "\n"), len(before), len(before) + len(own), drawn, span.is_torn)


def last_line_end(path: Path, start: int) -> int:
    """How far a growing file holds whole lines and redraws. A \\r at its very end may yet be followed by \\n."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        first = max(start, size - BLOCK_BYTES)
        raw = _read(file, first, size).rstrip(b"\r")
    found = max(raw.rfind(b"\n"), raw.rfind(b"\r"))
    return start if found < 0 else first + found + 1


def tail(path: Path, offset: int = 0) -> str:
    """The last few lines that are not blank."""
    try:
        with path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            text = clean(_read(file, max(offset, size - MARGIN_BYTES), size))
    except FileNotFoundError:
        return ""
    return "\n".join([line for line in text.split("\n") if line.strip()][-TAIL_LINES:])


class Follower:
    """Reads a file as it grows."""

    def __init__(self, path: Path, offset: int = 0) -> None:
        self._path = path
        self._offset = offset

    def news(self, final: bool) -> Iterator[bytes]:
        """What has been written since the last call. An unfinished line waits for its end, unless this is `final`."""
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            while raw := _read(file, self._offset, min(size, self._offset + BLOCK_BYTES)):
                if len(raw) == BLOCK_BYTES:
                    raw = raw[: _cut(raw, BLOCK_BYTES)]
                elif not final and not (raw := raw[: max(raw.rfind(b"\n"), raw.rfind(b"\r")) + 1]):
                    return
                self._offset += len(raw)
                yield raw


def _read(file: BinaryIO, start: int, end: int) -> bytes:
    file.seek(start)
    return file.read(max(0, end - start))


def _cut(raw: bytes, position: int) -> int:
    """A place just before `position` that splits no line, or failing that no word, character or colour code."""
    for separator in (b"\n", b"\r", b" "):
        if (found := raw.rfind(separator, max(0, position - MARGIN_BYTES), position)) >= 0:
            return found + 1
    return position
