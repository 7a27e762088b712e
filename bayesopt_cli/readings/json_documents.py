"""Finds the JSON in a text, and the dictionaries that Python prints, on one line or many."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from bayesopt_cli.core.quantities import parse_number

DEEPEST = 100

_OPENING = re.compile(r"""(?:\[\s*+){0,8}\{\s*+(?:(?:"[^"\n]*+"|'[^'\n]*+'|[0-9]++)\s*+:|\Z)""")
_ANY_OPENING = re.compile(rf"{_OPENING.pattern}|^\[(?=[-+.,0-9eE\s\[\]]*+$)", re.MULTILINE)
_BREAK = re.compile(r"""[^,{\[:\s][ \t]*+\n(?=[^\s,}\]"'])""")  # no document goes on past this
_TOKEN = re.compile(
    r"""[ \t]*+(?:(?://|\#\ )[^\n]*+|(?P<mark>[][{}:,])
    |"(?P<double>(?:[^"\\\n]|\\.)*+)"|'(?P<single>(?:[^'\\\n]|\\.)*+)'
    |(?P<bare>(?:[^][{}:,(<\n]|\((?:[^()]|\([^()]*+\)){0,2000}+\)|<[^<>\n]{0,200}+>|[(<])++)|\n)""",
    re.VERBOSE,
)
_DECODER = json.JSONDecoder(parse_int=float, strict=False)


class Document(NamedTuple):
    start: int
    end: int
    data: Any
    is_whole: bool = True


def documents(text: str, start: int, end: int, lists_too: bool = False) -> Iterator[Document]:
    """Those that begin in this stretch. A list of mere numbers counts only with `lists_too`."""
    opening = _ANY_OPENING if lists_too else _OPENING
    if not lists_too and text.find("{", start, end) < 0:
        return
    first = limit = start
    passage = ""
    while found := opening.search(text, start, end):
        if found.start() >= limit:
            pause = _BREAK.search(text, found.start(), end)
            first, limit = found.start(), pause.end() if pause else end
            passage = text[first:limit]
        document = _parse(passage, found.start() - first)
        start = first + document.end
        yield document._replace(start=found.start(), end=start)


def _parse(text: str, start: int) -> Document:
    try:
        data, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError):
        return _parse_loosely(text, start)
    return Document(start, end, data)


def _parse_loosely(text: str, start: int) -> Document:
    """Only brackets, keys and commas are understood. A value such as `tensor(0.3)` stays text, to be read later."""
    root: list[Any] = []
    stack: list[Any] = [root]
    key: str | None = None
    value: str | None = None
    for token in _TOKEN.finditer(text, start):
        if token.lastgroup != "mark":
            if token.lastgroup and (value is None or token[0].strip()):
                value = token[token.lastgroup] if value is None else value + token[0]
            continue
        mark, top = token["mark"], stack[-1]
        if mark == ":" and key is None and isinstance(top, dict):
            key, value = (value or "").strip(), None
            continue
        if mark == ":":
            value = f"{value or ''}:"
            continue
        item: Any = {} if mark == "{" else [] if mark == "[" else value and _number_or_text(value.strip())
        if isinstance(top, dict) and key is not None:
            top[key] = item
        elif isinstance(top, list) and item not in (None, ""):
            top.append(item)
        key = value = None
        if mark in "{[":
            stack.append(item)
        elif mark != ",":
            stack.pop()
        if len(stack) == 1:
            return Document(start, token.end(), root[0])
        if len(stack) > DEEPEST:
            break
    return Document(start, len(text), None, is_whole=False)


def _number_or_text(text: str) -> float | str:
    return text if (number := parse_number(text)) is None else number
