"""Reading a ledger that is not as we left it: edited, resaved, cut off, replaced, or under a changed config."""

from collections.abc import Iterator
from itertools import takewhile

from bayesopt_cli.core.errors import InputError, did_you_mean
from bayesopt_cli.core.figures import name_trials
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.space import Choice, Point
from bayesopt_cli.core.trial import Origin, Status
from bayesopt_cli.ledger.backup import Journal
from bayesopt_cli.ledger.cells import BadCell, Notation, unescape
from bayesopt_cli.ledger.changes import describe, differences, offered
from bayesopt_cli.ledger.csv_file import UNCLOSED, Table, join_line, quoted
from bayesopt_cli.ledger.layout import ID, NOTE, ORIGIN, SEM, STATUS, Cells, Layout, float_columns, known_columns
from bayesopt_cli.ledger.restore import settle
from bayesopt_cli.ledger.row_reader import RowReader, one_of, read_cell, whole_number
from bayesopt_cli.ledger.spreadsheet import Resave, check_marks

_WITH_RESULTS = (Status.OK, Status.STOPPED)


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
        floats = [self._places[name] for name in float_columns(problem) if name in self._places]
        self._reader = RowReader(problem, Notation(table, floats, own_points=True))
        self._filled: Point = {}
        self._lines: dict[int, str] = {}
        self.repairs: list[str] = []  # messages for anyone who reads the ledger
        self._read_rows()
        self._restore_vanished()
        self.lines = [self._lines[trial_id] for trial_id in sorted(self._lines)]  # as we write them

    def changes(self) -> Iterator[str]:
        """Phrases on the config, for whoever writes the ledger next."""
        for name, value in self._filled.items():
            yield f"{name} is new, and the earlier trials now have {name} = {value}"
        earlier = self._journal.configs[-1] if self._journal.configs else None
        for name in self.layout.dropped:
            if earlier is None or name in earlier["parameters"]:
                yield f"{name} is no longer a parameter, and its column is kept"
        if earlier is not None and self._lines:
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
        sems = [name for name in problem.measures if name + SEM in titles or name + SEM in journal.columns]
        return Layout(problem, [t for t in unknown if t in former], sems, [t for t in unknown if t not in former])

    def _read_rows(self) -> None:
        table, journal, titles = self._table, self._journal, self._titles
        width = max((index + 1 for name, index in self._places.items() if name != NOTE), default=0)
        is_as_written = journal.configs[-1:] == [describe(self._problem)] and titles == self.layout.columns
        ours = {*known_columns(self._problem), *self.layout.dropped}
        rows: dict[int, tuple[int, Cells]] = {}
        reverted = []
        try:
            for line, texts in self._records[: -1 if self._ends_in_a_cut() else None]:
                table.check_width(line, texts, width)
                cells = dict.fromkeys(titles, "") | dict(zip(titles, texts, strict=False))
                if not (trial_id := read_cell(cells, ID, whole_number)):
                    raise BadCell(ID, cells[ID], "is no trial's number (give an unused one, or use `bayesopt add`)")
                if rows.setdefault(trial_id, (line, cells))[0] != line:
                    raise BadCell(ID, cells[ID], f"is also the number of the trial on line {rows[trial_id][0]}")
            pairs = [(cells, journal.versions.get(trial_id, ())) for trial_id, (_, cells) in rows.items()]
            resave = Resave(self._problem, pairs, table.delimiter == ";")
            for trial_id, (line, cells) in rows.items():  # noqa: B007
                versions, text = journal.versions.get(trial_id), join_line(list(cells.values()))
                if is_as_written and versions and text in journal.current and versions[-1][:2] == (titles, text):
                    self._lines[trial_id] = text
                    continue
                if not cells[STATUS].strip():
                    raise BadCell(STATUS, "", f"is none of {', '.join(Status)}")
                if versions:
                    cells, went_back = settle(cells, self._reader.status(cells), versions, ours, resave)
                    reverted += [trial_id] * went_back
                else:
                    check_marks(self._problem, self._reader.notation, cells)
                self._keep(trial_id, cells, versions[-1].cells if versions else {})
        except BadCell as fault:
            raise table.error(line, f"{fault} Correct the cell; nothing was changed.") from None
        if reverted:
            self.repairs.append(
                f"Restored {name_trials(reverted)} from the backup: {table.path.name} held an older state."
                " To change a result back, use `bayesopt tell --replace`."
            )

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

    def _restore_vanished(self) -> None:
        path, vanished = self._table.path, sorted(self._journal.versions.keys() - self._lines.keys())
        for trial_id in vanished:
            cells = self._journal.versions[trial_id][-1].cells
            try:
                self._keep(trial_id, cells, cells)
            except BadCell as fault:
                raise InputError(f"Trial {trial_id} is missing from {path}. In its backup, {fault}") from None
        if vanished:
            self.repairs.append(
                f"Restored {name_trials(vanished)} from the backup: missing from {path.name}, or cut off."
                f" To drop a trial use `bayesopt remove`; to start afresh delete {path.parent}."
            )

    def _keep(self, trial_id: int, cells: Cells, before: Cells) -> None:
        """`before` is the row as the backup has it."""
        trial = self._reader.trial(cells, self._reader.point(cells))
        trial.point.update({name: unescape(cells[name]) for name in self.layout.dropped if cells.get(name)})
        self._check_point(trial.point, trial.status, cells, before)
        for name in self._problem.objectives if trial.status in _WITH_RESULTS else ():
            if name not in self._titles:
                others = self.layout.dropped + self.layout.extras
                raise self._refusal(f"has no column for the objective '{name}'", did_you_mean(name, others))
            had_another_goal = before.get(STATUS) == Status.OK and not before.get(name) if before else trial.metrics
            if trial.status == Status.OK and trial.value(name) is None and not had_another_goal:
                raise BadCell(name, "", "cannot be so in a trial that is ok: it needs a value, or another status")
        unstated = Origin.INITIAL if trial.started or trial.seed else Origin.ADDED
        trial = trial._replace(id=trial_id, origin=read_cell(cells, ORIGIN, one_of(list(Origin))) or unstated)
        if (wider := self.layout.with_room_for([trial])) is not self.layout:  # a cell holds `0.3 ± 0.1`
            self._lines = {number: wider.line(self.layout.cells(line)) for number, line in self._lines.items()}
            self.layout = wider
        self._lines[trial_id] = self.layout.encode(trial, cells)

    def _check_point(self, point: Point, status: Status, cells: Cells, before: Cells) -> None:
        """Give a new parameter its default, and refuse a value that has been wiped or mistyped."""
        space = self._problem.space
        if status in _WITH_RESULTS and not any(name in cells for name in space.parameters):
            raise self._refusal("shares no parameter with the config")
        active: Point = {}
        for name, parameter in ((parameter.name, parameter) for parameter in space.parents_first):
            if name in point and isinstance(parameter, Choice):
                if cells[name] == before.get(name):  # 3.1 may have been a choice of its own beside 3.10
                    point[name] = unescape(cells[name]) if self._was_offered(name, point, cells) else point[name]
                elif not parameter.contains(point[name]):  # a slip, or a dropped choice: only the backup can tell
                    fault = BadCell(name, cells[name], f"is not in the config's {offered(parameter)}")
                    if before:
                        raise fault
                    if (warning := f"{self._table.path.name}: {fault} It cannot be best.") not in self.repairs:
                        self.repairs.append(warning)
            if not parameter.is_active(active):
                continue
            if name not in cells:
                value = parameter.level(0) if parameter.default is None and parameter.size == 1 else parameter.default
                if value is not None:
                    point[name] = self._filled[name] = value
                elif status in _WITH_RESULTS:
                    raise InputError(
                        f"{self._problem.name}: the parameter '{name}' is new, so it needs a `default`: the value that"
                        f" the trials in {self._table.path} ran with.{did_you_mean(name, self.layout.dropped)}"
                    )
            elif name not in point and before.get(name):
                raise BadCell(name, "", f"means inactive, but the trial has the value {quoted(before[name])}")
            elif name not in point and not before and status == Status.OK and not parameter.when:
                raise BadCell(name, "", "means inactive, but it has no `when`: a trial that is ok needs its value")
            if name in point:
                active[name] = point[name]

    def _was_offered(self, name: str, point: Point, cells: Cells) -> bool:
        offers = (earlier["parameters"].get(name) for earlier in self._journal.configs)
        return any(isinstance(values, list) and {unescape(cells[name]), point[name]} <= {*values} for values in offers)

    def _refusal(self, fault: str, hint: str = "") -> InputError:
        return InputError(
            f"{self._table.path} {fault}, so it seems to belong to another search.{hint} If you renamed something,"
            " rename its column too; for a new search, choose another output folder with `dir` or --dir."
        )
