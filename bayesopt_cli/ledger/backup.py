"""backup.jsonl: every version of every row, only ever appended to.

Each line is one JSON object that stands alone and ends in a "crc" of itself, so damage costs only its own line:

    {"config": {...}}                                      what the config said from here on
    {"columns": [...], "rows": [...], "edited": false}     lines of the ledger; edited: found there, not written by us
    {"seal": 1234}                                         a checksum of the config and the ledger as last written
"""

import json
import os
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bayesopt_cli.ledger import files
from bayesopt_cli.ledger.csv_file import split_line
from bayesopt_cli.ledger.layout import Cells, upgraded

Entry = Mapping[str, Any]


class Version(NamedTuple):
    columns: list[str]
    line: str
    edited: bool
    parameters: Collection[str]  # of the config under which it was written

    @property
    def cells(self) -> Cells:
        return upgraded(dict(zip(self.columns, split_line(self.line), strict=False)))


class Journal:
    """What a backup holds."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.versions: dict[int, list[Version]] = {}  # by id, oldest first
        self.configs: list[dict[str, Any]] = []
        self.columns: list[str] = []  # the latest
        self.current: set[str] = set()  # the lines written under the latest config
        for entry in entries:
            if "config" in entry:
                self.configs.append(entry["config"])
                self.current = set()
            elif "rows" in entry:
                if entry["columns"] != self.columns:
                    self.columns = entry["columns"]
                self.current.update(entry["rows"])
                parameters = self.configs[-1]["parameters"] if self.configs else self.columns
                for line in entry["rows"]:
                    version = Version(self.columns, line, entry["edited"], parameters)
                    self.versions.setdefault(int(line.partition(",")[0]), []).append(version)


def rows_entry(columns: Sequence[str], lines: Sequence[str], edited: bool) -> list[Entry]:
    return [{"columns": columns, "rows": lines, "edited": edited}] if lines else []


class Backup:
    def __init__(self, path: Path) -> None:
        self.path = path

    def last_config(self) -> Entry | None:
        lines = [line for line in files.read(self.path).splitlines() if line.startswith(b'{"config"')]
        return next((json.loads(line)["config"] for line in reversed(lines) if _holds_intact_data(line)), None)

    def read(self) -> Journal:
        return Journal(map(json.loads, filter(_holds_intact_data, files.read(self.path).splitlines())))

    def is_sealed_with(self, seal: int) -> bool:
        """Whether the last thing that happened was our writing the ledger with this checksum."""
        ending = _encode([{"seal": seal}])
        try:
            with self.path.open("rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - len(ending), 0))
                return file.read() == ending
        except FileNotFoundError:
            return False

    def append(self, entries: Iterable[Entry], only_copy: bool = False) -> None:
        """Synced if it is the `only_copy`. Otherwise, what a power cut takes from here is in the ledger."""
        with self.path.open("a+b") as file:
            size = file.seek(0, os.SEEK_END)
            was_cut = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write(b"\n" * was_cut + _encode(entries))
            if only_copy:
                file.flush()
                files.sync(file.fileno())


def _encode(entries: Iterable[Entry]) -> bytes:
    bodies = (json.dumps(entry, separators=(",", ":")).encode()[:-1] for entry in entries)
    return b"".join(_signed(body) + b"\n" for body in bodies)


def _signed(body: bytes) -> bytes:
    """`body` is an object that lacks its closing brace."""
    return b'%b,"crc":%d}' % (body, zlib.crc32(body))


def _holds_intact_data(line: bytes) -> bool:
    return not line.startswith(b'{"seal"') and line == _signed(line.rpartition(b',"crc":')[0])
