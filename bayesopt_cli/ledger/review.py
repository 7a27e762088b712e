"""Reading a ledger that is not as we left it: edited, resaved, cut off, replaced, or under a changed config."""

from collections.abc import Iterator
from itertools import count, islice, takewhile
from typing import NamedTuple

from bayesopt_cli.core.errors import InputError, did_you_mean
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.space import Choice
from bayesopt_cli.core.trial import Origin, Status
from bayesopt_cli.ledger.backup import Journal
from bayesopt_cli.ledger.cells import BadCell, Notation, escape, unescape
from bayesopt_cli.ledger.changes import MOST_LISTED, describe, differences, name_trials, offered
from bayesopt_cli.ledger.csv_file import Record, Table, join_line, quoted
from bayesopt_cli.ledger.layout import (
    ID,
    NOTE,
    ORIGIN,
    SEED,
    SEM,
    STARTED,
    STATUS,
    Cells,
    Layout,
    float_columns,
    known_columns,
)
from bayesopt_cli.ledger.restore import Referee
from bayesopt_cli.ledger.spreadsheet import LostPoints
from bayesopt_cli.ledger.tidy import Tidier, read_id

_WITH_RESULTS = (Status.OK, Status.STOPPED)


class Findings(NamedTuple):
    layout: Layout
    lines: list[str]  # as we write them, in order of id
    repairs: list[str]  # messages for anyone who reads the ledger
    changes: list[str]  # phrases on the config, for whoever writes it next


def review(problem: Problem, table: Table, journal: Journal) -> Findings:
    """Raises InputError if a row cannot be read, or the ledger belongs to another search."""
    return _Review(problem, table, journal).findings()


