"""The parts of a YAML document. Each knows its line, and a scalar keeps its spelling."""

import math
import re
from typing import NamedTuple

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.quantities import NUMBER, parse_number
from bayesopt_cli.core.space import Data

_WORDS = {
    spelling: data
    for word, data in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_NUMERAL = re.compile(rf"(?P<whole>[-+]?[0-9]{{1,100}})|(?P<based>0x[0-9a-fA-F]{{1,80}}|0o[0-7]{{1,80}})|{NUMBER}")


class Node:
    """Has `text` if it is a scalar, `items` if a list, `entries` if a mapping.

    An unquoted `{lr}` is a mapping to YAML and a placeholder to people, so it has both `entries` and `text`.
    """

    __slots__ = ("continued", "entries", "is_plain", "items", "line", "source", "text")

    def __init__(self, source: str, line: int | None, text: str | None = None, is_plain: bool = False) -> None:
        self.source = source
        self.line = line
        self.text = text
        self.is_plain = is_plain
        self.continued: tuple[str, ...] = ()  # its lines that end in a backslash, where YAML has joined them
        self.items: list[Node] | None = None
        self.entries: dict[str, Entry] | None = None

    @property
    def data(self) -> Data:
        """A scalar by YAML 1.2's core schema. What JSON cannot hold (.inf, .nan) stays text."""
        if self.text is None or not self.is_plain:
            return self.text or ""
        if self.text in _WORDS:
            return _WORDS[self.text]
        match = _NUMERAL.fullmatch(self.text)
        if not match:
            return self.text
        if match.lastgroup:
            return int(self.text, 10 if match.lastgroup == "whole" else 0)
        return float(self.text) if math.isfinite(float(self.text)) else self.text

    @property
    def number(self) -> float | None:
        """Quoted numbers count, because older YAML readers have taught people to write "1e-5"."""
        data = self.data
        if isinstance(data, str):
            return parse_number(data)
        return None if data is None or isinstance(data, bool) else data

    def as_json(self) -> object:
        if self.entries is not None:
            return {key: entry.value.as_json() for key, entry in self.entries.items()}
        return self.data if self.items is None else [item.as_json() for item in self.items]

    def __contains__(self, key: str) -> bool:
        return self.entries is not None and key in self.entries

    def __getitem__(self, key: str) -> "Node":
        """The value under a key, or this node if it has none: the nearest place to report a fault at."""
        return self.entries[key].value if self.entries and key in self.entries else self

    def key(self, key: str) -> "Node":
        return self.entries[key].key if self.entries and key in self.entries else self

    def describe(self) -> str:
        if self.text is None:
            return "a list" if self.entries is None else "a mapping"
        return shorten(self.text) if self.text or not self.is_plain else "nothing"

    def error(self, message: str) -> InputError:
        return InputError(f"{self.source}, line {self.line}: {message}" if self.line else f"{self.source}: {message}")


class Entry(NamedTuple):
    key: Node
    value: Node


def shorten(text: str) -> str:
    """For quoting in a message."""
    from bayesopt_cli.config.secrets import masked  # a config without mistakes does not pay for it

    text = masked(text[:1000])
    return repr(text if len(text) <= 60 else text[:57] + "...")
