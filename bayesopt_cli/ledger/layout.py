"""The ledger's columns, and a trial as one line of them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.quantities import format_number
from bayesopt_cli.core.space import Range
from bayesopt_cli.core.trial import FAILURES, RERUN_MARK, SECONDS_METRIC, Origin, Status, Trial
from bayesopt_cli.ledger.cells import escape, numbers, one_of, unescape, whole_number
from bayesopt_cli.ledger.csv_file import join_line, split_line

ID, STATUS = "trial.id", "trial.status"
STARTED, SEED, ORIGIN, NOTE = "trial.started", "trial.seed", "trial.origin", "trial.note"
SEM = ".sem"
RERUN, STEPS, VERSION, INSTANCE = "trial.rerun", "trial.steps", "trial.version", "trial.instance"

Cells = dict[str, str]  # one row, by column


def _is_yes(cell: str) -> bool:
    return one_of(["yes", "no"])(cell) == "yes"


# Columns that appear once a trial uses them, after the note: each with its field of Trial, and how a cell is read.
OPTIONAL: dict[str, tuple[str, Callable[[str], Any]]] = {
    "trial.from": ("first", whole_number),
    INSTANCE: ("instance", unescape),
    RERUN: ("rerun", _is_yes),
    "trial.extra": ("extra", _is_yes),
    STEPS: ("steps", whole_number),
    "trial.curve": ("curve", numbers),
    VERSION: ("version", lambda cell: whole_number(cell) or None),
}

_STATUSES = {status.value: status for status in Status}
_ORIGINS = {origin.value: origin for origin in Origin}
_NONE: Mapping[str, float] = MappingProxyType({})


def result_columns(problem: Problem) -> list[str]:
    return [column for name in problem.measures for column in (name, name + SEM)]


def float_columns(problem: Problem) -> list[str]:
    ranges = [name for name, p in problem.space.parameters.items() if isinstance(p, Range) and not p.integer]
    return ranges + result_columns(problem)


def known_columns(problem: Problem) -> list[str]:
    """All that mean something under this config."""
    return Layout(problem, used=[*result_columns(problem), *OPTIONAL]).columns


def needed_width(places: Mapping[str, int]) -> int:
    """How many cells a row must have: some programs leave out empty ones at its end."""
    return max((index + 1 for name, index in places.items() if name != NOTE and name not in OPTIONAL), default=0)


def marks_reruns_in_notes(text: str) -> bool:
    """As a ledger of version 0.1.0 does. Wherever we write such a note now, there is a column for it too."""
    return RERUN_MARK in text and RERUN not in text.partition("\n")[0]


def upgraded(cells: Cells) -> Cells:
    """A row with every optional column, whichever version wrote it."""
    is_marked = cells.get(STATUS) in FAILURES and cells.get(NOTE, "").endswith(RERUN_MARK)
    return dict.fromkeys(OPTIONAL, "") | {RERUN: "yes" * is_marked} | cells


class Layout:
    def __init__(
        self, problem: Problem, dropped: Sequence[str] = (), used: Collection[str] = (), extras: Sequence[str] = ()
    ) -> None:
        """`dropped` were parameters once; `extras` are the user's. NAME.sem and OPTIONAL appear if they are `used`."""
        self._problem = problem
        self.dropped, self.extras = list(dropped), list(extras)
        self._parameters = [*problem.space.parameters, *dropped]
        names = problem.measures
        measured = [column for column in result_columns(problem) if column in names or column in used]
        optional = [column for column in OPTIONAL if column in used]
        self.columns = [ID, STATUS, *self._parameters, *measured, STARTED, SEED, ORIGIN, NOTE, *optional, *extras]
        self.header = join_line([escape(column) for column in self.columns])
        place = {column: index for index, column in enumerate(self.columns)}
        self._metrics_at = [(name, place[name]) for name in names[:-1]]
        self._sems_at = [(name, place[name + SEM]) for name in names if name + SEM in used]
        self._optional_at = [(*OPTIONAL[column], place[column]) for column in optional]
        self._seconds_at, self._started_at = place[SECONDS_METRIC], place[STARTED]

    @classmethod
    def of_header(cls, problem: Problem, header: str) -> "Layout":
        """The layout of a file that we wrote under this config."""
        columns = [unescape(cell) for cell in split_line(header)]
        dropped = columns[2 + len(problem.space.parameters) : columns.index(problem.measures[0])]
        return cls(problem, dropped, columns, [c for c in columns[columns.index(NOTE) + 1 :] if c not in OPTIONAL])

    def with_room_for(self, trials: Iterable[Trial]) -> "Layout":
        """This layout, or a wider one if the trials are the first to use a column."""
        used = set(self.columns)
        for trial in trials:
            used.update([name + SEM for name in trial.sems], _optional_cells(trial))
            if RERUN_MARK in trial.note:
                used.add(RERUN)
        return Layout(self._problem, self.dropped, used, self.extras) if len(used) > len(self.columns) else self

    def cells(self, line: str) -> Cells:
        return dict(zip(self.columns, split_line(line), strict=True))

    def line(self, cells: Cells) -> str:
        return join_line([cells.get(column, "1" if column == VERSION else "") for column in self.columns])

    def encode(self, trial: Trial, old: Mapping[str, str] = {}) -> str:
        """The trial's line, with the extra cells of the one that it replaces."""
        cells = {name: escape(value) for name, value in trial.point.items()}
        cells |= {name: old.get(name, "") for name in self.extras}
        cells |= {name: format_number(float(value)) for name, value in trial.metrics.items()}
        cells |= {name + SEM: format_number(float(value)) for name, value in trial.sems.items()}
        cells |= _optional_cells(trial) | {
            ID: str(trial.id),
            STATUS: trial.status,
            SECONDS_METRIC: "" if trial.seconds is None else format_number(float(trial.seconds)),
            STARTED: trial.started,
            SEED: "" if trial.seed is None else str(trial.seed),
            ORIGIN: trial.origin,
            NOTE: trial.note and escape(trial.note),
        }
        return self.line(cells).encode(errors="replace").decode()  # an argument may hold bytes that are not text

    def decode(self, line: str) -> Trial:
        """Trusts the line to be as we write it. This is most of the time that reading a ledger takes."""
        cells = split_line(line)
        values = cells[2 : 2 + len(self._parameters)]
        if "" in values or "'" in line:
            point = {name: unescape(cell) for name, cell in zip(self._parameters, values, strict=True) if cell}
        else:
            point = dict(zip(self._parameters, values, strict=True))
        seconds = cells[self._seconds_at]
        started, seed, origin, note = cells[self._started_at : self._started_at + 4]
        trial = Trial(
            int(cells[0]),
            _STATUSES[cells[1]],
            point,
            {name: float(cells[index]) for name, index in self._metrics_at if cells[index]},
            {name: float(cells[index]) for name, index in self._sems_at if cells[index]} if self._sems_at else _NONE,
            float(seconds) if seconds else None,
            started,
            int(seed) if seed else None,
            _ORIGINS[origin],
            note and unescape(note),
        )
        if not self._optional_at:
            return trial
        return trial._replace(**{field: read(cells[index]) for field, read, index in self._optional_at if cells[index]})


def _optional_cells(trial: Trial) -> Cells:
    values = {column: getattr(trial, field) for column, (field, _) in OPTIONAL.items()}
    unsaid = Trial._field_defaults
    return {column: _spelling(value) for column, value in values.items() if value != unsaid[OPTIONAL[column][0]]}


def _spelling(value: object) -> str:
    """The brackets keep a spreadsheet from reading a curve as a number, or as a formula."""
    if isinstance(value, tuple | list):
        return f"[{' '.join(map(format_number, value))}]"
    return "yes" if value is True else escape(str(value))


def csv_text(problem: Problem, trials: Sequence[Trial]) -> str:
    """The trials as the ledger spells them, under a header."""
    names = dict.fromkeys(name for trial in trials for name in trial.point)
    layout = Layout(problem, [name for name in names if name not in problem.space.parameters]).with_room_for(trials)
    return "\n".join([layout.header, *map(layout.encode, trials), ""])
