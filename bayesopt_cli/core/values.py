"""One value as programs print it: `0.31`, `71.5%`, `tensor(0.31)`, `950 ms ± 12 ms`."""

import math
import re
from typing import NamedTuple

from bayesopt_cli.core.quantities import BYTES, SECONDS, UNSIGNED, Quantity, Unit, parse_quantity

LONGEST = 200  # characters of a line that can belong to a value

_DURATION = "|".join(sorted(SECONDS, key=len, reverse=True))
_SIZE = "|".join(sorted(BYTES, key=len, reverse=True))
_LONG_UNITS = frozenset(spelling for spelling in SECONDS if len(spelling) > 1)
_NOT_A_NAME = r"(?![^\W\d]|(?:[-/]\w+)?[ ]*[:=])"  # no unit in `loss = 3 min = 2` or `loss: 3 ms/batch: 2`
_NOT_FINITE = (  # as C, Python, YAML, R, Julia, JavaScript and Fortran spell it
    r"(?i:[-+]?(?:np\.|\.)?(?:nan|inf(?:inity)?)(?:16|32|[mnu]?s)?\b|[-+]?∞"
    r"|(?:none|null|nil|n/?a|undefined|missing)\b|<na>|\*{4,}(?!\S))"
)
_OPENING = r"""(?:[A-Za-z_][\w.]{0,30}\(|<tf\.tensor: [^>\n]{0,60}numpy=)?(?P<list>\[{0,4}) ?\\?["']?"""

# What sets a value apart from prose, however hard it may then be to read.
VALUE_START = rf"{_OPENING}(?:[-+\u2212\u2013.~≈<>$€£(]{{0,3}}[0-9]|{_NOT_FINITE}|(?<=\[)\n *-?[0-9])"

_TYPOGRAPHY = str.maketrans("\u2212\u00a0\u2009\u202f", "-   ")
_LAST_WORD = re.compile(r"(?<=[0-9])[ \t]++([^\W\d]++)$")  # it may be a unit, padded or in capitals
_PAUSE = re.compile(r"(day|hour|minute)s?(?:, and|,| and)(?= [0-9.]+ (?:hour|minute|second))")  # 1 hour, 5 minutes

OPENING = re.compile(_OPENING, re.IGNORECASE)
NOT_FINITE = re.compile(_NOT_FINITE)
AMOUNT = re.compile(
    rf"""
    (?P<quantity>
        [-+]?(?>{UNSIGNED})
        (?:
            \ ?(?i:{_SIZE}){_NOT_A_NAME}
          | \ ?(?:{_DURATION}){_NOT_A_NAME} (?:\ ?(?>{UNSIGNED})\ ?(?:{_DURATION}){_NOT_A_NAME}){{0,3}}
        )?
    )
    (?: (?P<percent>\ ?%) | (?<=[^\W\d])/[^\W\d]+ )?
    """,
    re.VERBOSE,
)
PLUS_MINUS = re.compile(r" *\(?(?:±|\+/-|\+-) *")
CLOSING = re.compile(r"""$|\s|[)\]}"'\\|;(]|[,.:!?]++(?![0-9])|</|>$""")
# What may follow a number and change its meaning. Read as a bare number, `940 Mbps` would beat `1.2 Gbps`.
DOUBTFUL = re.compile(
    rf"""
      \ (?: [kKMG] | (?i: thousand | million | billion | [kmgt]i?(?:bits?|bps|bytes?) | [nmu]secs
                        | (?:nano|micro|milli)(?:s|secs?|seconds?) | (?:kilo|mega|giga|tera)(?:bit|byte)s? )
        )\b {_NOT_A_NAME}
    | (?<=\ min)\ (?:[0-9]|\w+\ ?[:=])  # minutes, or a minimum
    | ,\ [0-9]+:[0-9][0-9]:  # 1 day, 2:03:04
    | '[0-9] | \ [x\u00d7*]\ ?10(?![0-9.]) | \ (?:/|->|\u2192)\ [-.]?[0-9]
    """,
    re.VERBOSE,
)
GROUPED = re.compile(r"[-+]?[0-9]{1,3} [0-9]{3}(?![0-9])")
ONLY_CLOSING = re.compile(r"""[\s)\]}"',.;!|│]*|(?<=[0-9\]]), \w+=.*\)\s*""")


class Reading(NamedTuple):
    value: float  # NaN for anything that is not finite
    error: float | None = None
    unit: Unit | None = None


class Unreadable(Exception):
    """A metric cannot be read for certain. The message says why."""


def read_value(text: str) -> tuple[Reading, bool]:
    """The value that `text` starts with, and whether nothing else follows it. Raises Unreadable."""
    text = _plain(text[:LONGEST].strip())
    opening = OPENING.match(text)
    assert opening
    if word := NOT_FINITE.match(text, opening.end()):
        return Reading(math.nan), bool(ONLY_CLOSING.fullmatch(text, word.end()))
    value, percent, end = _amount(text, opening.end())
    reading = Reading(value.value, None, value.unit)
    if sign := PLUS_MINUS.match(text, end):
        if word := NOT_FINITE.match(text, sign.end()):
            end = word.end()
        else:
            error, relative, end = _amount(text, sign.end())
            if relative and not percent:
                error = Quantity(error.value * value.value / 100, value.unit)
            reading = _with_error(text, opening.end(), sign, end, value, error)
    if not CLOSING.match(text, end) or DOUBTFUL.match(text, end) or GROUPED.match(text, opening.end()):
        raise _uncertain(text)
    if opening["list"] and not text[end:].lstrip(" '\"").startswith("]"):
        raise Unreadable(f"'{text[:40]}' is a list, not one number")
    return reading, bool(ONLY_CLOSING.fullmatch(text, end))


def _plain(text: str) -> str:
    if not text.isascii():
        text = text.translate(_TYPOGRAPHY)
    if text[-1:].isalpha():
        text = _LAST_WORD.sub(lambda word: " " + (word[1].lower() if word[1].lower() in _LONG_UNITS else word[1]), text)
    return _PAUSE.sub(lambda pause: pause[1], text)


def _amount(text: str, start: int) -> tuple[Quantity, bool, int]:
    """The quantity at `start`, whether it is a percentage, and where it ends."""
    found = AMOUNT.match(text, start)
    quantity = found and parse_quantity(found["quantity"])
    if not found or quantity is None:
        raise _uncertain(text)
    return quantity, bool(found["percent"]), found.end()


def _with_error(text: str, start: int, sign: re.Match[str], end: int, value: Quantity, error: Quantity) -> Reading:
    """A unit on one side of the ± holds for both."""
    value_text, error_text = text[start : sign.start()], text[sign.end() : end]
    if error.unit and not value.unit:
        value = _amount(value_text + _unit_of(error_text), 0)[0]
    elif value.unit and not error.unit:
        error = _amount(error_text + _unit_of(value_text), 0)[0]
    if value.unit != error.unit or not math.isfinite(error.value):
        raise _uncertain(text)
    return Reading(value.value, abs(error.value), value.unit)


def _unit_of(amount: str) -> str:
    return re.split("[0-9.]", amount)[-1]


def _uncertain(text: str) -> Unreadable:
    return Unreadable(f"'{text[:40]}' cannot be read for certain; print a plain number, or give a pattern")
