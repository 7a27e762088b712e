"""Finds the places in a block of output where a metric is reported."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from bayesopt_cli.core.values import LONGEST, VALUE_START, Reading, Unreadable, read_value
from bayesopt_cli.readings.logs import Block

BORDERS = "|│"  # of a table of names and values, as Lightning prints one


class Sighting(NamedTuple):
    value: str  # from the start of the value; more of the line may follow
    text: str  # with the name, to show

    def reading(self) -> Reading:
        return read_value(self.value)[0]


def sightings(name: str, pattern: str | None, block: Block, backwards: bool = False) -> Iterator[Sighting]:
    if pattern is None:
        expression, text = _by_name(name), _lower(block.text)
    else:
        expression, text = re.compile(pattern, re.MULTILINE), block.text
    matches = [match for match in expression.finditer(text) if block.start <= match.start() < block.end]
    for match in reversed(matches) if backwards else matches:
        if pattern is not None:
            yield Sighting(next((group for group in match.groups() if group is not None), match[0]), match[0])
            continue
        value = block.text[match.end() : match.end() + LONGEST].partition("\n")[0]
        if match["separator"] or (_starts_line(text, match.start()) and is_only_a_value(value)):
            yield Sighting(value, block.text[match.start() : match.end()] + value)


def is_only_a_value(text: str) -> bool:
    """A single word that starts like a value counts even if it is unreadable, so that the user hears of it."""
    try:
        return read_value(text)[1]
    except Unreadable:
        return len(text.split()) == 1 and bool(re.match(VALUE_START, text))


@cache
def _by_name(name: str) -> re.Pattern[str]:
    """Matches in lower case, and starts with the bare name: that is what lets `re` skip ahead quickly."""
    word = re.escape(_lower(name))
    whole = rf"{word}(?<![\w/@]{word})(?<![\w-]-{word})(?<!\w\.{word})"
    separator = r"""\\?["']?[ \t]*+(?P<separator>[:=])[ \t]*+"""
    only_spaces = rf"(?<![^\s{BORDERS}] {word})[ \t{BORDERS}]++"
    return re.compile(rf"{whole}(?:{separator}|{only_spaces})(?={VALUE_START})")


def _lower(text: str) -> str:
    return text.replace("\u0130", "i").lower()  # the one letter whose lower case is longer


def _starts_line(text: str, position: int) -> bool:
    return not text[max(0, position - LONGEST) : position].rpartition("\n")[2].strip().strip(BORDERS)
