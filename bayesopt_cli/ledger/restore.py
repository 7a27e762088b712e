"""A row of the ledger beside its versions in the backup: untouched, edited on purpose, an old copy, or not ours."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from bayesopt_cli.core.problem import Problem
from bayesopt_cli.core.trial import PENDING, Status
from bayesopt_cli.ledger.backup import Version
from bayesopt_cli.ledger.layout import NOTE, SEED, STARTED, STATUS, Cells, known_columns
from bayesopt_cli.ledger.spreadsheet import Resave, is_resaved


class Verdict(NamedTuple):
    cells: Cells  # the row that holds
    went_back: bool  # it held an older state, and is restored
    differences: int  # in how many of its start, seed, point and result it is another trial; the seed counts twice


class Referee:
    def __init__(self, problem: Problem, dropped: Sequence[str], resave: Resave) -> None:
        self._problem, self._resave = problem, resave
        self._ours = {*known_columns(problem), *dropped}  # any other column is the user's

    def settle(self, cells: Cells, status: Status, versions: Sequence[Version]) -> Verdict:
        """`status` is what the row amounts to, with a result typed into it."""
        latest, unanswered = versions[-1].cells, cells[STATUS].strip().lower() in PENDING
        cells = cells | {STATUS: status}
        edited = self._edits(cells, latest)
        overruled = [old.cells for old, new in pairwise(versions) if not new.edited and edited]
        alike = [old for old in (latest, *reversed(overruled)) if self._edits(cells, old) <= {STARTED, SEED, NOTE}]
        source = next((old for old in alike if old.get(NOTE) == cells.get(NOTE)), alike[0] if alike else None)
        differences = 0 if alike else self._differences(cells, edited, versions)
        if latest[STATUS] == Status.REMOVED:
            went_back = unanswered
        else:
            went_back = status in PENDING and latest[STATUS] not in PENDING - {Status.RUNNING}
        if source is latest or (source is None and not went_back):
            untouched = {column: cell for column, cell in latest.items() if column in self._ours - edited}
            return Verdict(cells | untouched, False, differences)
        theirs = {column: cell for column, cell in cells.items() if column not in self._ours}
        if source is not None and not is_resaved(cells.get(NOTE, ""), source.get(NOTE, "")):
            theirs[NOTE] = cells.get(NOTE, "")
        return Verdict(latest | theirs, True, differences)

    def _edits(self, cells: Cells, old: Cells) -> set[str]:
        changed = (column for column, cell in cells.items() if column in self._ours and old.get(column, cell) != cell)
        return {column for column in changed if not self._resave.explains(column, cells[column], old[column])}

    def _differences(self, cells: Cells, edited: set[str], versions: Sequence[Version]) -> int:
        latest = versions[-1].cells
        was_started_then = any(version.cells.get(STARTED) == cells.get(STARTED) for version in versions)
        return (
            (STARTED in edited and not was_started_then)
            + 2 * (SEED in edited)
            + any(name in edited or name not in cells for name in self._problem.space.parameters if name in latest)
            + any(name in edited or name not in cells for name in self._problem.objectives if latest.get(name))
        )


def foreign_rows(verdicts: dict[int, Verdict], shared: int) -> list[int]:
    """Of `shared` rows that file and backup both have. A person corrects a row, but does not replace most of them."""
    unlike = [trial_id for trial_id, verdict in verdicts.items() if verdict.differences >= 2]
    is_replaced = any(verdict.differences >= 3 for verdict in verdicts.values())
    return unlike if is_replaced or len(unlike) > max(shared / 2, 1) else []
