"""Cells as anyone left them, to cells as we write them."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import cache, partial
from typing import Any

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.quantities import format_number
from bayesopt_cli.core.space import Choice, Parameter, Range
from bayesopt_cli.core.trial import Origin, Status
from bayesopt_cli.ledger.cells import BadCell, Notation, escape, unescape
from bayesopt_cli.ledger.layout import ID, NOTE, ORIGIN, SEED, SEM, STARTED, STATUS, Cells

_WHOLE_NUMBER = re.compile(r"([0-9]{1,15})(?:[.,]00?)?|([0-9]{1,3}(?:[.,'\s][0-9]{3}){2,4})")
_is_own_time = re.compile(
    r"[1-9]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\dZ", re.A
).fullmatch


class Tidier:
    def __init__(self, problem: Problem, notation: Notation, earlier: Sequence[dict[str, Any]] = ()) -> None:
        """`earlier` holds the parameters of earlier configs."""
        self._problem = problem
        self._notation = notation
        self._earlier = earlier
        self._readers: dict[str, Callable[[str], str]] = {
            ID: read_id,
            STATUS: cache(partial(_member, Status)),
            ORIGIN: cache(partial(_member, Origin)),
            STARTED: _time,
            SEED: _whole_number,
        }
        for name, parameter in problem.space.parameters.items():
            read = partial(self._parameter, parameter)
            is_float = isinstance(parameter, Range) and not parameter.integer
            self._readers[name] = partial(notation.parameter, parameter) if is_float else cache(read)
        for name in problem.measures:
            self._readers[name] = self._metric
            self._readers[name + SEM] = self._error

    def tidy(self, cells: Cells) -> Cells:
        """Raises BadCell. A blank cell becomes empty, and a NaN or infinite objective makes a failed trial."""
        tidied = dict(cells)
        try:
            for column, read in self._readers.items():
                if cell := cells.get(column):
                    tidied[column] = "" if cell.isspace() else read(cell)
        except ValueError as fault:
            raise BadCell(column, cells[column], fault) from None
        if note := cells.get(NOTE):
            tidied[NOTE] = escape(unescape(note))
        for name in self._problem.objectives:
            if not tidied.get(name) and cells.get(name, "").strip() and tidied.get(STATUS) == Status.OK:
                tidied |= {STATUS: Status.FAILED, NOTE: tidied.get(NOTE) or escape(f"{name} is {cells[name].strip()}")}
        return tidied

    def _parameter(self, parameter: Parameter, cell: str) -> str:
        value, text = self._notation.parameter(parameter, cell), unescape(cell)
        if value != text and isinstance(parameter, Choice):
            lists = (parameters.get(parameter.name) for parameters in self._earlier)
            if any(isinstance(values, list) and text in values and value in values for values in lists):
                return escape(text)  # 3.1 was a choice of its own beside 3.10
        return escape(value)

    def _metric(self, cell: str) -> str:
        value = self._notation.metric(cell)
        return "" if math.isnan(value) else format_number(value)

    def _error(self, cell: str) -> str:
        if (error := self._metric(cell)).startswith("-"):
            raise ValueError("is negative, as no standard error can be")
        return error


def read_id(cell: str) -> str:
    if (text := _whole_number(cell)) == "0":
        raise ValueError("is not a trial's number: they start at 1")
    return text


def _whole_number(cell: str) -> str:
    if not (match := _WHOLE_NUMBER.fullmatch(cell.strip())):
        raise ValueError("is not a whole number")
    return str(int(match[1] or re.sub(r"\D", "", match[2])))


def _member(kind: Iterable[StrEnum], cell: str) -> str:
    if (text := cell.strip().lower()) not in list(kind):
        raise ValueError(f"is none of {', '.join(kind)}")
    return text


def _time(cell: str) -> str:
    if _is_own_time(cell):
        return cell
    from datetime import UTC, datetime

    try:
        moment = datetime.fromisoformat(cell.strip())
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        raise ValueError("is not a time such as 2027-01-02T10:00:00Z, or empty") from None
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
