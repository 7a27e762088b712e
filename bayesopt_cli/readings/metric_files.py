"""The files that a metric's `file` names, and what one run of the command has written to them."""

import glob
import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple

from bayesopt_cli.readings.logs import MARGIN_BYTES

Stamp = tuple[int, int, int]


class NewPart(NamedTuple):
    path: Path
    offset: int = 0  # of a file that has been appended to, only the new lines count


class _State(NamedTuple):
    stamp: Stamp
    ending: bytes


class MetricFiles:
    def __init__(self, folder: Path, pieces: Sequence[str]) -> None:
        """`pieces` stand between the stars of the path. Make this before the command runs."""
        self.name = str(folder / "*".join(pieces))
        self._pattern = os.path.join(glob.escape(str(folder)), "*".join(map(glob.escape, pieces)))
        self._before: dict[Path, _State] = {}
        for path, stamp in self._stamps().items():
            # File times move in ticks, and a rewrite within the same tick would look like none.
            changed = stamp[0] / 1e9
            tick = 2.0 if changed.is_integer() else 0.011
            time.sleep(min(tick, max(0.0, changed + tick - time.time())))
            self._before[path] = _State(stamp, _ending(path, stamp[1]))

    def count_as_new(self, parts: Sequence[NewPart]) -> None:
        """All of these files, which `setup` has written."""
        for part in parts:
            self._before.pop(part.path, None)

    def written(self) -> dict[NewPart, Stamp]:
        """The newest first. Of two from the same tick, that is the one with the higher number in its name."""
        new = {path: stamp for path, stamp in self._stamps().items() if stamp != self._before.get(path, [None])[0]}
        order = sorted(new, key=lambda path: (new[path][0], _padded(path)), reverse=True)
        return {NewPart(path, self._offset(path, new[path][1])): new[path] for path in order}

    def _offset(self, path: Path, size: int) -> int:
        if (old := self._before.get(path)) is None:
            return 0
        grew = old.ending.endswith(b"\n") and size > old.stamp[1]
        return old.stamp[1] if grew and _ending(path, old.stamp[1]) == old.ending else 0

    def _stamps(self) -> dict[Path, Stamp]:
        stamps = {}
        for name in glob.iglob(self._pattern, recursive=True, include_hidden=True):
            with suppress(OSError):
                if S_ISREG((status := os.stat(name)).st_mode):
                    stamps[Path(name)] = status.st_ctime_ns, status.st_size, status.st_ino
        return stamps


def _padded(path: Path) -> str:
    return re.sub("[0-9]+", lambda number: number[0].zfill(20), str(path))


def _ending(path: Path, size: int) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(size - file.seek(max(0, size - MARGIN_BYTES)))
    return b""
