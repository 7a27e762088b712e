"""Parse a constraint's text: arithmetic and comparisons over known names, and nothing else."""

import ast
import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from bayesopt_cli.config.nodes import shorten
from bayesopt_cli.core.constraint import Constraint, Term
from bayesopt_cli.core.errors import did_you_mean
from bayesopt_cli.core.quantities import UNSIGNED, Quantity, parse_quantity

MAX_TOKENS = 500
MAX_NESTING = 20

_SYMBOL = r"\*\*|//|[<>=!]=|[-+*/%()<>\u2264\u2265]"
_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"}
_COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_SPELLINGS = {"\u2264": "<=", "\u2265": ">="}
_RATE = rf"{UNSIGNED} ?[^\W\d_]+/(s|sec|min|h)(?![\w.-])"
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


def parse_constraints(text: str, names: Collection[str]) -> list[Constraint]:
    """One for each comparison, so two for `1 <= a <= 4`. Raises ValueError, with the cause and the fix."""
    tokens = list(_tokens(text, frozenset(names)))
    tree = _parsed(tokens)
    if not isinstance(tree, ast.Compare):
        raise ValueError("it compares nothing. Add a comparison, such as <= 10.")
    constraints = []
    for (left, right), comparison in zip(pairwise([tree.left, *tree.comparators]), tree.ops, strict=True):
        nodes = [*ast.walk(left), *ast.walk(right)]
        operands = [tokens[int(node.id[1:])].operand for node in nodes if isinstance(node, ast.Name)]
        if not (used := frozenset(operand for operand in operands if isinstance(operand, str))):
            raise ValueError("a comparison must name a parameter or a metric.")
        units = frozenset(each.unit for each in operands if isinstance(each, Quantity) and each.unit)
        sides = _term(left, tokens), _COMPARISONS[type(comparison)], _term(right, tokens)
        constraints.append(Constraint(text.strip(), *sides, used, units))
    return constraints


def _parsed(tokens: list[_Token]) -> ast.expr:
    """By Python's parser, which never runs it. In place of each operand stands its index."""
    source = " ".join(token.text if token.operand is None else f"_{index}" for index, token in enumerate(tokens))
    if max(accumulate((token.text == "(") - (token.text == ")") for token in tokens), default=0) > MAX_NESTING:
        raise ValueError(f"it nests deeper than the limit of {MAX_NESTING}.")
    try:
        return ast.parse(source, mode="eval").body
    except SyntaxError:
        if source.count("(") > source.count(")"):
            raise ValueError("a bracket is not closed.") from None
        if not tokens or not source.rstrip(") ")[-1:].isdigit():
            raise ValueError("a name or a number is missing at its end.") from None
        raise ValueError("something is out of place. Is an operator, a number or a bracket missing?") from None


def _term(node: ast.expr, tokens: list[_Token]) -> Term:
    match node:
        case ast.Name(id=index) if (operand := tokens[int(index[1:])].operand) is not None:
            return operand if isinstance(operand, str) else operand.value
        case ast.BinOp(left, operator, right):
            return _ARITHMETIC[type(operator)], _term(left, tokens), _term(right, tokens)
        case ast.UnaryOp(sign, signed):
            term = _term(signed, tokens)
            return term if isinstance(sign, ast.UAdd) else -term if isinstance(term, float) else ("-", 0.0, term)
    raise ValueError(f"a bracket is out of place. {_GRAMMAR}")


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
    is_rate = (rate := re.match(_RATE, rest[:100])) and rate[1] not in names
    for pattern in (_RATE, *_AMOUNTS) if is_rate else _AMOUNTS:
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
