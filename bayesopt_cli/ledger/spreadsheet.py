"""Which changes to the ledger's cells are a spreadsheet's doing. The backup knows what was written."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.quantities import parse_number, parse_quantity
from bayesopt_cli.core.space import Choice
from bayesopt_cli.ledger.backup import Version
from bayesopt_cli.ledger.cells import BadCell, Notation, unescape
from bayesopt_cli.ledger.layout import NOTE, STARTED, Cells, float_columns

FEWEST_DIGITS_SHOWN = 9  # Excel saves a number as its column shows it; LibreOffice keeps 15 digits

_READS_AS_THOUSANDS = re.compile(r"-?\d{1,3}(?:[.,]\d{3})+")


class Resave:
    """A spreadsheet treats like cells alike, and a person changes one. So each cell is judged beside its like."""

    def __init__(self, problem: Problem, rows: Sequence[tuple[Cells, Sequence[Version]]], notation: Notation) -> None:
        self._parameters, self._rows, self._notation = problem.space.parameters, rows, notation

    def explains(self, column: str, saved: str, original: str) -> bool:
        """Whether opening and saving the file turned `original` into `saved`. Raises BadCell if nobody can tell."""
        if is_resaved(saved, original):
            return True
        with suppress(ValueError):  # with its digits grouped
            if is_resaved(self._notation.plain(saved, whole=original.isdigit()), original):
                return True
        choice = self._parameters.get(column)
        if isinstance(choice, Choice):
            is_legal = choice.contains(unescape(saved))
        elif _lost_its_mark(saved, original):
            if self._loses_marks is None:
                raise BadCell(column, saved, f"a spreadsheet may have made of {original}; write that, or {saved}.0")
            return self._loses_marks
        else:
            is_legal = saved.endswith("Z") if column == STARTED else parse_quantity(saved.replace(",", ".")) is not None
        if is_legal or column == NOTE:
            return False
        stands_for = [old for old, saves in self._saves[column].items() if saves[saved] * 2 > saves.total()]
        if original.lower() in ("true", "false"):
            return saved.isalpha() and stands_for == [original]
        return original in stands_for and (_lost_its_mark(saved, original) or _is_reformatted(saved, original))

    @cached_property
    def _loses_marks(self) -> bool | None:
        """Where a point groups thousands, every 0.412 becomes 412, while 0.4123 stays. None if nothing tells."""
        changes = [(new, old) for saves in self._saves.values() for old in saves for new in saves[old].elements()]
        like = [(new, old) for new, old in changes if _READS_AS_THOUSANDS.fullmatch(old) and "," not in old]
        lost, retyped = (sum(test(new, old) for new, old in like) for test in (_lost_its_mark, is_resaved))
        is_spared = any(new == old for new, old in like)
        if is_spared or any(_is_rescaled(new, old) for new, old in changes):
            return False
        return lost > retyped if retyped else (lost > 1 or self._notation.semicolons or None)

    @cached_property
    def _saves(self) -> dict[str, dict[str, Counter[str]]]:
        """By column and by what was written there, what stands there now."""
        saves: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        for cells, versions in self._rows:
            for column, original in versions[-1].cells.items():
                saves[column][original][cells.get(column, "")] += 1
        return saves


def check_marks(problem: Problem, notation: Notation, cells: Cells) -> None:
    """For a row without a backup. Our floats all have a point, so among points and semicolons 412 may be 0.412."""
    for column in float_columns(problem) if notation.left_points_as_text else ():
        if re.fullmatch("-?[1-9][0-9]{0,5}", cell := cells.get(column, "")):
            raise BadCell(column, cell, f"may be {int(cell) / 1000} less its point; write that, or {cell}.0")


def is_resaved(saved: str, original: str) -> bool:
    """The same text, or the same number to the digits that a spreadsheet shows."""
    saved, original = (unescape(cell).replace("\r\n", "\n").replace("\r", "\n").strip() for cell in (saved, original))
    was, now = _number(original), _number(saved)
    if was is None or now is None or was == now:
        return saved == original or was == now is not None
    if saved.endswith("%") and not original.endswith("%"):
        return now in (round(was * 100, decimals) for decimals in range(14))
    digits = range(2 if "E" in saved else FEWEST_DIGITS_SHOWN - 1, 16)
    shown = [float(f"{was:.{n}e}") for n in digits] + [round(was, n) for n in range(FEWEST_DIGITS_SHOWN, 21)]
    return now != 0 and (now in shown or abs(now - was) <= 1e-14 * abs(was))


def _lost_its_mark(saved: str, original: str) -> bool:
    return bool(_READS_AS_THOUSANDS.fullmatch(original)) and saved == str(int(re.sub("[.,]", "", original)))


def _is_rescaled(saved: str, original: str) -> bool:
    """0.5 as 500 is a person's change of unit."""
    was, now = _number(original), _number(saved)
    return bool(was and now and math.isclose(now, 1000 * was)) and not _lost_its_mark(saved, original)


def _is_reformatted(saved: str, original: str) -> bool:
    """As a date, a time or an amount: most of its numbers are still there, unless one has become a month's name."""
    was, now = (set(re.findall("[1-9][0-9]*", cell)) for cell in (original, saved))
    words = re.findall(r"[^\W\d]+", re.sub(" [AP]M$", "", saved))
    return len(was & now) * 2 > len(was) if not words else bool(now) and now < was and len(words[0]) in (3, 4)


def _number(text: str) -> float | None:
    return parse_number(text.removesuffix("%").strip().replace(",", "."))
