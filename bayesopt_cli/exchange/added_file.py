"""Trials and points from a file: plain CSV, another ledger, or an export from Optuna."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bayesopt_cli.core.errors import InputError, did_you_mean
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.ranking import awaits_rerun
from bayesopt_cli.core.space import Choice, Parameter, Point, Range
from bayesopt_cli.core.trial import FAILURES, FINISHED, SECONDS_METRIC, Origin, Status, Trial
from bayesopt_cli.exchange import optuna_export
from bayesopt_cli.exchange.words import as_result, read_measures, why_outside
from bayesopt_cli.ledger.cells import BadCell, Notation, unescape
from bayesopt_cli.ledger.changes import listing, offered
from bayesopt_cli.ledger.csv_file import Table, loosely, quoted
from bayesopt_cli.ledger.layout import (
    ID,
    NOTE,
    SEED,
    SEM,
    STARTED,
    STATUS,
    Cells,
    float_columns,
    known_columns,
)
from bayesopt_cli.ledger.spreadsheet import LostPoints
from bayesopt_cli.ledger.tidy import Tidier

MOST_BYTES = 200_000_000


def read_points(problem: Problem, path: Path, columns: Sequence[str] = ()) -> list[Point]:
    """The parameters that each row gives. `columns` are words like 'Yield (%)=yield'."""
    source = _Source(problem, path, columns)
    if not source.places.keys() & problem.space.parameters.keys():
        raise source.missing(next(iter(problem.space.parameters)))
    return [source.given(line, cells) for line, cells in source.rows()]


def read_queue(problem: Problem, path: Path, columns: Sequence[str]) -> list[Trial]:
    """Every row as a point to run, whatever result it has. An empty cell takes the default, else the middle."""
    source = _Source(problem, path, columns)
    trials = []
    for line, cells in source.rows():
        point = problem.space.complete(source.given(line, cells))
        source.require([p.name for p in problem.space.searched if p.name in point and p.default is None])
        if fault := why_outside(problem, point):
            raise source.table.error(line, f"{fault}, so this row cannot be queued. Correct it, or the config.")
        trials.append(Trial(0, Status.QUEUED, point, origin=Origin.QUEUED))
    return trials


def read_results(problem: Problem, path: Path, columns: Sequence[str], notify: Callable[[str], None]) -> list[Trial]:
    """The rows that have come to an end, as trials without ids."""
    source = _Source(problem, path, columns)
    source.require([*(p.name for p in problem.space.searched if not p.when), *problem.needed_metrics])
    trials = []
    skipped: Counter[str] = Counter()
    for line, cells in source.rows():
        try:
            outcome = source.trial(line, cells)
        except BadCell as fault:
            raise source.table.error(line, f"{fault} No row was added.") from None
        if isinstance(outcome, Trial):
            trials.append(outcome)
        else:
            skipped[outcome] += 1
    if skipped:
        notify(f"Rows left out: {', '.join(f'{count} {why}' for why, count in skipped.items())}.")
    if unused := source.unused_titles():
        notify(f"Columns left out, because the config does not name them: {listing(list(map(quoted, unused)))}.")
    return trials


class _Source:
    def __init__(self, problem: Problem, path: Path, columns: Sequence[str]) -> None:
        self._problem = problem
        self._needed = problem.needed_metrics
        self._measured = [column for name in problem.measures for column in (name, name + SEM)]
        mapped = _mapping(problem, columns)
        aliases = optuna_export.titles(problem)
        expected = [*known_columns(problem), *mapped.values(), *(title for some in aliases.values() for title in some)]
        self.table = Table(path, _read(path), expected)
        if not self.table.header:
            raise InputError(f"{path} is empty. It needs a header that names the columns, and a row for each trial.")
        self._is_optuna = optuna_export.is_export(self.table.header)
        self.places = self._locate(mapped, aliases if self._is_optuna else {})
        floats = {name: self.places[name] for name in float_columns(problem) if name in self.places}
        is_ledger = ID in self.places
        self._notation = Notation(self.table, tuple(floats.values()), own_points=is_ledger)
        self._lost_points = LostPoints(self.table, floats if is_ledger else {})
        self._tidier = Tidier(problem, self._notation)

    def rows(self) -> Iterator[tuple[int, Cells]]:
        needed = max((index for name, index in self.places.items() if name != NOTE), default=0) + 1
        for record in self.table.records():
            if record.cells != self.table.header:  # files joined with `cat` repeat it
                self.table.check_width(record, needed)
                width = len(record.cells)
                yield record.line, {name: record.cells[index] for name, index in self.places.items() if index < width}

    def require(self, names: Sequence[str]) -> None:
        for name in names:
            if name not in self.places:
                raise self.missing(name)

    def missing(self, name: str) -> InputError:
        titles = [title for index, title in enumerate(self.table.header) if title and index not in self.places.values()]
        if self._is_optuna:
            titles = [title for title in titles if title.startswith(("value", "params_", "user_attrs_"))]
        guess = next((title for title in titles if loosely(name) in loosely(title) and len(title) < 99), "HEADER")
        return self.table.error(
            self.table.header_line,
            f"there is no column for '{name}'. Add one, or say which it is: --column {shlex.quote(f'{guess}={name}')}."
            + (f" Not in use: {listing(list(map(quoted, titles)))}." if titles else ""),
        )

    def unused_titles(self) -> list[str]:
        unused = [title for index, title in enumerate(self.table.header) if title and index not in self.places.values()]
        if self._is_optuna:
            return [title for title in unused if title.startswith(("value", "params_"))]
        return [title for title in unused if not loosely(title).startswith("trial.")]

    def given(self, line: int, cells: Cells) -> Point:
        point = {}
        for name, parameter in self._problem.space.parameters.items():
            if (cell := cells.get(name, "")).strip():
                try:
                    point[name] = self._value(parameter, cell)
                except ValueError as fault:
                    raise self.table.error(line, f"{BadCell(name, cell, fault)} Correct the cell.") from None
        return point

    def trial(self, line: int, cells: Cells) -> Trial | str:
        """Or why the row is left out."""
        if self._is_optuna and STATUS in cells:
            cells[STATUS] = optuna_export.STATES.get(cells[STATUS].strip().lower(), cells[STATUS])
        about = self._tidier.tidy({name: cells[name] for name in (STATUS, STARTED, SEED) if name in cells})
        status = Status(about.get(STATUS) or Status.OK)
        if status in (Status.ASKED, Status.QUEUED) and all(cells[name].strip() for name in self._needed):
            status = Status.OK
        if status not in FINISHED:
            return f"{status}"
        self._lost_points.check(cells)
        point = self._whole(self.given(line, cells), status)
        if point is None:
            return "that ended before every parameter had a value"
        result = as_result(self._problem, self._numbers(cells, status), status, unescape(cells.get(NOTE, "")))
        seed = int(about[SEED]) if about.get(SEED) else None
        trial = Trial(
            0, result.status, point, result.metrics, result.sems, result.seconds, about.get(STARTED, ""), seed
        )
        trial = trial._replace(note=result.note)
        return "still to be rerun" if awaits_rerun(trial) else trial

    def _locate(self, mapped: dict[str, str], aliases: dict[str, list[str]]) -> dict[str, int]:
        table = self.table
        by_title = table.columns_named(mapped.values())
        for title in mapped.values():
            if title not in by_title:
                hint = did_you_mean(title, table.header) or f" It has {listing(list(map(quoted, table.header)))}."
                raise table.error(table.header_line, f"there is no column {quoted(title)}, which --column names.{hint}")
        places = {name: by_title[title] for name, title in mapped.items()}
        own = table.columns_named([name for name in known_columns(self._problem) if name not in places])
        foreign = table.columns_named([title for some in aliases.values() for title in some])
        candidates = [(name, foreign[title]) for name, some in aliases.items() for title in some if title in foreign]
        for name, index in [*candidates, *own.items()]:
            if index not in places.values():
                places.setdefault(name, index)
        return places

    def _value(self, parameter: Parameter, cell: str) -> str:
        value = self._notation.parameter(parameter, cell)
        if isinstance(parameter, Range):
            if parameter.integer and not isinstance(parameter.data(value), int):
                raise ValueError("is not a whole number")
        elif not parameter.contains(value) and STATUS not in self.places:
            # In another search's history it is a choice that was dropped; in a table that someone typed, a slip.
            raise ValueError(f"is not in the config's {offered(parameter)}")
        return value

    def _whole(self, given: Point, status: Status) -> Point | None:
        """Constants are filled in, and inactive values dropped. None for a failure that lacks a value."""
        point: Point = {}
        for parameter in self._problem.space.parents_first:
            name = parameter.name
            if parameter.when and not all(point.get(parent) in wanted for parent, wanted in parameter.when.items()):
                continue
            if (value := given[name] if name in given else _unwritten(parameter)) is not None:
                point[name] = value
            elif status in (*FAILURES, Status.STOPPED):
                return None
            else:
                self.require([name])
                raise BadCell(name, "", "leaves an active parameter without a value")
        return point

    def _numbers(self, cells: Cells, status: Status) -> dict[str, float]:
        texts = {column: cell for column in self._measured if (cell := cells.get(column, "")).strip()}
        for name in self._needed:
            if status == Status.OK and name not in texts:
                raise BadCell(name, "", "is no result: write nan if it failed, or add untried points with --queue")
        if SECONDS_METRIC in texts:
            texts[SECONDS_METRIC] = optuna_export.seconds(texts[SECONDS_METRIC])
        return read_measures(self._problem, self._notation, texts)


def _unwritten(parameter: Parameter) -> str | None:
    """The value that an empty cell stands for: a constant's, or the null among the choices."""
    if parameter.size == 1:
        return parameter.level(0)
    options = parameter.options if isinstance(parameter, Choice) else {}
    return next((spelling for spelling, data in options.items() if data is None), "" if "" in options else None)


def _mapping(problem: Problem, columns: Sequence[str]) -> dict[str, str]:
    """The file's title for each of our names."""
    known = known_columns(problem)
    mapped: dict[str, str] = {}
    for word in columns:
        title, equals, name = (part.strip() for part in word.rpartition("="))
        if not equals or name not in known:
            raise InputError(
                f"--column {quoted(word)} must be HEADER=NAME, with the name of a parameter or metric last."
                + did_you_mean(name, known)
            )
        if mapped.setdefault(name, title) != title:
            raise InputError(f"--column gives '{name}' twice: {quoted(mapped[name])} and {quoted(title)}. Keep one.")
    return mapped


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES // 10**6} MB. Split it, and add each part.")
    return data
