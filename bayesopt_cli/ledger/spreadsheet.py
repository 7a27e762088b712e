"""What a spreadsheet does to a cell that nobody touched."""

import re
from collections.abc import Mapping

from bayesopt_cli.core.quantities import parse_number
from bayesopt_cli.ledger.cells import BOOLEANS, BadCell, unescape
from bayesopt_cli.ledger.csv_file import Table
from bayesopt_cli.ledger.layout import Cells

FEWEST_DIGITS_SHOWN = 9  # Excel saves a number as its column shows it; LibreOffice keeps 15 digits

_DATE_OR_TIME = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(?:[ T]\d.{3,16})?|\d{1,2}[-. ]{1,2}[^\W\d]{3}.{0,5}|[^\W\d]{3}[- ]\d\d"
    r"|\d{1,9}:\d\d[:.,]\d.{0,7}"
)
_READS_AS_DATE = re.compile(r"(?:\d{1,4}|[^\W\d]{3,9})[-/.: ]?\d.{0,20}|\d{1,2}[-/. ][^\W\d]{3,9}")
_READS_AS_THOUSANDS = re.compile(r"-?\d{1,3}(?:[.,]\d{3})+")


def is_resaved(saved: str, original: str) -> bool:
    """Whether opening and saving the file is enough to turn `original` into `saved`."""
    saved, original = (unescape(cell).replace("\r\n", "\n").replace("\r", "\n").strip() for cell in (saved, original))
    if saved == original:
        return True
    if original.lower() in BOOLEANS:
        return BOOLEANS.get(saved.lower()) == BOOLEANS[original.lower()]
    if _READS_AS_THOUSANDS.fullmatch(original) and _number(saved) == float(re.sub("[.,]", "", original)):
        return True  # the other country's 0.412 is 412
    was, now = _number(original), _number(saved)
    if was is None or now is None:
        return False
    if was == now:
        return True
    if saved.endswith("%") and not original.endswith("%"):
        return now in (round(was * 100, decimals) for decimals in range(14))
    digits = range(2 if "E" in saved else FEWEST_DIGITS_SHOWN - 1, 16)
    shown = [float(f"{was:.{n}e}") for n in digits] + [round(was, n) for n in range(FEWEST_DIGITS_SHOWN, 21)]
    return now != 0 and (now in shown or abs(now - was) <= 1e-14 * abs(was))


def became_a_date(saved: str, original: str) -> bool:
    """`1/2`, `1:30` and, in Germany, `1.5` can come back as a date or a time."""
    return bool(_DATE_OR_TIME.fullmatch(saved.strip()) and _READS_AS_DATE.fullmatch(original))


def became_an_amount(saved: str, original: str) -> bool:
    """`(5)` can come back as `-5`, and `$5` as `$5.00`."""
    now, was = (re.sub(r"[^0-9]", "", text).strip("0") for text in (saved, original))
    return now == was != "" and not re.search(r"[^\W\d]", saved + original)


class LostPoints:
    """Where a comma is the decimal mark, a spreadsheet saves 0.412 as 412 and leaves 0.4123 alone.

    The backup undoes that. Without it, such a cell shows as a whole number far beyond the fractions in its column.
    """

    def __init__(self, table: Table, places: Mapping[str, int]) -> None:
        """`places` are the columns of floats."""
        self._largest: dict[str, float] = {}
        for _, cells, _ in table.records() if table.delimiter == ";" else ():
            for name, index in places.items():
                if index < len(cells) and "." in cells[index] and (number := parse_number(cells[index])):
                    self._largest[name] = max(self._largest.get(name, 0), abs(number))

    def check(self, cells: Cells) -> None:
        for name, largest in self._largest.items():
            cell = cells.get(name, "")
            if re.fullmatch("-?[0-9]{1,6}", cell) and abs(int(cell)) / 1000 <= 3 * largest < abs(int(cell)):
                raise BadCell(name, cell, f"may be {int(cell) / 1000} less its point; write that, or {cell}.0")


def _number(text: str) -> float | None:
    return parse_number(text.removesuffix("%").strip().replace(",", "."))
