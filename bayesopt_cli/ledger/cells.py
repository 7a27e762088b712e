"""One cell: text that stays text, and numbers in the notation of their file."""

import re
from collections.abc import Callable, Collection
from functools import cached_property
from typing import TypeVar

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.quantities import parse_number
from bayesopt_cli.ledger.csv_file import Table, quoted

Value = TypeVar("Value")

_PLAIN = re.compile(r"-?(?:0\.[0-9]++|[0-9]++(?:\.(?![0-9]{3}\Z)[0-9]++)?)")  # most cells; only for speed
_NUMERAL = re.compile(r"(?<![\w.,\[(])(?:[0-9]++|(?=[.,]))(?:[.,' ][0-9]++)++(?:[eE][-+]?[0-9]+)?")
_DECIMAL_COMMA = re.compile(r"(?:[0-9]*+|[1-9][0-9]{0,2}(?:[.' ][0-9]{3})+),[0-9]++(?:[eE][-+]?[0-9]+)?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:(?:[,' ][0-9]{3})+(?:\.[0-9]+)?|(?:\.[0-9]{3}){2,})")
_EITHER = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,234 and 1.234 depend on the country
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2019": "'"})


class BadCell(InputError):
    def __init__(self, column: str, cell: str, fault: object) -> None:
        super().__init__(f"{column} is {quoted(cell)}, which {fault}.")


def escape(text: str) -> str:
    """An apostrophe goes before a formula, the empty text, a leading space and another apostrophe."""
    first = text[:1]
    if first == "-":
        return text if text == text.strip() and parse_number(text) is not None else "'" + text
    return "'" + text if first in "=+@'" or first.isspace() else text


def unescape(cell: str) -> str:
    return cell.removeprefix("'")


def one_of(words: Collection[Value]) -> Callable[[str], Value]:
    def read(cell: str) -> Value:
        for word in words:
            if word == cell.strip().lower():
                return word
        raise ValueError(f"is none of {', '.join(map(str, words))}")

    return read


def whole_number(cell: str) -> int:
    if not (match := re.fullmatch(r"([0-9]{1,15})(?:[.,]00?)?|([0-9]{1,3}(?:[.,'\s][0-9]{3}){2,4})", cell.strip())):
        raise ValueError("is not a whole number")
    return int(match[1] or re.sub(r"\D", "", match[2]))


class Notation:
    """How one file, or the command line, marks decimals and groups digits."""

    def __init__(self, table: Table | None = None, columns: Collection[int] = (), own_points: bool = False) -> None:
        """`columns` hold numbers. With `own_points`, we wrote the file, so a point in `1.234` is a decimal point."""
        self._table, self._columns, self._own_points = table, columns, own_points
        self.semicolons = table is not None and table.delimiter == ";"

    @property
    def left_points_as_text(self) -> bool:
        """As a spreadsheet does with our file where a comma is the decimal mark."""
        return self._own_points and self.semicolons and "." in self._decimal_marks

    def plain(self, cell: str, whole: bool = False) -> str:
        """With decimal points and no grouping. Raises ValueError, with the end of a sentence."""
        if _PLAIN.fullmatch(cell):
            return cell
        text = unescape(cell.strip()).translate(_TYPOGRAPHY)
        return _NUMERAL.sub(lambda numeral: self._plain(numeral[0], whole), text)

    def _plain(self, numeral: str, whole: bool) -> str:
        digits = re.sub("[.,' ]", "", numeral)
        if _EITHER.fullmatch(numeral):
            return digits if self._groups(numeral, whole) else numeral.replace(",", ".")
        if _DECIMAL_COMMA.fullmatch(numeral):
            return re.sub("[.' ]", "", numeral).replace(",", ".")
        if _GROUPED.fullmatch(numeral):
            return re.sub("[,' ]", "", numeral) if numeral.count(".") < 2 else digits if self.semicolons else numeral
        return numeral

    def _groups(self, numeral: str, whole: bool) -> bool:
        """Whether the mark in `1,234` or `1.234` groups thousands, by its column and the rest of the file."""
        mark, marks = numeral[-4], self._decimal_marks
        if mark == "." and not self.semicolons and (self._own_points or marks != {","}):
            return False
        if whole and (marks == {",", "."} - {mark} or not numeral.endswith("000")):
            return True
        if mark == ".":  # none of our own floats ends in a needless zero
            is_decimal = not numeral.endswith("0") if self._own_points else "." in marks
        else:
            is_decimal = marks == {","} or (self.semicolons and (self._own_points or not marks))
        if not is_decimal:
            raise ValueError(f"could mean {numeral.replace(mark, '')} or the fraction {numeral}0; write one of those")
        return False

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """Those of the numbers in the file that can be read in one way only."""
        rows = self._table.records() if self._table else ()
        cells = (cells[index] for _, cells in rows for index in self._columns if index < len(cells))
        numerals = (numeral for cell in cells for numeral in _NUMERAL.findall(cell) if not _EITHER.fullmatch(numeral))
        return {"," if _DECIMAL_COMMA.fullmatch(n) else "." * (n.count(".") == 1) for n in numerals} - {""}


def numbers(cell: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, cell.strip().removeprefix("[").removesuffix("]").split()))
    except ValueError:
        raise ValueError("is not a list of numbers, such as [0.9 0.7], or empty") from None
