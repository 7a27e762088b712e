"""The ledger on disk, and its rows in memory."""

import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from bayesopt_cli.core.errors import BayesoptError
from bayesopt_cli.core.figures import name_trials
from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.trial import FINISHED, Status, Trial
from bayesopt_cli.ledger import files
from bayesopt_cli.ledger.backup import Backup, Entry, Journal, rows_entry
from bayesopt_cli.ledger.changes import describe
from bayesopt_cli.ledger.csv_file import Table, own_lines
from bayesopt_cli.ledger.layout import STATUS, Layout, known_columns, marks_reruns_in_notes
from bayesopt_cli.ledger.locks import Claims, Lock
from bayesopt_cli.ledger.unit_file import UnitFile

LEDGER, BACKUP = "ledger.csv", "backup.jsonl"


class Unwritten(NamedTuple):
    """What reading found, and the next write settles."""

    entries: list[Entry]  # for the backup
    repairs: list[str]
    changes: list[str] | None  # None if the config is known to be as it was


class Ledger:
    """Reading takes no lock and creates nothing. A file that is as we sealed it is trusted, and read fast."""

    def __init__(self, problem: Problem, folder: Path, notify: Callable[[str], None]) -> None:
        self.path = folder / LEDGER
        self.claims = Claims(folder)
        self.units = UnitFile(folder)
        self.trials: dict[int, Trial] = {}  # in order of id
        self._problem, self._notify = problem, notify
        self._write_lock = Lock(folder / ".write.lock")
        self._backup = Backup(folder / BACKUP)
        self._description = describe(problem)
        self._checksum = zlib.crc32(json.dumps(self._description).encode())
        self._layout = Layout(problem)
        self._lines: dict[int, str] = {}
        self._stamps: tuple[files.Stamp, files.Stamp] | None = None
        self._unwritten: Unwritten | None = None
        self._has_written = False

    def __str__(self) -> str:
        return str(self.path)

    def refresh(self) -> None:
        """Read the file again if it has changed."""
        said = self._unwritten.repairs if self._unwritten else []
        with self._explaining("read"):
            if not self._load(may_review=self._write_lock.held):
                with self._write_lock.shared():  # a writer may be between the backup and the ledger
                    self._load(may_review=True)
        for message in self._unwritten.repairs if self._unwritten else ():
            if message not in said:
                self._notify(message)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keeps other writers out, and brings the rows up to date."""
        try:
            with self._explaining("write"):
                if self.claims.in_run:
                    self.claims.claim_run()  # the folder may have been deleted
                self._write_lock.acquire(wait=True)
            self.refresh()
            yield
        finally:
            self._write_lock.release()

    def save(self, changed: Sequence[Trial]) -> None:
        """Put these trials on disk, all or none, along with any repairs. Call it inside `writing`."""
        self.refresh()  # a spreadsheet takes no lock, and may have saved while the model was thinking
        if not changed and self._unwritten is None:
            return
        layout = self._layout.with_room_for(changed)
        lines = dict(self._lines)
        if layout is not self._layout:
            lines = {trial_id: layout.line(self._layout.cells(line)) for trial_id, line in lines.items()}
        written = {t.id: layout.encode(t, layout.cells(lines[t.id]) if t.id in lines else {}) for t in changed}
        lines |= written
        data = "\n".join([layout.header, *lines.values(), ""]).encode()
        entries = self._unwritten.entries if self._unwritten else []
        entries = [*entries, *rows_entry(layout.columns, list(written.values()), False), {"seal": self._seal(data)}]
        only_starts = self._unwritten is None and all(trial.status == Status.RUNNING for trial in changed)
        with self._explaining("write"):
            with files.replacing(self.path, data, durable=not only_starts) as ledger_stamp:
                self._backup.append(entries)
            self._stamps = ledger_stamp, files.stamp(self._backup.path)
        self._report_changes()
        self._layout, self._lines, self._unwritten, self._has_written = layout, lines, None, True
        self.trials |= {trial_id: layout.decode(line) for trial_id, line in written.items()}

    def superseded(self) -> dict[int, list[Trial]]:
        """By id, the results that trials had before someone corrected them."""
        with self._explaining("read"):
            versions = self._backup.read().versions
        layout = self._layout
        found: dict[int, list[Trial]] = {}
        for trial_id, line in self._lines.items():
            for old in versions.get(trial_id, ()):
                if old.line != line and (cells := old.cells)[STATUS] in FINISHED:
                    with suppress(ValueError):  # a column that now holds a metric may have held the user's text
                        found.setdefault(trial_id, []).append(layout.decode(layout.line(layout.cells(line) | cells)))
        return found

    def rescue(self, trial: Trial) -> None:
        """Try to leave a trial in the backup, from which it is restored once the ledger can be written again."""
        layout, old = self._layout.with_room_for([trial]), self._layout.cells(self._lines[trial.id])
        with suppress(OSError):
            try:
                self._write_lock.acquire(wait=True)
                self._backup.append(rows_entry(layout.columns, [layout.encode(trial, old)], False), only_copy=True)
            finally:
                self._write_lock.release()

    def _load(self, may_review: bool) -> bool:
        """Whether the rows are now up to date."""
        stamps = files.stamp(self.path), files.stamp(self._backup.path)
        if stamps == self._stamps:
            return True
        data = files.read(self.path)
        if self._backup.is_sealed_with(self._seal(data)) and not marks_reruns_in_notes(text := data.decode()):
            header, *lines = own_lines(text)
            self._adopt(Layout.of_header(self._problem, header), lines)
            self._unwritten = None
        elif may_review:
            self._review(data)
        else:
            return False
        self._stamps = stamps
        return True

    def _review(self, data: bytes) -> None:
        from bayesopt_cli.ledger.review import Review  # most commands never need it

        saved = journal = self._backup.read()
        if self.claims.in_run and not saved.versions:  # the backup was deleted under a run, which still knows it all
            known = rows_entry(self._layout.columns, list(self._lines.values()), False)
            journal = Journal([{"config": self._description}, *known] if known else [])
        review = Review(self._problem, Table(self.path, data, known_columns(self._problem)), journal)
        layout, lines, repairs, changes = review.layout, review.lines, review.repairs, list(review.changes())
        self._adopt(layout, lines)
        same_config = saved.configs[-1:] == [self._description]
        latest = {versions[-1].line for versions in saved.versions.values() if same_config} & saved.current
        entries: list[Entry] = [] if same_config else [{"config": self._description}]
        entries += rows_entry(layout.columns, [line for line in lines if line not in latest], True)
        is_news = (changes or not same_config) and not self._has_written  # later, it is another command that differs
        self._unwritten = Unwritten(entries, repairs, changes if is_news else None)

    def _adopt(self, layout: Layout, lines: list[str]) -> None:
        """A row that has not changed stays the same object."""
        known = {}
        if layout.columns == self._layout.columns:
            known = dict(zip(self._lines.values(), self.trials.values(), strict=True))
        trials = [known.get(line) or layout.decode(line) for line in lines]
        self.trials = {trial.id: trial for trial in trials}
        self._layout, self._lines = layout, dict(zip(self.trials, lines, strict=True))

    def _report_changes(self) -> None:
        if self._unwritten is None or self._unwritten.changes is None:
            return
        if self._unwritten.changes:
            self._notify(f"The config has changed: {'; '.join(self._unwritten.changes)}.")
        trials = self.trials.values()
        if outside := [t.id for t in trials if t.status == Status.OK and not self._problem.covers(t.point)]:
            self._notify(f"Outside today's space, and so kept but not offered as best: {name_trials(outside)}.")

    def _seal(self, data: bytes) -> int:
        return zlib.crc32(data, self._checksum)

    @contextmanager
    def _explaining(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            advice = " The ledger is intact; make room, or make its folder writable." if verb == "write" else ""
            raise BayesoptError(f"Cannot {verb} {self.path}: {error.strerror}.{advice}") from None
