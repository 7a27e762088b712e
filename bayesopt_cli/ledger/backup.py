"""backup.jsonl: every version of every row, only ever appended to.

Each line is one JSON object and stands alone, so a damaged line costs nothing but itself:

    {"config": {...}}                                      what the config said from here on
    {"columns": [...], "rows": [...], "edited": false}     lines of the ledger; edited: found there, not written by us
    {"seal": 1234}                                         a checksum of the config and the ledger as last written
"""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from bayesopt_cli.ledger import files
from bayesopt_cli.ledger.layout import Cells
from bayesopt_cli.ledger.table import split_line

Entry = Mapping[str, Any]


class Version(NamedTuple):
    columns: list[str]
    line: str
    edited: bool

    @property
    def cells(self) -> Cells:
        return dict(zip(self.columns, split_line(self.line), strict=False))


class History:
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
                for line in entry["rows"]:
                    version = Version(self.columns, line, entry["edited"])
                    self.versions.setdefault(int(line.partition(",")[0]), []).append(version)


def rows_entry(columns: Sequence[str], lines: Sequence[str], edited: bool) -> list[Entry]:
    return [{"columns": columns, "rows": lines, "edited": edited}] if lines else []


class Backup:
    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> History:
        return History(entry for line in files.read(self.path).splitlines() if (entry := _parse(line)))

    def is_sealed_with(self, seal: int) -> bool:
        """Whether the last thing that happened was our writing the ledger with this checksum."""
        ending = _encode([{"seal": seal}])
        try:
            with self.path.open("rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - len(ending), 0))
                return file.read() == ending
        except FileNotFoundError:
            return False

    def append(self, entries: Iterable[Entry]) -> None:
        """Not synced: the ledger is, and what a power cut takes from here is copied from there again."""
        with self.path.open("a+b") as file:
            size = file.seek(0, os.SEEK_END)
            was_cut = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write(b"\n" * was_cut + _encode(entries))


def _encode(entries: Iterable[Entry]) -> bytes:
    return "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries).encode()


def _parse(line: bytes) -> Entry | None:
    try:
        entry: Entry = {} if line.startswith(b'{"seal"') else json.loads(line)
    except (ValueError, RecursionError):
        return None
    match entry:
        case {
            "config": {"parameters": dict(), "when": dict(), "objectives": list(), "constraints": _, "metrics": list()}
        }:
            return entry
        case {"columns": list(columns), "rows": list(rows), "edited": bool()}:
            if all(isinstance(text, str) for text in columns + rows) and all(map(_starts_with_id, rows)):
                return entry
    return None


def _starts_with_id(line: str) -> bool:
    return line[:20].partition(",")[0].isdecimal()
