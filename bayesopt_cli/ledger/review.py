"""Reading a ledger that is not as we left it: edited, resaved, cut off, replaced, or under a changed config."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import takewhile

from bayesopt_cli.core.errors import InputError
from bayesopt_cli.core.figures import MOST_LISTED, name_trials
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.quantities import Unit
from bayesopt_cli.core.trial import Origin, Status, Trial
from bayesopt_cli.core.units import are_same
from bayesopt_cli.ledger import layout
from bayesopt_cli.ledger.backup import Journal
from bayesopt_cli.ledger.cells import BadCell, Notation, one_of, unescape, whole_number
from bayesopt_cli.ledger.changes import describe, differences
from bayesopt_cli.ledger.csv_file import UNCLOSED, Table, join_line
from bayesopt_cli.ledger.layout import ID, ORIGIN, STATUS, Cells, Layout, known_columns
from bayesopt_cli.ledger.reconcile import Reconciler
from bayesopt_cli.ledger.restore import Referee, Verdict, foreign_rows
from bayesopt_cli.ledger.row_reader import RowReader, read_cell
from bayesopt_cli.ledger.spreadsheet import Resave, check_marks
from bayesopt_cli.ledger.unit_file import UnitFile


class Review:
    """Raises InputError if a row cannot be read, or the ledger belongs to another search."""

    def __init__(self, problem: Problem, table: Table, journal: Journal) -> None:
        self._problem, self._table, self._journal = problem, table, journal
        self._places = table.columns_named(known_columns(problem))
        self._old_metrics = {name for earlier in journal.configs for name in earlier["metrics"]}
        self._records = list(table.records())
        is_blank = not self._records and (not table.header or ID.startswith(table.text.lstrip()[: len(ID)]))
        self._titles = journal.columns if is_blank else self._read_header()
        self.layout = self._choose_layout()
        floats = [self._places[name] for name in layout.float_columns(problem) if name in self._places]
        self._reader = RowReader(problem, Notation(table, floats, own_points=True))
        self._reconciler = Reconciler(problem, table.path, self._titles, self.layout, journal)
        self._line_numbers: dict[int, int] = {}
        self.repairs: list[str] = []  # messages for anyone who reads the ledger

        rows = self._read_rows()
        untouched = self._untouched(rows)
        changed = self._settle(rows, untouched) | self._vanished(rows)
        trials = [self._trial(trial_id, cells) for trial_id, cells in changed.items()]
        self.repairs += list(self._reconciler.doubts)[:MOST_LISTED]
        self.layout = self.layout.with_room_for(trials)
        lines = {trial_id: self.layout.line(rows[trial_id]) for trial_id in untouched}
        lines |= {trial.id: self.layout.encode(trial, changed[trial.id]) for trial in trials}
        self.lines = [lines[trial_id] for trial_id in sorted(lines)]  # as we write them

    def changes(self) -> Iterator[str]:
        """Phrases on the config, for whoever writes the ledger next."""
        for name, value in self._reconciler.filled.items():
            yield f"{name} is new, and the trials that ran without it now have {name} = {value}"
        earlier = self._journal.configs[-1] if self._journal.configs else None
        for name in self.layout.dropped:
            if earlier is None or name in earlier["parameters"]:
                yield f"{name} is no longer a parameter, and its column is kept"
        if earlier is not None and self.lines:
            yield from differences(earlier, describe(self._problem))

    def _read_header(self) -> list[str]:
        """A name of its own for each column, in the file's order. An empty one that is nobody's gets none."""
        for name in (ID, STATUS):
            if name not in self._places:
                raise self._table.error(
                    self._table.header_line,
                    f"there is no column '{name}', so this is not a ledger. Put the header back, or move the file"
                    " away and bring its rows in with `bayesopt add --file`.",
                )
        known = {index: name for name, index in self._places.items()}
        titles: list[str] = []
        for index, title in enumerate(self._table.header):
            is_empty = not any("".join(cells[index : index + 1]).strip() for _, cells in self._records)
            name = unescape(title) or f"column {index + 1}"
            while name in titles or name in known_columns(self._problem):
                name += f" ({index + 1})"
            titles.append(known.get(index) or ("" if is_empty and (not title or title in self._old_metrics) else name))
        return titles

    def _choose_layout(self) -> Layout:
        problem, journal, titles = self._problem, self._journal, self._titles
        # A former parameter is known from an earlier config, or else by standing where we write parameters.
        former = {name for earlier in journal.configs for name in earlier["parameters"]}
        written = journal.columns or titles
        metrics = {*problem.measures, *self._old_metrics}
        if STATUS in written:
            former.update(takewhile(lambda title: title not in metrics, written[written.index(STATUS) :]))
        unknown = [title for title in titles if title and title not in known_columns(problem)]
        dropped, extras = [t for t in unknown if t in former], [t for t in unknown if t not in former]
        return Layout(problem, dropped, {*titles, *journal.columns}, extras)

    def _read_rows(self) -> dict[int, Cells]:
        rows = {}
        blank, width = dict.fromkeys(self._titles, ""), layout.needed_width(self._places)
        for line, texts in self._records[: -1 if self._ends_in_a_cut() else None]:
            self._table.check_width(line, texts, width)
            cells = blank | dict(zip(self._titles, texts, strict=False))
            with self._citing(line):
                if not (trial_id := read_cell(cells, ID, whole_number)):
                    raise BadCell(ID, cells[ID], "is no trial's number (give an unused one, or use `bayesopt add`)")
                if self._line_numbers.setdefault(trial_id, line) != line:
                    raise BadCell(ID, cells[ID], f"is also the number of line {self._line_numbers[trial_id]}")
                if not cells[STATUS].strip():
                    raise BadCell(STATUS, "", f"is none of {', '.join(Status)}")
            rows[trial_id] = cells
        return rows

    def _untouched(self, rows: dict[int, Cells]) -> set[int]:
        """The rows that are as we last wrote them, under this config. They need no reading."""
        journal, titles = self._journal, self._titles
        is_same_form = journal.configs[-1:] == [describe(self._problem)] and titles == self.layout.columns
        if not is_same_form or layout.marks_reruns_in_notes(self._table.text):
            return set()
        latest = {number: kept[-1] for number, kept in journal.versions.items() if kept[-1].columns == titles}
        lines = ((number, join_line(list(cells.values()))) for number, cells in rows.items() if number in latest)
        return {number for number, line in lines if line == latest[number].line and line in journal.current}

    def _settle(self, rows: dict[int, Cells], untouched: set[int]) -> dict[int, Cells]:
        """The other rows, with what a spreadsheet or an old copy did to them undone."""
        path, history = self._table.path, self._journal.versions
        shared = [(cells, history[trial_id]) for trial_id, cells in rows.items() if trial_id in history]
        referee = Referee(self._problem, self.layout.dropped, Resave(self._problem, shared, self._reader.notation))
        verdicts = {}
        for trial_id, cells in rows.items():
            if trial_id not in untouched:
                with self._citing(self._line_numbers[trial_id]):
                    if trial_id in history:
                        verdicts[trial_id] = referee.settle(cells, self._reader.status(cells), history[trial_id])
                    else:
                        check_marks(self._problem, self._reader.notation, cells)
                        verdicts[trial_id] = Verdict(layout.upgraded(cells), went_back=False, differences=0)
        if foreign := foreign_rows(verdicts, len(shared)):
            raise InputError(
                f"{path} seems to be another search's: its backup has other rows for {name_trials(foreign)}. Nothing"
                " was changed. Move the file out of the folder, and this search's own comes back; then bring its rows"
                " in with `bayesopt add --file`. If these are your own edits, delete backup.jsonl beside it."
            )
        if reverted := [trial_id for trial_id, verdict in verdicts.items() if verdict.went_back]:
            self.repairs.append(
                f"Restored {name_trials(reverted)} from the backup: {path.name} held an older state."
                " To change a result back, use `bayesopt tell --replace`."
            )
        return {trial_id: verdict.cells for trial_id, verdict in verdicts.items()}

    def _ends_in_a_cut(self) -> bool:
        """Whether the file's last row is only the start of one that the backup has."""
        if not self._records or (self._table.text.endswith(("\n", "\r")) and UNCLOSED not in self._records[-1][1][-1]):
            return False
        *whole, last = self._records[-1][1]
        for version in (version for versions in self._journal.versions.values() for version in reversed(versions)):
            written = [cells.get(title, "") for cells in [version.cells] for title in self._titles]
            rest = written[len(whole) :]
            if written[: len(whole)] == whole and rest and rest[0].startswith(last.removesuffix(UNCLOSED)):
                return rest != [last]
        return False

    def _vanished(self, rows: dict[int, Cells]) -> dict[int, Cells]:
        path, history = self._table.path, self._journal.versions
        if vanished := sorted(history.keys() - rows.keys()):
            self.repairs.append(
                f"Restored {name_trials(vanished)} from the backup: missing from {path.name}, or cut off."
                f" To drop a trial use `bayesopt remove`; to start afresh delete {path.parent}."
            )
        return {trial_id: history[trial_id][-1].cells for trial_id in vanished}

    @cached_property
    def _units(self) -> dict[str, Unit]:
        return UnitFile(self._table.path.parent).read()

    def _trial(self, trial_id: int, cells: Cells) -> Trial:
        try:
            trial = self._reader.trial(cells, self._reader.point(cells))
            for name, unit in (trial.units or {}).items():
                recorded = self._units.get(name)
                if not are_same(unit, recorded) and (recorded or not (unit.is_known or unit == "%")):
                    fault = f"is not in {recorded}, as the other results are" if recorded else "is not a plain number"
                    raise BadCell(name, cells[name], fault)
            unstated = Origin.INITIAL if trial.started or trial.seed else Origin.ADDED
            origin = read_cell(cells, ORIGIN, one_of(list(Origin))) or unstated
            return self._reconciler.complete(trial._replace(id=trial_id, origin=origin, units=None), cells)
        except BadCell as fault:
            if trial_id in self._line_numbers:
                raise self._refusal(self._line_numbers[trial_id], fault) from None
            raise InputError(f"Trial {trial_id} is missing from {self._table.path}. In its backup, {fault}") from None

    @contextmanager
    def _citing(self, line: int) -> Iterator[None]:
        try:
            yield
        except BadCell as fault:
            raise self._refusal(line, fault) from None

    def _refusal(self, line: int, fault: BadCell) -> InputError:
        return self._table.error(line, f"{fault} Correct the cell; nothing was changed.")
