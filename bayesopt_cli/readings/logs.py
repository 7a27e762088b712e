"""A command's output as clean text, a block at a time, so that its size does not matter."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

BLOCK_BYTES = 1 << 16
MARGIN_BYTES = 1 << 12
TAIL_LINES = 15

ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")


class Block(NamedTuple):
    """A match belongs to the block if it starts in `text[start:end]`; the rest is context."""

    text: str
    start: int
    end: int


def clean(raw: bytes) -> str:
    """Text without colour codes, in which each redraw of a line is a line of its own."""
    text = raw.decode("utf-8-sig", errors="replace")
    if "\x1b" in text:
        text = ESCAPE.sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\b", "\n")


def blocks(path: Path, offset: int = 0, backwards: bool = False) -> Iterator[Block]:
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        starts = range(offset, size, BLOCK_BYTES)
        for start in reversed(starts) if backwards else starts:
            first = max(offset, start - 2 * MARGIN_BYTES)
            raw = _read(file, first, start + BLOCK_BYTES + MARGIN_BYTES)
            left = _cut(raw, start - first) if start > offset else 0
            right = _cut(raw, start + BLOCK_BYTES - first) if start + BLOCK_BYTES < size else len(raw)
            before, own = clean(raw[:left]), clean(raw[left:right])
            yield Block(before + own + clean(raw[right:]), len(before), len(before) + len(own))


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
