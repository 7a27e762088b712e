"""One cell: text that stays text, and values in whatever notation they were typed or saved."""

import math
import re
from functools import cached_property

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.quantities import Unit, parse_number, parse_quantity
from bayesopt_cli.core.space import Choice, Parameter, Range
from bayesopt_cli.ledger.csv_file import Table, quoted

BOOLEANS = {
    word: meaning
    for meaning, words in {
        "true": "true wahr vrai verdadero verdadeiro vero waar sant prawda",
        "false": "false falsch faux falso onwaar falskt usann",
    }.items()
    for word in words.split()
}
NOT_A_RESULT = frozenset({"nan", "inf", "infinity"})

_DECIMAL_COMMA = re.compile(r"[-+]?(?:[0-9]*+|[1-9][0-9]{0,2}(?:[. ][0-9]{3})+),[0-9]++(?:[eE][-+]?[0-9]+)?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[,' ][0-9]{3})+(?:\.[0-9]+)?")
_EITHER = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")  # 1,234 and 1.234 depend on the country
# A decimal of up to 15 digits without a needless zero is already the shortest text of its float.
_OUR_FLOAT = re.compile(r"-?(?=.{3,16}\Z)(?:0|[1-9][0-9]*+)\.[0-9]*[1-9]")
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


class Notation:
    """Reads the values of one file, or of the command line. Methods raise ValueError with the end of a sentence."""

    def __init__(self, table: Table | None = None, columns: tuple[int, ...] = (), own_points: bool = False) -> None:
        """`columns` hold numbers. With `own_points`, we wrote the file, so a point in `1.234` is a decimal point."""
        self._table = table
        self._columns = columns
        self._own_points = own_points

    def metric(self, cell: str) -> float:
        """In seconds or bytes where it has a unit; NaN where it says that there is no finite result."""
        text = self.plain(cell.strip().removesuffix("%"))
        if text.lstrip("+-").lower() in NOT_A_RESULT:
            return math.nan
        if (quantity := parse_quantity(text)) is None:
            raise ValueError("is not a number")
        return quantity.value

    def unit(self, cell: str) -> Unit | None:
        quantity = parse_quantity(self.plain(cell))
        return quantity.unit if quantity else None

    def parameter(self, parameter: Parameter, cell: str) -> str:
        """Our spelling of the value, which may lie outside the space."""
        if _OUR_FLOAT.fullmatch(cell) and type(parameter) is Range and not self._may_group_with_points:
            return cell
        if not isinstance(parameter, Choice):
            return parameter.read(self.plain(cell))
        text = unescape(cell)
        if parameter.contains(value := parameter.read(text)):
            return value
        for spelling in (cell, BOOLEANS.get(text.strip().lower(), text), _fewest_digits(text)):
            if parameter.contains(other := parameter.read(spelling)):
                return other
        return value

    def plain(self, cell: str) -> str:
        """A number with a decimal point and no grouping; anything else as it is."""
        text = unescape(cell.strip())
        if not text.isascii():
            text = text.translate(_TYPOGRAPHY)
        if _EITHER.fullmatch(text):
            return self._resolve(text)
        if "," not in text and " " not in text and "'" not in text:
            return text
        if _DECIMAL_COMMA.fullmatch(text):
            return re.sub("[. ]", "", text).replace(",", ".")
        return re.sub("[,' ]", "", text) if _GROUPED.fullmatch(text) else text

    @cached_property
    def _may_group_with_points(self) -> bool:
        return not self._own_points and self._decimal_marks == {","}

    def _resolve(self, text: str) -> str:
        """`1,234` or `1.234`, by what the rest of the file shows."""
        decimal = text.replace(",", ".")
        if "." in text:
            certain = not self._may_group_with_points
        else:
            semicolons = self._table is not None and self._table.delimiter == ";"
            certain = self._decimal_marks == {","} or (semicolons and (self._own_points or not self._decimal_marks))
        if not certain:
            raise ValueError(f"could mean {decimal.replace('.', '')} or the fraction {text}0; write one of those")
        return decimal

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """Those of the numbers in the file that can be read in one way only."""
        marks = set()
        for _, cells, _ in self._table.records() if self._table and self._may_hold_commas(self._table) else ():
            for cell in (cells[index].strip().removesuffix("%") for index in self._columns if index < len(cells)):
                if _EITHER.fullmatch(cell):
                    continue
                if _DECIMAL_COMMA.fullmatch(cell):
                    marks.add(",")
                elif "." in cell and parse_number(cell) is not None:
                    marks.add(".")
        return marks

    @staticmethod
    def _may_hold_commas(table: Table) -> bool:
        return table.delimiter != "," or '"' in table.text


def _fewest_digits(text: str) -> str:
    """`0,5` as `0.5`, and `50,00 %` as `50%`."""
    number = parse_number(text.translate(_TYPOGRAPHY).strip().removesuffix("%").replace(",", "."))
    return text if number is None else f"{number:.15g}{'%' if '%' in text else ''}"
