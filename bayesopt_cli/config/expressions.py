"""Parse a constraint's text: arithmetic and comparisons over known names, and nothing else."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from bayesopt_cli.config.nodes import shorten
from bayesopt_cli.core.constraint import COMPARISONS, Constraint, Term
from bayesopt_cli.core.errors import did_you_mean
from bayesopt_cli.core.quantities import UNSIGNED, Quantity, Unit, parse_quantity

MAX_TOKENS = 500
MAX_NESTING = 20

_SYMBOL = r"\*\*|//|[<>=!]=|[-+*/%()<>\u2264\u2265]"
_SPELLINGS = {"\u2264": "<=", "\u2265": ">="}
_AMOUNTS = (rf"(?:{UNSIGNED} ?[^\W\d_]+){{1,4}}(?!\w)", rf"{UNSIGNED}(?:%(?=\s*(?:$|[<>=!)]))|(?![\w.]))")
_ADVICE = {
    "^": "Write ** for a power.",
    "=": "Write ==, <= or >=.",
    ",": "Write numbers without commas, and each constraint as an item of a list.",
    **dict.fromkeys(("and", "&"), "Write each constraint as an item of a list."),
    **dict.fromkeys(("or", "|", "not", "if"), "For a parameter that applies only sometimes, use 'when'."),
}
_GRAMMAR = "A constraint is made of names, numbers, + - * / // % ** ( ) and a comparison."


class _Token(NamedTuple):
    text: str
    operand: str | Quantity | None = None  # a name or an amount; None for a symbol


class _Side(NamedTuple):
    term: Term
    names: frozenset[str]
    units: frozenset[Unit]


def parse_constraints(text: str, names: Collection[str]) -> list[Constraint]:
    """One for each comparison, so two for `1 <= a <= 4`. Raises ValueError, with the cause and the fix."""
    parser = _Parser(list(_tokens(text, frozenset(names))))
    constraints = []
    left = parser.side()
    while comparison := parser.accept(*COMPARISONS):
        right = parser.side()
        used = left.names | right.names
        if not used:
            raise ValueError("a comparison must name a parameter or a metric.")
        constraints.append(Constraint(text.strip(), left.term, comparison, right.term, used, left.units | right.units))
        left = right
    if parser.rest:
        raise ValueError(f"{shorten(parser.rest[-1].text)} is out of place. Is an operator or a bracket missing?")
    if not constraints:
        raise ValueError("it compares nothing. Add a comparison, such as <= 10.")
    return constraints


def _tokens(text: str, names: frozenset[str]) -> Iterator[_Token]:
    rest = text.strip()
    for _ in range(MAX_TOKENS + 1):
        if not rest:
            return
        token = _name(rest, names) or _amount(rest, names) or _symbol(rest)
        if token is None:
            raise ValueError(_complaint(text.rstrip(), rest, names))
        yield token._replace(text=_SPELLINGS.get(token.text, token.text))
        rest = rest[len(token.text) :].lstrip()
    raise ValueError(f"it has more names, numbers and operators than the limit of {MAX_TOKENS}.")


def _name(rest: str, names: frozenset[str]) -> _Token | None:
    """The longest known name, so that `batch-size` wins over a subtraction."""
    token, prefixes = None, _prefixes(names)
    for length in range(1, len(rest) + 1):
        if (start := rest[:length]) not in prefixes:
            break
        if start in names and not re.match(r"\w[\w.]", rest[length - 1 : length + 1]):
            token = _Token(start, start)
    return token


@lru_cache(maxsize=1)
def _prefixes(names: frozenset[str]) -> set[str]:
    return {name[: index + 1] for name in names for index in range(len(name))}


def _amount(rest: str, names: Collection[str]) -> _Token | None:
    for pattern in _AMOUNTS:
        match = re.match(pattern, rest[:100])
        if match and (quantity := parse_quantity(match[0].removesuffix("%"))):
            if quantity.unit and (unit := match[0].lstrip("0123456789. ")) in names:
                raise ValueError(f"in {match[0]}, {unit} could be a unit or a name. Write a * or spell the unit out.")
            return _Token(match[0], quantity)
    return None


def _symbol(rest: str) -> _Token | None:
    match = re.match(_SYMBOL, rest)
    return _Token(match[0]) if match else None


def _complaint(text: str, rest: str, names: Collection[str]) -> str:
    word = re.match(r"[\w.]{1,200}|.", rest)
    assert word
    if text[: -len(rest)].rstrip().endswith(("==", "!=")) and not did_you_mean(word[0], names):
        return f"{shorten(word[0])} is neither a known name nor a number. Text cannot be compared. {_ADVICE['if']}"
    if word[0] in _ADVICE:
        return f"{shorten(word[0])} is not allowed. {_ADVICE[word[0]]}"
    if not re.match(r"\w", word[0]) or rest[word.end() :].startswith("("):
        return f"{shorten(word[0])} is not allowed. {_GRAMMAR}"
    if word[0][0].isdigit():
        return f"{shorten(word[0])} is not a number. Write it like 4096, 1e6, 20ms or 1GB, and a product with *."
    before = re.split(r"[^\w./-]", text[: -len(rest)][-200:])[-1]
    whole = before + re.split(r"[^\w./-]", rest[:200])[0]  # the typo may be in one part of batch-size or val/loss

    for candidate in (whole, word[0]):
        if hint := did_you_mean(candidate, names):
            return f"unknown name {shorten(candidate)}.{hint}"
    return (
        f"unknown name {shorten(word[0])}. If it is a metric, add it under 'metrics', as in metrics: [{word[0][:60]}]"
    )


class _Parser:
    """Recursive descent, with Python's precedence."""

    def __init__(self, tokens: list[_Token]) -> None:
        self.rest = tokens[::-1]
        self.names: set[str] = set()
        self.units: set[Unit] = set()

    def side(self) -> _Side:
        self.names, self.units = set(), set()
        return _Side(self._sum(0), frozenset(self.names), frozenset(self.units))

    def accept(self, *symbols: str) -> str | None:
        if self.rest and self.rest[-1].operand is None and self.rest[-1].text in symbols:
            return self.rest.pop().text
        return None

    def _sum(self, depth: int) -> Term:
        term = self._product(depth)
        while symbol := self.accept("+", "-"):
            term = (symbol, term, self._product(depth))
        return term

    def _product(self, depth: int) -> Term:
        term = self._signed(depth)
        while symbol := self.accept("*", "/", "//", "%"):
            term = (symbol, term, self._signed(depth))
        return term

    def _signed(self, depth: int) -> Term:
        if depth > MAX_NESTING:
            raise ValueError(f"it nests deeper than the limit of {MAX_NESTING}.")
        if sign := self.accept("+", "-"):
            term = self._signed(depth + 1)
            return term if sign == "+" else -term if isinstance(term, float) else ("-", 0.0, term)
        term = self._operand(depth)
        return ("**", term, self._signed(depth + 1)) if self.accept("**") else term

    def _operand(self, depth: int) -> Term:
        if self.accept("("):
            term = self._sum(depth + 1)
            if not self.accept(")"):
                raise ValueError("a bracket is not closed.")
            return term
        token = self.rest.pop() if self.rest else None
        if token is None or token.operand is None:
            raise ValueError(f"a name or a number is missing {f'before {token.text}' if token else 'at its end'}.")
        if isinstance(token.operand, str):
            self.names.add(token.operand)
            return token.operand
        if token.operand.unit:
            self.units.add(token.operand.unit)
        return token.operand.value