class _Review:
    def __init__(self, problem: Problem, table: Table, journal: Journal) -> None:
        self._problem, self._table, self._journal = problem, table, journal
        self._places = table.columns_named(known_columns(problem))
        self._old_metrics = {name for earlier in journal.configs for name in earlier["metrics"]}
        is_blank = not any(table.records()) and (not table.header or ID.startswith(table.text.lstrip()[: len(ID)]))
        self._titles = journal.columns if is_blank else self._read_header()
        self._width = max((index + 1 for name, index in self._places.items() if name != NOTE), default=0)
        self._layout = self._choose_layout()
        floats = {name: self._places[name] for name in float_columns(problem) if name in self._places}
        notation = Notation(table, tuple(floats.values()), own_points=True)
        self._lost_points = LostPoints(table, floats)
        self._tidier = Tidier(problem, notation, [earlier["parameters"] for earlier in journal.configs])
        self._referee = Referee(problem, self._layout.dropped)
        self._same_config = journal.configs[-1:] == [describe(problem)]
        self._choices = [(name, p) for name, p in problem.space.parameters.items() if isinstance(p, Choice)]
        self._lines: dict[int, str] = {}
        self._seen: dict[int, int] = {}  # the line of the file on which each id stands
        self._filled: dict[str, str] = {}
        self._repairs: list[str] = []
        self._reverted: list[int] = []
        self._not_offered: dict[tuple[str, str], list[int]] = {}  # by parameter and cell, in rows that the backup lacks

    def findings(self) -> Findings:
        for record in self._table.records():
            try:
                self._read(record)
            except BadCell as fault:
                raise self._table.error(record.line, f"{fault} Correct the cell; nothing was changed.") from None
        vanished = sorted(self._journal.versions.keys() - self._lines.keys())
        for trial_id in vanished:
            cells = self._journal.versions[trial_id][-1].cells
            try:
                self._keep(trial_id, cells, cells)
            except BadCell as fault:
                raise InputError(
                    f"Trial {trial_id} is missing from {self._table.path}. In its backup, {fault}"
                ) from None
        if vanished:
            self._repairs.append(
                f"Restored {name_trials(vanished)} from the backup: missing from {self._table.path.name}, or cut off."
                f" To drop a trial use `bayesopt remove`; to start afresh delete {self._table.path.parent}."
            )
        if self._reverted:
            self._repairs.append(
                f"Restored {name_trials(self._reverted)} from the backup: {self._table.path.name} held an older state."
                " To change a result back, use `bayesopt tell --replace`."
            )
        for (name, cell), ids in islice(self._not_offered.items(), MOST_LISTED):
            self._repairs.append(
                f"{self._table.path.name}: {name} is {quoted(cell)} in {name_trials(ids)}, which the config does not"
                " offer, so that cannot be best. If it is a slip, correct the cell."
            )
        lines = [self._lines[trial_id] for trial_id in sorted(self._lines)]
        return Findings(self._layout, lines, self._repairs, list(self._changes()))

    def _read_header(self) -> list[str]:
        """A name of its own for each column, in the file's order. An empty one that is nobody's gets none."""
        table = self._table
        for name in (ID, STATUS):
            if name not in self._places:
                raise table.error(
                    table.header_line,
                    f"there is no column '{name}', so this is not a ledger. Put the header back, or move the file"
                    " away and bring its rows in with `bayesopt add --file`.",
                )
        known = {index: name for name, index in self._places.items()}
        taken = set(known_columns(self._problem))
        idle = {index for index, title in enumerate(table.header) if not title or title in self._old_metrics - taken}
        if idle:
            idle -= {index for _, cells, _ in table.records() for index, cell in enumerate(cells) if cell.strip()}
        titles = []
        for index, title in enumerate(table.header):
            base = unescape(title) or f"column {index + 1}"
            names = (base if n == 1 else f"{base} ({n + index})" for n in count(1))
            titles.append(known.get(index) or ("" if index in idle else next(n for n in names if n not in taken)))
            taken.add(titles[-1])
        return titles

    def _choose_layout(self) -> Layout:
        problem, journal, titles = self._problem, self._journal, self._titles
        known = set(known_columns(problem))
        # A former parameter is known from an earlier config, or else by standing where we write parameters.
        former = {name for earlier in journal.configs for name in earlier["parameters"]}
        written = journal.columns or titles
        metrics = {*problem.measures, *self._old_metrics}
        if STATUS in written:
            former.update(takewhile(lambda title: title not in metrics, written[written.index(STATUS) :]))
        unknown = [title for title in titles if title and title not in known]
        sems = [name for name in problem.measures if name + SEM in titles or name + SEM in journal.columns]
        return Layout(problem, [t for t in unknown if t in former], sems, [t for t in unknown if t not in former])

    def _read(self, record: Record) -> None:
        if record.ending != "whole" and self._is_cut(record):
            return
        self._table.check_width(record, self._width)
        cells = dict.fromkeys(self._titles, "") | dict(zip(self._titles, record.cells, strict=False))
        trial_id = self._claim(cells[ID], record.line)
        versions = self._journal.versions.get(trial_id)
        if versions and self._same_config and self._titles == self._layout.columns == versions[-1].columns:
            line = join_line(record.cells)
            if line == versions[-1].line and line in self._journal.current:
                self._lines[trial_id] = line
                return
        cells[STATUS] = cells[STATUS].strip().lower()
        if not cells[STATUS]:
            raise BadCell(STATUS, "", f"is none of {', '.join(Status)}")
        if versions:
            cells, reverted = self._referee.settle(cells, versions)
            if reverted:
                self._reverted.append(trial_id)
        else:
            self._lost_points.check(cells)
            cells = self._referee.with_typed_result(cells)
        self._keep(trial_id, cells, versions[-1].cells if versions else {})

    def _claim(self, cell: str, line: int) -> int:
        try:
            trial_id = int(read_id(cell))
        except ValueError as fault:
            hint = "" if cell.strip() else " (a new row needs an unused number, or use `bayesopt add`)"
            raise BadCell(ID, cell, f"{fault}{hint}") from None
        if self._seen.setdefault(trial_id, line) != line:
            raise BadCell(ID, cell, f"is also the number of the trial on line {self._seen[trial_id]}")
        return trial_id

    def _is_cut(self, record: Record) -> bool:
        """Whether the file's last row is only the start of one. If the backup lacks it, keeps what is left."""
        *whole, last = record.cells
        cells = dict(zip(self._titles, whole, strict=False))
        lost = self._titles[len(whole) :]  # the first may be whole, but nothing says so
        is_short = "\n" not in last and (record.ending == "open quote" or len(lost) > 1)
        if not cells.get(ID, "").isdecimal() or not lost:
            return is_short and ID not in cells
        trial_id = self._claim(cells[ID], record.line)
        versions = self._journal.versions.get(trial_id, [])
        for old in (version.cells for version in versions):
            was = old.get(lost[0], "")
            if cells.items() <= old.items() and was.startswith(last) and (was != last or record.ending == "open quote"):
                return True
        if not is_short or (record.ending == "no newline" and set(lost) <= {NOTE, *self._layout.extras}):
            return False
        if not versions:
            self._salvage(trial_id, cells, set(lost))
        return True

    def _salvage(self, trial_id: int, cells: Cells, lost: set[str]) -> None:
        if lost & {STATUS, *self._problem.space.parameters}:
            self._repairs.append(f"The row of trial {trial_id} was cut off before its values, and is left out.")
            return
        if lost & {*self._problem.measures[:-1], *self._problem.needed_metrics}:
            cells |= dict.fromkeys(self._problem.measures, "")
            cells |= {STATUS: Status.INTERRUPTED, NOTE: "its row was cut off"}
        if lost >= {STARTED, ORIGIN}:
            cells[ORIGIN] = Origin.INITIAL
        self._repairs.append(f"The row of trial {trial_id} was cut off. What is left of it counts as {cells[STATUS]}.")
        self._keep(trial_id, dict.fromkeys(self._titles, "") | cells, {})

    def _keep(self, trial_id: int, cells: Cells, before: Cells) -> None:
        """`before` is the row as the backup has it."""
        cells = self._tidier.tidy(cells)
        if not cells.get(ORIGIN):
            cells[ORIGIN] = Origin.INITIAL if cells.get(STARTED) or cells.get(SEED) else Origin.ADDED
        parameters = self._problem.space.parameters
        if not all(map(cells.get, parameters)):
            self._fill_parameters(cells, before)
        self._check_choices(trial_id, cells, before)
        if cells[STATUS] in _WITH_RESULTS:
            self._check_objectives(cells, before)
        self._lines[trial_id] = self._layout.line(cells)

    def _fill_parameters(self, cells: Cells, before: Cells) -> None:
        """Give a new parameter its default, and refuse a value that has been wiped."""
        space = self._problem.space
        if cells[STATUS] in _WITH_RESULTS and not any(name in cells for name in space.parameters):
            raise self._refusal("shares no parameter with the config")
        active: dict[str, str] = {}
        for parameter in space.parents_first:
            name = parameter.name
            if not all(active.get(parent) in wanted for parent, wanted in parameter.when.items()):
                continue
            if name not in cells:
                value = parameter.level(0) if parameter.default is None and parameter.size == 1 else parameter.default
                if value is not None:
                    cells[name], self._filled[name] = escape(value), value
                elif cells[STATUS] in _WITH_RESULTS:
                    raise InputError(
                        f"{self._problem.name}: the parameter '{name}' is new, so it needs a `default`: the value that"
                        f" the trials in {self._table.path} ran with.{did_you_mean(name, self._layout.dropped)}"
                    )
            elif not cells[name] and before.get(name):
                raise BadCell(name, "", f"means inactive, but the trial has the value {quoted(before[name])}")
            elif not cells[name] and not before and cells[STATUS] == Status.OK and not parameter.when:
                raise BadCell(name, "", "means inactive, but it has no `when`: a trial that is ok needs its value")
            if cells.get(name):
                active[name] = unescape(cells[name])

    def _check_choices(self, trial_id: int, cells: Cells, before: Cells) -> None:
        """A choice that is not on offer is a slip, unless it ran under an earlier config. Only the backup can tell."""
        for name, parameter in self._choices:
            cell = cells.get(name)
            if cell and cell != before.get(name) and not parameter.contains(unescape(cell)):
                if before:
                    raise BadCell(name, cell, f"is not in the config's {offered(parameter)}")
                if cells[STATUS] == Status.OK:
                    self._not_offered.setdefault((name, cell), []).append(trial_id)

    def _check_objectives(self, cells: Cells, before: Cells) -> None:
        for name in self._problem.objectives:
            if name not in self._titles:
                others = self._layout.dropped + self._layout.extras
                raise self._refusal(f"has no column for the objective '{name}'", did_you_mean(name, others))
            was_empty = before.get(STATUS) == Status.OK and not before.get(name)
            has_others = not before and any(cells.get(other) for other in self._problem.measures[:-1])
            if cells[STATUS] == Status.OK and not cells.get(name) and not was_empty and not has_others:
                raise BadCell(name, "", "cannot be so in a trial that is ok: it needs a value, or another status")

    def _refusal(self, fault: str, hint: str = "") -> InputError:
        return InputError(
            f"{self._table.path} {fault}, so it seems to belong to another search.{hint} If you renamed something,"
            " rename its column too; for a new search, choose another output folder with `dir` or --dir."
        )

    def _changes(self) -> Iterator[str]:
        for name, value in self._filled.items():
            yield f"{name} is new, and the earlier trials now have {name} = {value}"
        earlier = self._journal.configs[-1] if self._journal.configs else None
        for name in self._layout.dropped:
            if earlier is None or name in earlier["parameters"]:
                yield f"{name} is no longer a parameter, and its column is kept"
        if earlier is not None and self._lines:
            yield from differences(earlier, describe(self._problem))
