"""A metric's value after one run of the command, from its output or from a file."""

import math
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bayesopt_cli.config.config import MetricRule
from bayesopt_cli.core.values import Reading, Unreadable
from bayesopt_cli.readings.logs import MARGIN_BYTES, blocks, tail
from bayesopt_cli.readings.text import Sighting, is_only_a_value, sightings


class Source(NamedTuple):
    path: Path
    offset: int = 0


class FileState(NamedTuple):
    """A metric's file before a run, to tell afterwards what the run has written."""

    path: Path
    stamp: tuple[int, int, int] | None = None  # None: all of it counts as new
    size: int = 0
    ending: bytes = b""

    @classmethod
    def now(cls, path: Path) -> "FileState":
        if (stamp := _stamp(path)) is None:
            return cls(path)
        # File times move in ticks, and a rewrite within the same tick would look like none.
        changed = stamp[0] / 1e9
        tick = 2.0 if changed.is_integer() else 0.011
        time.sleep(min(tick, max(0.0, changed + tick - time.time())))
        return cls(path, stamp, stamp[1], _ending(path, stamp[1]))

    def was_written(self) -> bool:
        return _stamp(self.path) not in (None, self.stamp)

    def new_part(self) -> Source:
        """Of a file that has been appended to, only the new lines count."""
        if not self.was_written():
            raise Unreadable(f"{self.path} was not written during this attempt")
        grew = self.ending.endswith(b"\n") and self.path.stat().st_size > self.size
        return Source(self.path, self.size if grew and _ending(self.path, self.size) == self.ending else 0)


def read_metric(name: str, rule: MetricRule, sources: Sequence[Source], is_only_metric: bool) -> tuple[Reading, str]:
    """The reading from the first source that reports the metric, and the text of its last report."""
    for source in sources:
        if last := next(_sightings(name, rule, source, backwards=True), None):
            reading = _finite(last)
            if rule.take != "last":
                reading = _combine(rule.take, _sightings(name, rule, source))
            return reading, last.text.strip()
    if rule.pattern is not None:
        raise Unreadable(f"nothing in {rule.file or 'the output'} matches its pattern")
    last_line = tail(*sources[0]).rpartition("\n")[2].strip()
    if (is_only_metric or rule.file) and is_only_a_value(last_line):
        return _finite(Sighting(last_line, last_line)), last_line
    raise Unreadable(f"not found in {rule.file or 'the output'}; print a line such as '{name}: 0.5'")


def _sightings(name: str, rule: MetricRule, source: Source, backwards: bool = False) -> Iterator[Sighting]:
    for block in blocks(source.path, source.offset, backwards):
        yield from sightings(name, rule.pattern, block, backwards)


def _finite(sighting: Sighting) -> Reading:
    reading = sighting.reading()
    if math.isnan(reading.value):
        raise Unreadable(f"'{sighting.text.strip()[:60]}' is not a finite number")
    return reading


def _combine(take: str, found: Iterator[Sighting]) -> Reading:
    if take != "mean":
        readings = (reading for sighting in found if not math.isnan((reading := sighting.reading()).value))
        return (min if take == "min" else max)(readings, key=lambda reading: reading.value)
    total, count, variance, unit = 0.0, 0, 0.0, None
    for reading in map(_finite, found):
        total += reading.value
        count += 1
        variance += math.nan if reading.error is None else reading.error * reading.error
        unit = unit or reading.unit
    if not math.isfinite(total):
        raise Unreadable("its mean is not a finite number")
    return Reading(total / count, math.sqrt(variance) / count if math.isfinite(variance) else None, unit)


def _stamp(path: Path) -> tuple[int, int, int] | None:
    if not os.path.isfile(path):
        return None
    status = path.stat()
    return status.st_ctime_ns, status.st_size, status.st_ino


def _ending(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size - file.seek(max(0, size - MARGIN_BYTES)))
